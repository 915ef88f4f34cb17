//! How long calls wait for a provider that keeps failing, on paused time.

use contract_model::{ErrorKind, Model, ModelError, Retry};
use futures_util::future::join_all;
use tokio::time::{Instant, sleep};

use crate::{Fake, all_at_once, ask, contract, fault, millis, said, seconds, throttled};

/// How many seconds it takes for `calls` at once to fail, each as `kind`.
async fn time_to_fail(model: &Model, calls: usize, kind: ErrorKind) -> u64 {
    let start = Instant::now();
    for result in join_all((0..calls).map(|_| ask(model))).await {
        assert_eq!(result.unwrap_err().kind(), kind);
    }
    start.elapsed().as_secs()
}

async fn answering_once(then: ModelError) -> Fake {
    let fake = Fake::new(millis(5), move |n| (n > 0).then(|| then.clone()));
    ask(&fake.model).await.unwrap();
    fake
}

#[tokio::test(start_paused = true)]
async fn a_model_that_has_answered_gets_two_minutes_and_one_that_has_not_fails_quickly() {
    fastrand::seed(1);
    for calls in [1, 3, 300] {
        let known = answering_once(fault(ErrorKind::Transport)).await;
        let time = time_to_fail(&known.model, calls, ErrorKind::Transport).await;
        assert!((120..150).contains(&time), "{calls} calls took {time} s");
        assert!(known.requests() < 260, "{}", known.requests());

        let unknown = Fake::failing(fault(ErrorKind::Transport));
        let time = time_to_fail(&unknown.model, calls, ErrorKind::Transport).await;
        assert!((14..35).contains(&time), "{calls} calls took {time} s");
    }
}

#[tokio::test(start_paused = true)]
async fn a_provider_that_refuses_for_ever_ends_every_call() {
    fastrand::seed(2);
    for error in [fault(ErrorKind::RateLimited), throttled(seconds(1)), throttled(seconds(100))] {
        for calls in [1, 100] {
            let fake = answering_once(error.clone()).await;
            let time = time_to_fail(&fake.model, calls, ErrorKind::RateLimited).await;
            assert!(time < 600, "{calls} calls took {time} s");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_user_s_own_attempts_come_first() {
    for kind in [ErrorKind::Transport, ErrorKind::RateLimited] {
        let fake = answering_once(fault(kind)).await;
        sleep(seconds(1)).await;
        let model = fake.model.clone().with_retry(Retry::default().attempts(3));
        assert_eq!((time_to_fail(&model, 1, kind).await, fake.requests()), (0, 4));
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_of_a_few_minutes_is_kept_unless_a_fallback_is_ready() {
    let busy = || Fake::new(millis(0), |n| (n == 0).then(|| throttled(seconds(240))));
    let (alone, start) = (busy(), Instant::now());
    ask(&busy().model.or(Fake::healthy(millis(0)).model)).await.unwrap();
    assert_eq!(start.elapsed(), seconds(0));
    ask(&alone.model).await.unwrap();
    assert_eq!(alone.times(), [0, 240_000]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_always_fails_takes_no_other_with_it() {
    for error in [fault(ErrorKind::Transport), throttled(seconds(2))] {
        let model = Model::from_fn(move |request| {
            let result =
                if said(&request) == "bad" { Err(error.clone()) } else { Ok(said(&request)) };
            async move {
                sleep(millis(100)).await;
                result
            }
        });
        let model = model.with_concurrency(2);
        let (bad, ()) = tokio::join!(contract(&model, "bad").ask(), all_at_once(&model, 300));
        bad.unwrap_err();
    }
}

#[tokio::test(start_paused = true)]
async fn calls_that_may_not_retry_do_not_wait_for_the_circuit_breaker() {
    let fake = Fake::failing(fault(ErrorKind::Transport));
    let model = fake.model.clone().with_retry(Retry::default().attempts(1));
    for _ in 0..50 {
        ask(&model).await.unwrap_err();
    }
    assert_eq!(fake.times(), [0; 50]);
}
