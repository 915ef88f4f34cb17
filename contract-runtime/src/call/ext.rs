//! What a call site can add to a contract's future.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;
use tracing::Span;

use super::Events;
use crate::options::IntoModel;
use crate::report::Log;
use crate::scope::Scope;
use crate::{Budget, Policy, Recording, Report, Seal};

/// What a call site can add to a contract's future. The methods chain in any order, with
/// [`stream`](Self::stream) last.
///
/// They work on any future, and apply to the contracts that it runs.
pub trait CallExt: Future + Sized {
    /// Answers from this model. It replaces the contract's `model` and `remedy_model`, and serves
    /// inner contracts that name none. A [`Script`](crate::testing::Script) replaces every model
    /// inside, so that a test never goes live.
    fn using(self, model: impl IntoModel) -> Scoped<Self> {
        Scoped::adding(self, Scope::using(model.model_ref(Seal)))
    }

    /// Overrides the options of the contract's own `ask!`s. Its `timeout` is for the whole call.
    fn with_policy(self, policy: Policy) -> Scoped<Self> {
        Scoped::adding(self, Scope { policy: Some(Box::new(policy)), ..Scope::default() })
    }

    /// Charges every request inside to `budget`, and ends the contracts inside at its caps. Budgets
    /// nest, and a request must fit in all of them.
    #[doc(alias = "budget", alias = "cost")]
    fn within(self, budget: &Budget) -> Scoped<Self> {
        Scoped::adding(self, Scope::within(budget.clone()))
    }

    /// Gives `(result, Report)`.
    fn with_report(self) -> WithReport<Self> {
        let log = Log::unnamed();
        let scope = Scope::collecting(&log);
        WithReport { future: Scoped::adding(self, scope), log }
    }

    /// Records or replays every request and tool call inside.
    fn recorded(self, recording: &Recording) -> Scoped<Self> {
        Scoped::adding(self, Scope { recording: Some(recording.for_call()), ..Scope::default() })
    }

    /// Gives the answer as it grows, and then the checked result.
    fn stream(self) -> Events<Self> {
        Events::new(self)
    }

    /// Keeps a future in the present call, with its model, report, recording and span, when it is
    /// handed to `tokio::spawn`.
    fn in_current_call(self) -> Scoped<Self> {
        let stage = Stage::Carrying(Scope::current().unwrap_or_default());
        Scoped { future: self, stage, span: Span::current() }
    }
}

impl<F: Future> CallExt for F {}

pin_project! {
    /// A future with something set for the contracts inside it. See [`CallExt`].
    #[must_use = "futures do nothing unless awaited"]
    pub struct Scoped<F> {
        #[pin]
        future: F,
        stage: Stage,
        span: Span,
    }
}

/// A scope is settled at the first poll, since only then is it known what lies around it.
enum Stage {
    Adding(Arc<Scope>),
    Carrying(Arc<Scope>),
    Settled(Arc<Scope>),
}

impl Stage {
    fn settle(&mut self) -> Arc<Scope> {
        let scope = match self {
            Self::Settled(scope) => return scope.clone(),
            Self::Adding(own) => Scope::current().map_or(own.clone(), |outer| nest(own, &outer)),
            // What the new task adds belongs inside the call that was carried over to it.
            Self::Carrying(call) => Scope::current().map_or(call.clone(), |new| nest(&new, call)),
        };
        *self = Self::Settled(scope.clone());
        scope
    }
}

fn nest(inner: &Scope, outer: &Scope) -> Arc<Scope> {
    Arc::new(inner.clone().inside(outer))
}

impl<F> Scoped<F> {
    pub(crate) fn adding(future: F, scope: Scope) -> Self {
        Self { future, stage: Stage::Adding(Arc::new(scope)), span: Span::none() }
    }
}

impl<F: Future> Future for Scoped<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let _entered = this.span.enter();
        this.stage.settle().enter(|| this.future.poll(context))
    }
}

pin_project! {
    /// A future of `(result, Report)`. See [`CallExt::with_report`].
    #[must_use = "futures do nothing unless awaited"]
    pub struct WithReport<F> {
        #[pin]
        future: Scoped<F>,
        log: Arc<Log>,
    }
}

impl<F: Future> Future for WithReport<F> {
    type Output = (F::Output, Report);

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let output = ready!(this.future.poll(context));
        let mut all = this.log.snapshot();
        let report = if all.children.len() == 1 { all.children.remove(0) } else { all };
        Poll::Ready((output, report))
    }
}

impl<F> fmt::Debug for Scoped<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scoped").finish_non_exhaustive()
    }
}

impl<F> fmt::Debug for WithReport<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WithReport").finish_non_exhaustive()
    }
}
