//! Calls and streams that nobody polls, on paused time.

use std::sync::LazyLock;

use contract_model::{BoxFuture, Deltas, Model, ModelError, Provider, Reply, Request};
use contract_runtime::{CallExt, Event};
use futures_util::future::join_all;
use futures_util::{StreamExt, poll, stream};
use tokio::time::{sleep, timeout};

use crate::{Fake, all_at_once, ask, contract, millis, seconds};

/// Streams a digit a second, one request at a time.
struct Counter;

impl Provider for Counter {
    fn name(&self) -> &'static str {
        "counter"
    }

    fn concurrency(&self) -> Option<usize> {
        Some(1)
    }

    fn complete<'a>(
        &'a self,
        _: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            for digit in ["1", "2", "3"] {
                sleep(seconds(1)).await;
                if let Some(deltas) = deltas {
                    deltas.send(digit).await;
                }
            }
            Ok("123".into())
        })
    }
}

#[tokio::test(start_paused = true)]
async fn consumers_of_buffered_calls_can_call_the_same_model_at_any_concurrency() {
    for concurrency in [1, 3, 200] {
        let model = Fake::healthy(millis(20)).model.with_concurrency(concurrency);
        let pipeline = async |_| {
            let step = async |n| {
                let answer = contract(&model, n).ask().await.unwrap();
                sleep(millis(5)).await;
                answer
            };
            let answers = stream::iter(0..40).map(step).buffer_unordered(32);
            answers.then(|answer| contract(&model, answer).ask()).map(Result::unwrap).count().await
        };
        let counts = timeout(seconds(14), join_all((0..8).map(pipeline))).await;
        assert_eq!(counts.unwrap(), [40; 8]);
    }
}

#[tokio::test(start_paused = true)]
async fn held_streams_block_nobody_and_lose_nothing_to_their_consumer_s_delay() {
    let model = Model::new(Counter).with_timeout(seconds(4));
    let mut held: Vec<_> = (0..20).map(|_| ask(&model).stream()).collect();
    for stream in &mut held {
        assert!(poll!(stream.next()).is_pending());
    }
    assert_eq!(timeout(seconds(64), ask(&model)).await.unwrap().unwrap(), "123");

    sleep(seconds(3600)).await;
    for stream in held {
        let shown = stream.map(|event| match event {
            Event::Partial(partial) => partial.text().unwrap(),
            Event::Retry { .. } => "retry".to_owned(),
            Event::Done(answer) => answer.unwrap(),
        });
        assert_eq!(shown.collect::<Vec<_>>().await, ["1", "12", "123", "123"]);
    }
}

#[tokio::test(start_paused = true)]
async fn calls_wait_at_the_gate_for_a_provider_that_takes_one_at_a_time() {
    let model = Model::new(Counter).with_concurrency(50).with_timeout(seconds(4));
    let start = tokio::time::Instant::now();
    assert!(join_all((0..10).map(|_| ask(&model))).await.iter().all(Result::is_ok));
    assert_eq!(start.elapsed(), seconds(30));
}

#[test]
fn a_call_that_is_dropped_on_one_runtime_frees_its_permit_for_another() {
    static MODEL: LazyLock<Model> =
        LazyLock::new(|| Fake::healthy(seconds(5)).model.with_concurrency(1));
    let runtime = || {
        tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap()
    };
    // This runtime never takes another turn, so an abort alone would not reach the request.
    let first = runtime();
    first.block_on(async { timeout(seconds(1), ask(&MODEL)).await.unwrap_err() });
    runtime().block_on(async { timeout(seconds(16), all_at_once(&MODEL, 3)).await.unwrap() });
}

#[tokio::test(start_paused = true)]
async fn a_provider_s_panic_reaches_the_caller_and_frees_the_permit() {
    let model = Model::from_fn(|request| async move {
        sleep(seconds(1)).await;
        assert_ne!(crate::said(&request), "boom");
        Ok("fine")
    });
    let model = model.with_concurrency(1);
    assert!(tokio::spawn(contract(&model, "boom").ask()).await.unwrap_err().is_panic());
    assert_eq!(ask(&model).await.unwrap(), "fine");
}
