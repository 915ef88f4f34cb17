use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Model, Policy, Result, contract};
use contract_tests::fixtures::rerun_with;

/// A model that answers with its own number.
fn model(number: u8) -> Model {
    Model::from_fn(move |_| async move { Ok(number.to_string()) })
}

/// Which model are you?
#[contract]
async fn unnamed() -> Result<u8>;

/// Which model are you?
#[contract(model = model(1))]
async fn named() -> Result<u8>;

/// Runs `inner` from the body of a contract whose model is 2. The tens are the outer's answer.
#[contract(model = model(2))]
async fn around(inner: impl Future<Output = Result<u8>>) -> Result<u8> {
    let inner = inner.await?;
    Ok(ask!("Which model are you?").await? * 10 + inner)
}

#[tokio::test]
async fn using_replaces_the_outer_model_and_supplies_inner_ones_that_name_none() {
    assert_eq!(around(named()).await.unwrap(), 21);
    assert_eq!(around(named()).using(model(3)).await.unwrap(), 31);
    assert_eq!(around(unnamed()).using(model(3)).await.unwrap(), 33);
    assert_eq!(around(around(unnamed())).using(model(3)).await.unwrap(), 30 + 23);
}

#[tokio::test]
async fn the_innermost_using_wins() {
    assert_eq!(around(named().using(model(4))).using(model(3)).await.unwrap(), 34);
    assert_eq!(unnamed().using(model(4)).using(model(3)).await.unwrap(), 4);
    assert_eq!(around(around(unnamed()).using(model(4))).using(model(3)).await.unwrap(), 30 + 44);
}

#[tokio::test]
async fn a_script_replaces_every_model_inside() {
    assert_eq!(around(named()).using(Script::new(["5", "6"])).await.unwrap(), 65);
    assert_eq!(around(named().using(model(4))).using(Script::new(["5", "6"])).await.unwrap(), 65);
    let as_model = Model::from(Script::new(["5", "6"]));
    assert_eq!(around(named().using(Script::new(["7"]))).using(as_model).await.unwrap(), 65);
}

#[tokio::test(start_paused = true)]
async fn using_replaces_the_remedy_model_too() {
    let contract = Contract::<u8>::new("Which?").model(model(1)).remedy_model(model(2));
    let error = contract.post("is two", |n| *n == 2).ask().using(model(3)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Exhausted);
}

#[tokio::test]
async fn without_a_model_the_error_says_how_to_set_one() {
    if rerun_with(&[("CONTRACT_MODEL", "")]).is_some() {
        return;
    }
    // A contract's own option is not handed down.
    let error = around(unnamed()).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("CONTRACT_MODEL") && error.to_string().contains("using"));
}

#[tokio::test]
async fn the_environment_names_the_model_of_last_resort() {
    if rerun_with(&[("CONTRACT_MODEL", "nowhere/model")]).is_some() {
        return;
    }
    assert_eq!(named().await.unwrap(), 1);
    let error = unnamed().await.unwrap_err().to_string();
    assert!(error.contains("CONTRACT_MODEL") && error.contains("nowhere"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_policy_reaches_only_the_outermost_contract_and_only_what_it_sets() {
    let script = Script::new(["x", "y", "1", "z", "2"]);
    let error =
        around(unnamed()).with_policy(Policy::new().tries(0)).using(&script).await.unwrap_err();
    assert_eq!(
        (error.kind(), &*error.report().name, script.remaining()),
        (ErrorKind::Exhausted, "around", 1)
    );

    let script = Script::new(["x", "y", "z"]);
    let twice = Contract::<u8>::new("Count.").tries(1).ask().with_policy(Policy::new().delay(0));
    twice.with_policy(Policy::new().timeout(9)).using(&script).await.unwrap_err();
    assert_eq!(script.remaining(), 1);
}

#[tokio::test]
async fn inner_contracts_are_children_whatever_the_order_of_the_chain() {
    let inner = async { named().with_report().await.0 };
    let (_, first) = around(around(inner)).using(model(3)).with_report().await;
    let (_, second) = around(around(named())).with_report().using(model(3)).await;
    for report in [first, second] {
        assert_eq!((&*report.name, report.attempts.len(), report.children.len()), ("around", 1, 1));
        assert_eq!(report.children[0].children[0].name, "named");
    }
}

#[tokio::test]
async fn a_future_of_several_contracts_has_them_as_children() {
    let both = async { tokio::try_join!(named(), unnamed()) };
    let (answers, report) = both.using(model(3)).with_report().await;
    assert_eq!(answers.unwrap(), (3, 3));
    assert_eq!((&*report.name, report.children.len()), ("", 2));
}

#[tokio::test]
async fn in_current_call_carries_the_call_across_a_spawn() {
    let spawned = async { tokio::spawn(unnamed().in_current_call()).await.unwrap() };
    let (answer, report) = around(spawned).using(model(3)).with_report().await;
    assert_eq!((answer.unwrap(), report.children.len()), (33, 1));

    let overridden =
        async { tokio::spawn(named().in_current_call().using(model(4))).await.unwrap() };
    let (answer, report) = around(overridden).using(model(3)).with_report().await;
    assert_eq!((answer.unwrap(), report.children.len()), (34, 1));

    let not_spawned = async { named().in_current_call().await };
    assert_eq!(not_spawned.with_report().await.1.name, "named");
}

#[tokio::test]
async fn concurrent_calls_keep_their_own_scopes() {
    let call = |n| {
        around(async {
            tokio::task::yield_now().await;
            unnamed().await
        })
        .using(model(n))
    };
    let answers = futures_util::future::try_join_all((1..10).map(call)).await.unwrap();
    assert_eq!(answers, [11, 22, 33, 44, 55, 66, 77, 88, 99]);
}

#[tokio::test]
async fn a_stream_stays_in_the_scope_that_it_was_made_in() {
    use contract_runtime::{Event, Model};
    use futures_util::StreamExt;

    /// Count.
    #[contract(model = Model::from_fn(|_| async { Ok("1") }))]
    async fn count() -> Result<u8>;

    let [stream] = async { [count().stream()] }.using(Script::new(["7"])).await;
    let events: Vec<_> = stream.collect().await;
    assert!(matches!(events.last(), Some(Event::Done(Ok(7)))), "{events:?}");
}
