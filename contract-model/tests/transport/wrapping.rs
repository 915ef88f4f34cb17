//! A user's provider around a `Model`, on paused time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use contract_model::{BoxFuture, Deltas, ErrorKind, Model, ModelError, Provider, Reply, Request};
use contract_runtime::{CallExt, Event};
use futures_util::StreamExt;

use crate::{Fake, all_at_once, ask, fault, millis, seconds};

struct Wrapper(Model);

impl Provider for Wrapper {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(self.0.complete(request, deltas))
    }
}

fn twice_wrapped(model: &Model) -> Model {
    Model::new(Wrapper(Model::new(Wrapper(model.clone()))))
}

#[tokio::test(start_paused = true)]
async fn retries_are_not_multiplied() {
    let fake = Fake::failing(fault(ErrorKind::Transport));
    let error = ask(&twice_wrapped(&fake.model)).await.unwrap_err();
    assert_eq!((error.kind(), fake.requests()), (ErrorKind::Transport, 8));
}

#[tokio::test(start_paused = true)]
async fn the_outer_model_s_fallback_comes_as_soon_as_ever() {
    let fake = Fake::failing(fault(ErrorKind::Transport));
    let model = twice_wrapped(&fake.model).or(Fake::healthy(millis(1)).model);
    ask(&model).await.unwrap();
    all_at_once(&model, 10).await;
    assert_eq!(fake.requests(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_long_wait_at_the_inner_gate_is_no_timeout() {
    let fake = Fake::healthy(seconds(1));
    all_at_once(&twice_wrapped(&fake.model.clone().with_requests_per_minute(1)), 40).await;
    assert_eq!(fake.requests(), 40);
}

#[tokio::test(start_paused = true)]
async fn streamed_text_is_not_doubled_after_a_resend() {
    struct BreaksOnce(AtomicBool);

    impl Provider for BreaksOnce {
        fn name(&self) -> &'static str {
            "breaks"
        }

        fn complete<'a>(
            &'a self,
            _: &'a Request,
            deltas: Option<&'a Deltas>,
        ) -> BoxFuture<'a, Result<Reply, ModelError>> {
            Box::pin(async move {
                deltas.unwrap().send("a").await;
                if !self.0.swap(true, Relaxed) {
                    return Err(fault(ErrorKind::Transport));
                }
                deltas.unwrap().send("b").await;
                Ok("ab".into())
            })
        }
    }

    let model = twice_wrapped(&Model::new(BreaksOnce(AtomicBool::new(false))));
    let shown = ask(&model).stream().map(|event| match event {
        Event::Partial(partial) => partial.text().unwrap(),
        Event::Retry { .. } => "retry".to_owned(),
        Event::Done(answer) => answer.unwrap(),
    });
    assert_eq!(shown.collect::<Vec<_>>().await, ["a", "retry", "a", "ab", "ab"]);
}
