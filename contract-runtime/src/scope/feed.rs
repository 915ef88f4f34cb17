//! The way from an `ask!` to the stream that its caller reads.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::Waker;

use serde::Serialize;

use crate::model::Listener;
use crate::reader::{PartialReader, Reader};
use crate::{Partial, lock};

/// Why the partials so far were thrown away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RetryReason {
    /// The answer did not fit its type, or failed a check.
    Rejected,
    /// A token limit cut the answer off.
    CutOff,
    /// The stream broke, and the request is being sent again.
    Transport,
    /// The text was not the answer: the model went on to call tools.
    ToolCalls,
}

pub(crate) enum Update {
    Partial(Partial),
    Retry(RetryReason),
}

/// What the consumer has yet to see, with the `ask!` that each item is from.
#[derive(Default)]
pub(crate) struct Feed(Mutex<Unseen>);

#[derive(Default)]
struct Unseen {
    queue: VecDeque<(usize, Update)>,
    waiting: Option<Waker>,
}

impl Feed {
    /// The next item. If there is none, `waker` is woken when there is.
    pub(crate) fn take(&self, waker: Option<&Waker>) -> Option<(usize, Update)> {
        let Unseen { queue, waiting } = &mut *lock(&self.0);
        let update = queue.pop_front();
        *waiting = waker.filter(|_| update.is_none()).cloned();
        update
    }

    fn put(&self, ask: usize, update: Update) {
        let mut state = lock(&self.0);
        // A partial holds all that the one before it did, so the queue cannot grow with the reply.
        match (state.queue.iter_mut().rfind(|(from, _)| *from == ask), update) {
            (Some((_, unseen @ Update::Partial(_))), update @ Update::Partial(_)) => {
                *unseen = update;
            }
            (_, update) => state.queue.push_back((ask, update)),
        }
        let waiting = state.waiting.take();
        drop(state);
        if let Some(waker) = waiting {
            waker.wake();
        }
    }
}

/// Turns the text of one `ask!`'s replies into update.
pub(crate) struct PartialSink {
    feed: Arc<Feed>,
    ask: usize,
    reader: Reader,
    state: Mutex<SinkState>,
}

#[derive(Default)]
struct SinkState {
    /// `None` until text arrives.
    reader: Option<PartialReader>,
    shown: bool,
    /// A patch is no answer until it is merged.
    muted: bool,
}

impl PartialSink {
    pub(crate) fn new(feed: Arc<Feed>, ask: usize, reader: Reader) -> Arc<Self> {
        Arc::new(Self { feed, ask, reader, state: Mutex::default() })
    }

    pub(crate) fn mute(&self) {
        lock(&self.state).muted = true;
    }

    /// Shows a whole answer, or what is left of it if it has come in pieces.
    pub(crate) fn show_whole(&self, answer: &str, is_patched: bool) {
        let state = &mut *lock(&self.state);
        state.muted = false;
        state.reader.take_if(|_| is_patched);
        let rest = if state.reader.is_some() { "" } else { answer };
        let reader = state.reader.get_or_insert_with(|| self.reader.stream());
        if reader.finish(rest) {
            state.shown = true;
            self.feed.put(self.ask, Update::Partial(reader.snapshot(self.ask)));
        }
    }

    pub(crate) fn discard(&self, reason: RetryReason) {
        let mut state = lock(&self.state);
        let heard = state.reader.take().is_some();
        let shown = std::mem::take(&mut state.shown);
        let announce = match reason {
            RetryReason::Transport => heard,
            RetryReason::ToolCalls => shown,
            RetryReason::Rejected | RetryReason::CutOff => true,
        };
        // After a broken stream, the same request goes again, for a patch or not.
        state.muted &= reason == RetryReason::Transport;
        if announce {
            self.feed.put(self.ask, Update::Retry(reason));
        }
    }
}

impl Listener for PartialSink {
    fn text(&self, text: &str) -> bool {
        let state = &mut *lock(&self.state);
        if state.muted {
            return false;
        }
        let reader = state.reader.get_or_insert_with(|| self.reader.stream());
        let changed = reader.push(text);
        if changed {
            state.shown = true;
            self.feed.put(self.ask, Update::Partial(reader.snapshot(self.ask)));
        }
        changed
    }

    fn restart(&self) {
        self.discard(RetryReason::Transport);
    }
}
