//! Many calls on default settings, on paused time. `benches/load` does the same over sockets.

use std::sync::Arc;
use std::time::Duration;

use contract_runtime::{ErrorKind, Model};
use contract_tests::limiter::{Limiter, Window};
use futures_util::future::join_all;
use tokio::time::{Instant, sleep};

use crate::{Fake, all_at_once, ask, fault, millis, said, seconds, throttled};

/// A model behind `limiter`, whose refusals ask for `hint(the wait that is needed)`.
fn limited(limiter: &Arc<Limiter>, hint: fn(Duration) -> Option<Duration>) -> Model {
    let limiter = limiter.clone();
    let refusal = move |wait| hint(wait).map_or_else(|| fault(ErrorKind::RateLimited), throttled);
    Fake::new(millis(3), move |_| limiter.admit().err().map(refusal)).model
}

async fn time_of(model: &Model, calls: usize) -> Duration {
    let start = Instant::now();
    all_at_once(model, calls).await;
    start.elapsed()
}

#[tokio::test(start_paused = true)]
async fn three_hundred_calls_against_fifty_a_second() {
    for seed in 0..5 {
        fastrand::seed(seed);
        let limiter = Arc::new(Limiter::new(Window::Sliding, 50, seconds(1)));
        let time = time_of(&limited(&limiter, |_| Some(seconds(1))), 300).await;

        assert!(time < seconds(8), "{time:?}");
        assert!(limiter.refusals_from(seconds(0)) <= 320);
        assert!(limiter.refusals_from(seconds(1)) <= 70);
    }
}

#[tokio::test(start_paused = true)]
async fn without_a_hint_no_call_is_lost_when_requests_overtake_each_other() {
    for (seed, most_delay) in (0..12).zip([2, 10, 40].into_iter().cycle()) {
        fastrand::seed(seed);
        let limiter = Arc::new(Limiter::new(Window::Sliding, 50, seconds(1)));
        let model = Model::from_fn(move |request| {
            let limiter = limiter.clone();
            async move {
                sleep(millis(fastrand::u64(0..most_delay))).await;
                let admitted = limiter.admit();
                sleep(millis(fastrand::u64(0..most_delay))).await;
                admitted.map(|()| said(&request)).map_err(|_| fault(ErrorKind::RateLimited))
            }
        });
        let time = time_of(&model, 300).await;
        assert!(time < seconds(9), "delays of up to {most_delay} ms: {time:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn other_limits_windows_and_hints() {
    fastrand::seed(1);
    let hints: [fn(Duration) -> _; 3] = [Some, |_| Some(seconds(1)), |_| None];
    for (limit, period, periods) in [(5, 1, 20), (40, 1, 10), (100, 10, 4), (60, 60, 4)] {
        for window in [Window::Sliding, Window::Fixed, Window::Bucket] {
            for (number, hint) in hints.into_iter().enumerate() {
                let limiter = Arc::new(Limiter::new(window, limit, seconds(period)));
                let calls = limit as usize * periods;
                let time = time_of(&limited(&limiter, hint), calls).await;

                let case = format!("{window:?}, {limit} in {period} s, hint {number}: {time:?}");
                assert!(time < seconds(2 * period * periods as u64), "{case}");
                assert!(limiter.refusals_from(seconds(1)) < calls, "{case}");
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_rate_recovers_once_the_limit_is_gone() {
    let (limiter, start) = (Limiter::new(Window::Sliding, 10, seconds(1)), Instant::now());
    let fake = Fake::new(millis(3), move |_| {
        limiter.admit().err().filter(|_| start.elapsed() < seconds(5)).map(throttled)
    });
    // At ten a second, this would take 200 seconds.
    assert!(time_of(&fake.model, 2000).await < seconds(20));
    sleep(seconds(20)).await;
    assert!(time_of(&fake.model, 200).await < millis(10));
}

#[tokio::test(start_paused = true)]
async fn stray_faults_do_not_bring_ten_thousand_calls_to_a_halt() {
    fastrand::seed(2);
    let fake = Fake::new(millis(3), |_| match fastrand::u8(0..100) {
        0..4 => Some(throttled(seconds(1))),
        4..10 => Some(fault(ErrorKind::Transport)),
        _ => None,
    });
    let time = time_of(&fake.model, 10_000).await;
    assert!(time < seconds(15), "{time:?}");
}

#[tokio::test(start_paused = true)]
async fn calls_to_a_provider_that_shuts_for_good_fail_within_minutes() {
    let fake = Fake::new(millis(3), |n| (n >= 5).then(|| throttled(seconds(1))));
    let start = Instant::now();
    let results = join_all((0..500).map(|_| ask(&fake.model))).await;

    assert_eq!(results.iter().filter(|result| result.is_ok()).count(), 5);
    assert!(start.elapsed() < seconds(600), "{:?}", start.elapsed());
}
