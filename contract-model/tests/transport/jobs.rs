//! Whole jobs of `#[contract]` calls under budgets, timeouts and fallbacks, on paused time.

use contract_model::{Budget, ErrorKind, Model, Prices, Reply, Retry, Usage};
use contract_runtime::{CallExt, Result, contract};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep, timeout};

use crate::{Fake, fault, millis, said, seconds};

/// Repeat the text.
#[contract(max_tokens = 50)]
async fn repeat(text: String) -> Result<String> {
    ask!("{text}").await
}

/// Repeat the text.
#[contract(max_tokens = 50)]
async fn repeat_twice(text: String) -> Result<String> {
    let text = repeat(text).await?;
    ask!("{text}").await
}

/// Repeat the text.
#[contract(timeout = 5)]
async fn repeat_soon(text: String) -> Result<String> {
    ask!("{text}").await
}

/// A model that counts a token for each digit, and for every four other bytes.
fn counting() -> Model {
    Model::from_fn(|request| async move {
        sleep(millis(fastrand::u64(500..1500))).await;
        let text = said(&request);
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        let input = 20 + digits + (text.len() - digits) / 4;
        Ok(Reply::from(text).with_usage(Usage::new(input as u64, 40)))
    })
}

#[tokio::test(start_paused = true)]
async fn a_cap_holds_when_later_rows_take_more_tokens_for_their_length() {
    fastrand::seed(1);
    for cap in [30_000, 100_000, 400_000] {
        let (model, budget) = (counting(), Budget::new().tokens(cap));
        let row = |n| if n < 40 { "word" } else { "1234" }.repeat(200);
        join_all((0..1000).map(|n| repeat(row(n)).using(&model).within(&budget))).await;
        assert!(budget.spent().usage.total().abs_diff(cap) < cap / 20, "{budget:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn nested_calls_of_many_tenants_keep_to_their_own_caps_and_the_job_s() {
    fastrand::seed(2);
    let model = counting().with_prices(Prices::new(10.0, 50.0)).with_concurrency(3);
    let job = Budget::new().cost(1.0);
    let tenants = [2000, 10_000, 1_000_000].map(|cap| Budget::new().tokens(cap));
    let call = |n: usize| repeat_twice("word".repeat(30)).within(&tenants[n % 3]);
    let results = join_all((0..900).map(call)).using(&model).within(&job).await;

    assert!(results.into_iter().filter_map(Result::err).all(|it| it.kind() == ErrorKind::Budget));
    let tokens = tenants.map(|tenant| tenant.spent().usage.total());
    assert!(tokens[0] <= 2000 && tokens[1] <= 10_000, "{tokens:?}");
    assert_eq!(tokens.iter().sum::<u64>(), job.spent().usage.total());
    assert!((0.95..=1.0).contains(&job.spent().cost), "{job:?}");
}

#[tokio::test(start_paused = true)]
async fn dropped_calls_leave_the_rest_of_a_budget_to_others() {
    fastrand::seed(3);
    let (model, budget) = (counting().with_concurrency(10), Budget::new().tokens(20_000));
    let job = || join_all((0..500).map(|_| repeat("Hi.".into()))).using(&model).within(&budget);
    timeout(seconds(2), job()).await.unwrap_err();
    job().await;
    assert!((19_000..=20_000).contains(&budget.spent().usage.total()), "{budget:?}");
}

#[tokio::test(start_paused = true)]
async fn a_timeout_and_a_budget_s_time_end_every_wait() {
    for kind in [ErrorKind::Transport, ErrorKind::RateLimited] {
        let model = Fake::new(millis(50), move |n| (n > 3).then(|| fault(kind))).model;
        let start = Instant::now();
        join_all((0..300).map(|n| repeat_soon(n.to_string()))).using(&model).await;
        assert!(start.elapsed() <= seconds(5), "{:?}", start.elapsed());

        let budget = Budget::new().time(seconds(7));
        join_all((0..300).map(|n| repeat_twice(n.to_string()).within(&budget))).using(&model).await;
        assert!(start.elapsed() <= seconds(12), "{:?}", start.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn a_fallback_takes_over_within_the_calls_timeout_and_hands_back() {
    fastrand::seed(4);
    for kind in [ErrorKind::Transport, ErrorKind::RateLimited, ErrorKind::Quota] {
        for at_a_time in [1, 8, 100] {
            let start = Instant::now();
            let is_down = move || (3..20).contains(&start.elapsed().as_secs());
            let first = Fake::new(millis(500), move |_| is_down().then(|| fault(kind)));
            let model = first.model.clone().or(Fake::healthy(millis(500)).model);
            let calls = stream::iter(0..).map(|n| repeat_soon(n.to_string()).using(&model));
            let results = calls.buffer_unordered(at_a_time).take_until(sleep(seconds(60)));
            let results: Vec<_> = results.collect().await;
            let errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
            assert_eq!(errors.len(), 0, "{kind:?}, {at_a_time} at a time: {}", errors[0]);
            assert!(first.times().last() > Some(&59_000), "{kind:?}, {at_a_time} at a time");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_a_rate_limit_holds_back_leaves_half_of_its_time_to_the_fallback() {
    let (first, second) = (Fake::healthy(seconds(1)), Fake::healthy(seconds(1)));
    let model = first.model.clone().with_requests_per_minute(60).or(second.model.clone());
    let results = join_all((0..6).map(|n| repeat_soon(n.to_string()))).using(&model).await;

    assert!(results.iter().all(Result::is_ok));
    assert_eq!((first.times(), second.times()), (vec![0, 1000, 2000], vec![2500; 3]));
}

#[tokio::test(start_paused = true)]
async fn a_long_run_of_failing_calls_takes_as_long_as_the_user_s_retry_says() {
    fastrand::seed(5);
    for kind in [ErrorKind::Transport, ErrorKind::RateLimited] {
        for (attempts, at_a_time, most) in [(1, 1, 15), (3, 1, 45), (1, 8, 90), (3, 300, 90)] {
            let fake = Fake::new(millis(5), move |n| (n > 0).then(|| fault(kind)));
            let model =
                fake.model.with_retry(Retry::default().attempts(attempts).delay(millis(10)));
            repeat("Hi.".into()).using(&model).await.unwrap();
            sleep(seconds(1)).await;
            let start = Instant::now();
            let calls = stream::iter(0..400).map(|n| repeat(n.to_string()).using(&model));
            calls.buffer_unordered(at_a_time).count().await;
            let case = format!("{kind:?}, {attempts} attempts, {at_a_time} at a time");
            assert!(start.elapsed() < seconds(most), "{case}: {:?}", start.elapsed());
        }
    }
}
