//! The calls that wait for a permit.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::Notify;
use tokio::time::Instant;

/// First come, first served, so that small requests cannot starve a large one. A call that is sent
/// again keeps its ticket, but lets others by until its own wait is over.
#[derive(Default)]
pub(super) struct Queue {
    tickets: u64,
    ready: BTreeMap<u64, Arc<Notify>>,
    delayed: BTreeMap<(Instant, u64), Arc<Notify>>,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) ticket: u64,
    pub(super) joined: Instant,
    /// When the call's own wait is over.
    pub(super) due: Instant,
    /// The model was down already, and the call chose to try it.
    pub(super) was_down: bool,
}

impl Queue {
    pub(super) fn new_ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ready.is_empty() && self.delayed.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.ready.len() + self.delayed.len()
    }

    /// The ticket whose turn is next.
    pub(super) fn first(&mut self, now: Instant) -> Option<u64> {
        while let Some(next) = self.delayed.first_entry()
            && next.key().0 <= now
        {
            let ((_, ticket), wake) = next.remove_entry();
            wake.notify_one();
            self.ready.insert(ticket, wake);
        }
        self.ready.keys().next().copied()
    }

    pub(super) fn join(&mut self, place: Place) -> Arc<Notify> {
        let wake = Arc::<Notify>::default();
        if place.due > place.joined {
            self.delayed.insert((place.due, place.ticket), wake.clone());
        } else {
            self.ready.insert(place.ticket, wake.clone());
        }
        wake
    }

    pub(super) fn leave(&mut self, place: Place) {
        self.delayed.remove(&(place.due, place.ticket));
        self.ready.remove(&place.ticket);
        self.wake_first();
    }

    pub(super) fn wake_first(&self) {
        if let Some(first) = self.ready.values().next() {
            first.notify_one();
        }
    }

    /// Has each call check whether it still wants to wait.
    pub(super) fn wake_all(&self) {
        self.ready.values().chain(self.delayed.values()).for_each(|wake| wake.notify_one());
    }
}
