//! A contract as a stream.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_core::{FusedStream, Stream};

use super::Scoped;
use crate::Partial;
use crate::scope::{Feed, RetryReason, Scope, Update};

/// One step of a streamed contract. See [`CallExt::stream`](crate::CallExt::stream).
#[derive(Debug)]
pub enum Event<R> {
    /// The answer so far. It has passed no check, and may yet be thrown away.
    Partial(Partial),
    /// The partials so far are void, and the answer starts again.
    #[non_exhaustive]
    Retry {
        /// Which of the contract's `ask!`s starts again, from 0, in the order that they started.
        ask: usize,
        /// Why.
        reason: RetryReason,
    },
    /// What the contract returned. It comes exactly once, and last.
    Done(R),
}

/// A [`Stream`] of [`Event`]s. Dropping it stops the contract.
#[must_use = "streams do nothing unless polled"]
pub struct Events<F: Future> {
    feed: Arc<Feed>,
    running: Option<Pin<Box<Scoped<F>>>>,
    /// Held back until the feed is empty.
    result: Option<F::Output>,
}

impl<F: Future> Unpin for Events<F> {}

impl<F: Future> fmt::Debug for Events<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events")
            .field("is_running", &self.running.is_some())
            .finish_non_exhaustive()
    }
}

impl<F: Future> Events<F> {
    pub(super) fn new(future: F) -> Self {
        let feed = Arc::<Feed>::default();
        let scope = Scope::streaming(feed.clone());
        Self { feed, running: Some(Box::pin(Scoped::adding(future, scope))), result: None }
    }
}

impl<F: Future> Stream for Events<F> {
    type Item = Event<F::Output>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        if this.is_terminated() {
            return Poll::Ready(None);
        }
        // The contract goes on only when the consumer has seen everything, so it misses no partial.
        let update = this.feed.take(None).or_else(|| {
            let running = this.running.as_mut()?;
            if let Poll::Ready(result) = running.as_mut().poll(context) {
                (this.running, this.result) = (None, Some(result));
            }
            this.feed.take(Some(context.waker()))
        });
        Poll::Ready(match update {
            Some((_, Update::Partial(partial))) => Some(Event::Partial(partial)),
            Some((ask, Update::Retry(reason))) => Some(Event::Retry { ask, reason }),
            None if this.running.is_some() => return Poll::Pending,
            None => this.result.take().map(Event::Done),
        })
    }
}

impl<F: Future> FusedStream for Events<F> {
    fn is_terminated(&self) -> bool {
        self.running.is_none() && self.result.is_none()
    }
}
