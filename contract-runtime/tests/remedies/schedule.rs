use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Model, Policy, Result, contract};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada};
use tokio::time::Instant;

use crate::{extract, too_old};

/// The milliseconds between the requests of a call that is never answered well, and after the last.
async fn pauses(call: impl Future<Output = Result<Person>>) -> Vec<u128> {
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    let model = Model::from_fn(move |_| {
        seen.lock().unwrap().push(Instant::now());
        async { Ok(TOO_OLD) }
    });
    assert_eq!(call.using(model).await.unwrap_err().kind(), ErrorKind::Exhausted);
    let mut times = times.lock().unwrap();
    times.push(Instant::now());
    times.windows(2).map(|pair| (pair[1] - pair[0]).as_millis()).collect()
}

#[tokio::test(start_paused = true)]
async fn pauses_grow_by_the_backoff_and_none_follows_the_last_failure() {
    /// Extract the person.
    #[contract(tries = 4, delay = 0.1, backoff = 2.0)]
    async fn doubling(text: &str) -> Result<Person>;

    assert_eq!(pauses(doubling("")).await, [100, 200, 400, 800, 0]);
}

#[tokio::test(start_paused = true)]
async fn the_defaults_are_eight_remedies_from_15_ms_up_to_250() {
    // Timers fire on the next whole millisecond.
    assert_eq!(pauses(extract("")).await, [15, 19, 24, 30, 37, 46, 58, 72, 0]);
    let long = pauses(extract("").with_policy(Policy::new().tries(20))).await;
    assert_eq!(long[13..], [250, 250, 250, 250, 250, 250, 250, 0]);
}

#[tokio::test(start_paused = true)]
async fn jitter_is_added_before_the_cap() {
    let policy = Policy::new().tries(3).delay(0.125).backoff(2).max_delay(0.5);
    assert_eq!(
        pauses(extract("").with_policy(policy.clone().jitter(0.125))).await,
        [250, 375, 500, 0]
    );

    let drawn = policy.tries(50).backoff(1).jitter((0.125, 0.25));
    let drawn = pauses(extract("").with_policy(drawn)).await;
    assert!(drawn[..50].iter().all(|pause| (250..=375).contains(pause)), "{drawn:?}");
    assert!(drawn[..50].iter().any(|pause| *pause != drawn[0]));
}

#[tokio::test(start_paused = true)]
async fn extreme_numbers_do_not_panic() {
    let policy = Policy::new().tries(3).delay(0).backoff(f64::MAX).timeout(Duration::MAX);
    assert_eq!(pauses(extract("").with_policy(policy)).await, [0, 0, 0, 0]);

    let endless = Policy::new().tries(usize::MAX).delay(f64::INFINITY).max_delay(f64::INFINITY);
    let script = Script::new([TOO_OLD, ADA]);
    assert_eq!(extract("").with_policy(endless).using(script).await.unwrap(), ada());
}

#[tokio::test]
async fn bad_numbers_are_config_errors_before_any_request() {
    let policy = Policy::new();
    for (bad, named) in [
        (policy.clone().tries(-1), "`tries`"),
        (policy.clone().delay(-0.1), "`delay`"),
        (policy.clone().delay(f64::NAN), "`delay`"),
        (policy.clone().delay(3), "429"),
        (policy.clone().delay(0.2).max_delay(0.1), "`max_delay`"),
        (policy.clone().backoff(0.5), "`backoff`"),
        (policy.clone().jitter((0.2, 0.1)), "`jitter`"),
        (policy.clone().timeout(-1), "`timeout`"),
        (policy.clone().token_budget(-1), "`token_budget`"),
    ] {
        let script = Script::new([ADA]);
        let error = extract("").with_policy(bad).using(&script).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(named), "{error}");
        assert!(script.requests().is_empty());
    }
    for bad in [Contract::<u8>::new("").temperature(-1), Contract::new("").max_tokens(0)] {
        let error = bad.ask().using(Script::new(["1"])).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
    }
}

#[tokio::test(start_paused = true)]
async fn each_remedy_gets_its_own_seed_and_the_same_one_every_run() {
    let seeds = async |seed: Option<u64>| {
        let script = Script::new((0..9).map(too_old));
        let contract = Contract::<Person>::new("Extract the person.").model(&script);
        seed.into_iter().fold(contract, Contract::seed).ask().await.unwrap_err();
        script.requests().iter().map(|request| request.seed).collect::<Vec<_>>()
    };
    let first = seeds(Some(7)).await;
    assert_eq!(first[0], Some(7));
    assert_eq!(first.iter().flatten().collect::<std::collections::HashSet<_>>().len(), 9);
    assert_eq!(first, seeds(Some(7)).await);
    assert_eq!(seeds(None).await, [None; 9]);
}

#[test]
fn a_policy_reads_from_configuration() {
    let policy: Policy = serde_json::from_str(r#"{"tries": 2, "jitter": [0, 0.5]}"#).unwrap();
    assert_eq!(policy, Policy::new().tries(2).jitter((0, 0.5)));
    assert!(serde_json::from_str::<Policy>(r#"{"trys": 2}"#).is_err());
}
