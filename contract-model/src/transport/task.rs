//! Runs a delivery whether or not its caller polls it.
//!
//! A delivery holds what others wait for: a place in a queue, a permit, a reservation. If it moved
//! only when polled, a buffered stream whose consumer calls the same model would wait for itself.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use tokio::task::JoinHandle;
use tracing::Instrument;

use crate::{BoxFuture, lock};

/// A future on a task of its own. Dropping this drops the future there and then, where an abort
/// alone would leave that to the runtime's next turn, which may never come.
pub(super) enum Task<T> {
    /// It needed no task.
    Finished(Option<T>),
    Running(JoinHandle<Option<T>>, Shared<T>),
}

/// One of two handles on a future. Dropping either drops the future.
pub(super) struct Shared<T>(Arc<Mutex<Option<BoxFuture<'static, T>>>>);

impl<T: Send + 'static> Task<T> {
    /// Takes the first step here, so that calls reach their model in the order that they were made.
    pub(super) fn start(mut future: BoxFuture<'static, T>) -> Self {
        // The task polls it again straight away, and leaves its own waker.
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Self::Finished(Some(output));
        }
        let ours = Shared(Arc::new(Mutex::new(Some(future))));
        let theirs = Shared(ours.0.clone());
        Self::Running(tokio::spawn(theirs.in_current_span()), ours)
    }

    /// The future's output, or `None` if its runtime has shut down. A panic in it goes on from here.
    pub(super) async fn join(&mut self) -> Option<T> {
        match self {
            Self::Finished(output) => output.take(),
            Self::Running(handle, _) => match handle.await {
                Ok(output) => output,
                Err(error) => std::panic::resume_unwind(error.try_into_panic().ok()?),
            },
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        if let Self::Running(handle, shared) = self {
            shared.stop();
            handle.abort();
        }
    }
}

impl<T> Shared<T> {
    /// Under the lock, so that the future is gone by the time that either handle returns.
    fn stop(&self) {
        *lock(&self.0) = None;
    }
}

impl<T> Future for Shared<T> {
    type Output = Option<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        match &mut *lock(&self.0) {
            Some(future) => future.as_mut().poll(context).map(Some),
            None => Poll::Ready(None),
        }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        self.stop();
    }
}
