//! One budget over many calls, and what reports say was spent.

use std::time::Duration;

use contract_runtime::model::{Prices, Usage};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::tools::from_fn;
use contract_runtime::{
    Budget, CallExt, Contract, ErrorKind, Model, Recording, Result, Statistics, contract,
};
use contract_tests::fixtures::costing;
use futures_util::StreamExt;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

/// Count.
#[contract(max_tokens = 200)]
async fn count(text: &str) -> Result<u8>;

/// Answers after a second, for 30 tokens in and 70 out, which cost 0.1.
fn model() -> Model {
    let model = Model::from_fn(|_| async {
        sleep(Duration::from_secs(1)).await;
        Ok(costing("1", 30, 70))
    });
    model.with_prices(Prices::new(1000.0, 1000.0))
}

#[tokio::test(start_paused = true)]
async fn a_thousand_calls_at_once_end_close_to_the_cap() {
    for budget in [Budget::new().tokens(40_000), Budget::new().cost(40.0)] {
        let model = model();
        let results = join_all((0..1000).map(|_| count("a").using(&model).within(&budget))).await;
        let answered = results.iter().flatten().count() as u64;
        assert!((380..=400).contains(&answered), "{answered}");
        assert_eq!(budget.spent().usage.total(), answered * 100);
        assert!(
            results
                .iter()
                .filter_map(|it| it.as_ref().err())
                .all(|it| it.kind() == ErrorKind::Budget)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn budgets_nest_and_reach_inner_and_spawned_contracts() {
    /// Add.
    #[contract]
    async fn outer(own: &str) -> Result<u8> {
        let inner = Budget::new();
        let first = count(own).within(&inner).await?;
        let second = tokio::spawn(count("b").in_current_call()).await.unwrap()?;
        assert_eq!(inner.spent().usage.total(), 100);
        Ok(first + second + ask!().await?)
    }

    let budget = Budget::new();
    let (sum, report) =
        outer("a").using(model()).within(&budget).within(&budget).with_report().await;
    assert_eq!(sum.unwrap(), 3);
    assert_eq!((budget.spent().usage, report.usage()), (Usage::new(90, 210), Usage::new(90, 210)));
    assert!((report.cost() - 0.3).abs() < 1e-9 && (budget.spent().cost - 0.3).abs() < 1e-9);
    assert_eq!(report.by_model()["from_fn"].attempts, 3);
}

#[tokio::test]
async fn a_cap_in_money_needs_prices() {
    let script = Script::new(["1"]);
    let error = count("a").using(&script).within(&Budget::new().cost(1.0)).await.unwrap_err();
    assert_eq!((error.kind(), script.remaining()), (ErrorKind::Config, 1));
}

#[tokio::test(start_paused = true)]
async fn a_replay_spends_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("job.json");
    let mut statistics = Statistics::new();
    for budget in [Budget::new(), Budget::new().tokens(0)] {
        let recording = Recording::resume(&path).unwrap();
        let call = count("a").using(model()).recorded(&recording).within(&budget);
        let (result, report) = call.with_report().await;
        assert_eq!(result.unwrap(), 1);
        assert_eq!(report.usage(), budget.spent().usage);
        statistics.add(&report);
    }
    let summary = statistics.get("count").unwrap();
    assert_eq!((summary.attempts, summary.replayed, summary.usage.total()), (2, 1, 100));
    assert!((statistics.cost() - 0.1).abs() < 1e-9);
    assert_eq!(statistics.by_model()["from_fn"].attempts, 1);
}

#[tokio::test(start_paused = true)]
async fn what_a_dropped_stream_spent_is_in_the_budget_and_in_the_report() {
    let (budget, model) = (Budget::new(), model());
    let impatient = async {
        let mut events = count("a").using(&model).stream();
        timeout(Duration::from_millis(500), events.next()).await.unwrap_err();
    };
    let ((), report) = impatient.within(&budget).with_report().await;
    assert!(report.usage().input > 0 && report.cost() > 0.0);
    assert_eq!(report.usage(), budget.spent().usage);
}

#[tokio::test(start_paused = true)]
async fn token_budget_covers_the_contracts_in_tools_and_checks() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Nothing {}

    async fn many() -> Result<bool> {
        let model = model();
        let counts = join_all((0..300).map(|_| count("a").using(&model))).await;
        counts.into_iter().collect::<Result<Vec<_>>>().map(|_| true)
    }

    let agent = Model::from_fn(|_| async { Ok(costing(tool_call("many", "{}"), 30, 70)) });
    let tool = from_fn("many", "Count.", |Nothing {}| many());
    let contract = Contract::<u8>::new("Count.").token_budget(2000);
    let error = contract.clone().tools(tool).model(agent).ask().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Budget);
    assert!(
        (1500..=2100).contains(&error.report().usage().total()),
        "{:?}",
        error.report().usage()
    );

    let checked = contract.post_async("many", |_| Box::pin(many())).model(model());
    let error = checked.ask().await.unwrap_err();
    assert!(
        (1500..=2000).contains(&error.report().usage().total()),
        "{:?}",
        error.report().usage()
    );
}
