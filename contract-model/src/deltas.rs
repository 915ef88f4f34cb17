use std::sync::Arc;
use std::task::Poll;

/// Where a [`Provider`](super::Provider) sends the answer's text as it arrives.
#[derive(Clone)]
pub struct Deltas(Arc<dyn Listener>);

/// The other end of [`Deltas`].
pub trait Listener: Send + Sync {
    /// Takes more text, and says whether the consumer has something new to see.
    fn text(&self, text: &str) -> bool;

    /// Forgets the text so far: the request will be sent again. Does nothing if there was none.
    fn restart(&self);
}

impl Deltas {
    /// Deltas that go to `listener`.
    pub fn new(listener: Arc<dyn Listener>) -> Self {
        Self(listener)
    }

    /// Passes on the next piece of the answer's text, without reasoning that the provider marks as
    /// such. A slow consumer does not slow the provider, whose text waits for it.
    pub async fn send(&self, text: &str) {
        let mut unseen = self.0.text(text);
        if !unseen {
            // A provider whose text is all at hand must not keep the thread to itself.
            return tokio::task::coop::consume_budget().await;
        }
        // The consumer is the one who polls us, so one turn of `Pending` hands it the news.
        std::future::poll_fn(|context| {
            if !std::mem::take(&mut unseen) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    pub(crate) fn restart(&self) {
        self.0.restart();
    }
}

impl std::fmt::Debug for Deltas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Deltas").finish_non_exhaustive()
    }
}
