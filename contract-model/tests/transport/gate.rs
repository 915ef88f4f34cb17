//! The queue that a model's calls share, on paused time.

use contract_runtime::model::{Reply, Retry, Usage};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{Contract, ErrorKind, Model, tools};
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep, timeout};

use crate::{Fake, all_at_once, ask, contract, fault, millis, seconds, throttled};

#[tokio::test(start_paused = true)]
async fn calls_go_in_the_order_that_they_came_and_waiting_costs_no_attempt() {
    let fake = Fake::healthy(seconds(1));
    let model = fake.model.clone().with_concurrency(3).with_retry(Retry::default().attempts(1));
    all_at_once(&model.with_timeout(seconds(2)), 30).await;

    assert_eq!(fake.texts(), (0..30).map(|n| n.to_string()).collect::<Vec<_>>());
    assert_eq!(fake.times(), (0..30).map(|n| n / 3 * 1000).collect::<Vec<_>>());
}

#[tokio::test(start_paused = true)]
async fn a_busy_caller_does_not_get_ahead_of_one_that_waits() {
    let fake = Fake::healthy(seconds(1));
    let model = fake.model.clone().with_concurrency(1);
    let thrice = async |name| {
        for _ in 0..3 {
            contract(&model, name).ask().await.unwrap();
        }
    };
    tokio::join!(thrice("a"), thrice("b"));
    assert_eq!(fake.texts().concat(), "ababab");
}

#[tokio::test(start_paused = true)]
async fn two_hundred_go_at_once_by_default() {
    let fake = Fake::healthy(seconds(1));
    all_at_once(&fake.model, 201).await;
    assert_eq!(fake.times()[199..], [0, 1000]);
}

#[tokio::test(start_paused = true)]
async fn requests_are_spaced_evenly() {
    let fake = Fake::healthy(seconds(5));
    all_at_once(&fake.model.clone().with_requests_per_minute(120), 5).await;
    assert_eq!(fake.times(), [0, 500, 1000, 1500, 2000]);
}

#[tokio::test(start_paused = true)]
async fn tokens_are_charged_as_the_provider_counted_them() {
    let model = Model::from_fn(|_| async { Ok(Reply::from("Hi.").with_usage(Usage::new(80, 20))) });
    let (model, start) = (model.with_tokens_per_minute(600), Instant::now());
    for expected in [0, 10, 20] {
        // The estimate, with its 5,000 tokens of reply, is far too high.
        contract(&model, "Hello.").max_tokens(5000).ask().await.unwrap();
        assert_eq!(start.elapsed().as_secs(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn one_refusal_pauses_every_call() {
    let fake = Fake::new(millis(0), |n| (n == 0).then(|| throttled(seconds(5))));
    let later = async {
        sleep(seconds(1)).await;
        ask(&fake.model).await
    };
    tokio::try_join!(ask(&fake.model), later).unwrap();
    assert_eq!(fake.times(), [0, 5000, 5000]);
}

#[tokio::test(start_paused = true)]
async fn no_place_is_held_across_a_check_or_a_tool() {
    #[derive(Deserialize, JsonSchema)]
    struct Nothing {}

    let script = Script::new([tool_call("look", "{}")]).then("seen").then("answer").then("fine");
    let model = Model::from(script.clone()).with_concurrency(1);
    let judge = model.clone();
    let outer = Contract::<String>::new("Answer.")
        .conversation("Hello.")
        .model(&model)
        .tools(tools::from_fn("look", "Look.", |Nothing {}| ask(&model)))
        .post_async("judged", move |_| {
            let verdict = ask(&judge);
            Box::pin(async { verdict.await.unwrap() == "fine" })
        });

    assert_eq!(timeout(millis(1), outer.ask()).await.unwrap().unwrap(), "answer");
    assert_eq!(script.remaining(), 0);
}

#[tokio::test(start_paused = true)]
async fn no_place_is_held_across_a_pause() {
    let busy = fault(ErrorKind::Transport).with_retry_after(seconds(30));
    let fake = Fake::new(seconds(1), move |n| (n == 0).then(|| busy.clone()));
    all_at_once(&fake.model.clone().with_concurrency(1), 2).await;
    assert_eq!(fake.times(), [0, 1000, 31_000]);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_call_frees_its_place_in_flight_or_in_the_queue() {
    let fake = Fake::healthy(seconds(10));
    let model = fake.model.clone().with_concurrency(1);
    let call = |name, patience| tokio::spawn(timeout(patience, contract(&model, name).ask()));
    let [_, _, _, last] =
        [("a", 3), ("b", 1), ("c", 3), ("d", 99)].map(|(n, s)| call(n, seconds(s)));

    assert_eq!(last.await.unwrap().unwrap().unwrap(), "d");
    assert_eq!(fake.times().last(), Some(&3000));
    assert!(!fake.texts().contains(&"b".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn calls_dropped_at_random_leave_the_gate_whole() {
    let mut random = fastrand::Rng::with_seed(6);
    let fake = Fake::new(millis(7), |n| (n % 9 == 0).then(|| throttled(millis(20))));
    let model = fake.model.clone().with_concurrency(4).with_requests_per_minute(60_000);
    let calls = (0..400).map(|n| {
        let patience = if n % 4 == 0 { seconds(3600) } else { millis(random.u64(0..600)) };
        tokio::spawn(timeout(patience, ask(&model)))
    });
    for call in calls.collect::<Vec<_>>().into_iter().step_by(4) {
        call.await.unwrap().unwrap().unwrap();
    }

    sleep(seconds(60)).await;
    let before = fake.requests();
    all_at_once(&model, 4).await;
    assert!(fake.times()[before + 3] - fake.times()[before] < 7);
}

#[tokio::test(start_paused = true)]
async fn the_consumer_of_a_buffered_stream_can_call_the_same_model() {
    for model in [
        Fake::healthy(seconds(1)).model.with_concurrency(2),
        Fake::healthy(seconds(1)).model.with_requests_per_minute(30),
    ] {
        let answers = stream::iter(0..20).map(|n| contract(&model, n).ask()).buffered(10);
        let again = answers.then(|answer| contract(&model, answer.unwrap()).ask());
        let all = timeout(seconds(100), again.map(Result::unwrap).collect::<Vec<_>>()).await;
        assert_eq!(all.unwrap(), (0..20).map(|n| n.to_string()).collect::<Vec<_>>());
    }
}
