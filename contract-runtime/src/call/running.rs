//! A contract's own code while it runs.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;
use tokio::time::{Sleep, sleep_until};

use super::Call;
use crate::report::Failure;
use crate::scope::{Deadline, Scope};
use crate::{Error, ErrorKind};

pin_project! {
    /// Polls the code in the call's scope and span, until it ends or a budget's time is up.
    #[must_use = "futures do nothing unless awaited"]
    pub struct Running<'c, F: Future> {
        #[pin]
        future: F,
        call: &'c Call,
        scope: Arc<Scope>,
        timer: Option<Pin<Box<Sleep>>>,
        failed: fn(Error) -> F::Output,
    }
}

impl<'c, F: Future> Running<'c, F> {
    pub(super) fn new(call: &'c Call, future: F, failed: fn(Error) -> F::Output) -> Self {
        let scope = Arc::new(call.outer.open(&call.log, call.deadline));
        let timer = scope.budget_deadline().map(|deadline| Box::pin(sleep_until(deadline.at)));
        Self { future, call, scope, timer, failed }
    }
}

impl<F: Future> Future for Running<'_, F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let _entered = this.call.span.enter();
        // The code goes first, so that an `ask!` can say what it was doing when the time ran out.
        let polled = this.scope.clone().enter(|| this.future.poll(context));
        let (Poll::Pending, Some(timer)) = (&polled, this.timer) else { return polled };
        ready!(timer.as_mut().poll(context));
        let reason = this.call.site().late(Deadline::of_budget(timer.deadline()));
        Poll::Ready((this.failed)(this.call.fail(Failure::new(ErrorKind::Timeout, reason))))
    }
}
