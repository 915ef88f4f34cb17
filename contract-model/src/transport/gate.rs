//! The queue that all calls to one model share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::health::Health;
use super::limits::{Limits, estimate_tokens};
use super::pace::Pace;
use super::retry::past_deadline;
use crate::{ErrorKind, lock};
use crate::{ModelError, Request, Usage};

/// How long the first in the queue has to take its turn, before the last may take it. The first may
/// sit in a buffered stream whose consumer is the last, and then neither would ever move.
const GRACE: Duration = Duration::from_millis(100);

/// Admits requests in the order that they came. It has no task or timer of its own, so it belongs
/// to no runtime: those at the two ends of the queue keep watch.
#[derive(Default)]
pub(crate) struct Gate(Mutex<State>);

#[derive(Default)]
struct State {
    limits: Limits,
    pace: Pace,
    health: Health,
    in_flight: usize,
    tickets: u64,
    /// Each waiter's bell, by ticket. A pass that is not in here has been admitted.
    queue: BTreeMap<u64, Arc<Notify>>,
    /// Since when the first in the queue has not answered its bell.
    unanswered: Option<Instant>,
    last_used: Option<Instant>,
}

/// A place in the queue, and then among the requests in flight. Dropping it frees the place.
pub(super) struct Pass<'a> {
    gate: &'a Gate,
    ticket: u64,
    tokens: u32,
    outcome: Outcome,
}

enum Outcome {
    Unknown,
    Answered {
        tokens: u32,
    },
    /// With the wait that every call should keep, if it was a 429.
    Failed {
        pause: Option<Duration>,
    },
}

impl Gate {
    pub(crate) fn set_limits(&self, change: impl FnOnce(&mut Limits)) {
        let mut state = lock(&self.0);
        change(&mut state.limits);
        state.ring();
    }

    /// Joins the queue, under an earlier ticket if there is one, and says if there is no wait.
    pub(super) fn join(&self, ticket: Option<u64>, request: &Request) -> (Pass<'_>, bool) {
        let now = Instant::now();
        let mut state = lock(&self.0);
        state.tickets += 1;
        let ticket = ticket.unwrap_or(state.tickets);
        let tokens = if state.limits.tokens.is_set() { estimate_tokens(request) } else { 0 };
        let is_open = state.queue.is_empty() && state.has_room() && state.opens_at() <= Some(now);
        if is_open {
            state.admit(now, ticket, tokens);
        } else {
            state.queue.insert(ticket, Arc::default());
        }
        (Pass { gate: self, ticket, tokens, outcome: Outcome::Unknown }, is_open)
    }

    pub(super) fn is_down(&self) -> bool {
        lock(&self.0).health.is_down()
    }

    pub(super) fn is_worth_trying(&self) -> bool {
        lock(&self.0).health.is_worth_trying(Instant::now())
    }

    pub(super) fn gave_up(&self, error: &ModelError) {
        lock(&self.0).health.gave_up(Instant::now(), error);
    }

    /// Whether a new gate would act otherwise.
    #[cfg(feature = "http")]
    pub(crate) fn has_learnt(&self) -> bool {
        let state = lock(&self.0);
        state.pace.has_been_refused() || state.health.is_down() || state.limits != Limits::default()
    }

    #[cfg(feature = "http")]
    pub(crate) fn last_used(&self) -> Option<Instant> {
        lock(&self.0).last_used
    }
}

impl State {
    fn has_room(&self) -> bool {
        self.in_flight < self.limits.concurrency
    }

    fn opens_at(&self) -> Option<Instant> {
        self.pace.opens_at().max(self.limits.requests.free_at).max(self.limits.tokens.free_at)
    }

    fn admit(&mut self, now: Instant, ticket: u64, tokens: u32) {
        self.in_flight += 1;
        self.last_used = Some(now);
        self.pace.admit(now, ticket);
        self.limits.requests.spend(now, 1);
        self.limits.tokens.spend(now, tokens);
    }

    /// When a waiter may go, or `None` if it must wait for its bell.
    fn turn(&mut self, now: Instant, ticket: u64) -> Option<Instant> {
        let turn = if self.is_first(ticket) {
            self.unanswered = None;
            self.opens_at().unwrap_or(now)
        } else if self.queue.keys().next_back() == Some(&ticket) {
            self.opens_at().max(self.unanswered)? + GRACE
        } else {
            return None;
        };
        self.has_room().then_some(turn)
    }

    fn is_first(&self, ticket: u64) -> bool {
        self.queue.keys().next() == Some(&ticket)
    }

    /// Tells the two ends of the queue that something has changed.
    fn ring(&mut self) {
        let mut bells = self.queue.values();
        if let Some(first) = bells.next().filter(|_| self.has_room()) {
            first.notify_one();
            bells.next_back().inspect(|last| last.notify_one());
            self.unanswered.get_or_insert_with(Instant::now);
        }
    }
}

impl Pass<'_> {
    pub(super) fn ticket(&self) -> u64 {
        self.ticket
    }

    /// Waits to be admitted, unless the provider has paused us until after `deadline`.
    pub(super) async fn wait(&self, deadline: Option<Instant>) -> Result<(), ModelError> {
        loop {
            let (bell, turn) = {
                let (mut state, now) = (lock(&self.gate.0), Instant::now());
                let Some(bell) = state.queue.get(&self.ticket).cloned() else { return Ok(()) };
                let turn = state.turn(now, self.ticket);
                if turn.is_some_and(|turn| turn <= now) {
                    state.queue.remove(&self.ticket);
                    state.admit(now, self.ticket, self.tokens);
                    state.ring();
                    return Ok(());
                }
                if let Some((until, deadline)) = state.pace.paused_until().zip(deadline)
                    && until >= deadline
                {
                    let error = ModelError::new(ErrorKind::RateLimited, "paused after a 429");
                    return Err(past_deadline(error, until - now).with_retry_after(until - now));
                }
                (bell, turn)
            };
            match turn {
                Some(turn) => _ = timeout_at(turn, bell.notified()).await,
                None => bell.notified().await,
            }
        }
    }

    pub(super) fn answered(mut self, usage: Usage) {
        let counted = u32::try_from(usage.total()).ok().filter(|tokens| *tokens > 0);
        self.outcome = Outcome::Answered { tokens: counted.unwrap_or(self.tokens) };
    }

    /// `wait` is `None` if it is too long to keep: other calls had better fail than hang.
    pub(super) fn failed(mut self, error: &ModelError, wait: Option<Duration>) {
        self.outcome = match error.kind() {
            ErrorKind::Timeout => Outcome::Unknown,
            ErrorKind::RateLimited => Outcome::Failed { pause: wait },
            _ => Outcome::Failed { pause: None },
        };
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.gate.0);
        if state.is_first(self.ticket) {
            state.unanswered = None;
        }
        if state.queue.remove(&self.ticket).is_none() {
            state.in_flight -= 1;
        }
        match self.outcome {
            Outcome::Unknown => {}
            Outcome::Answered { tokens } => {
                state.health.answered();
                state.limits.tokens.correct(self.tokens, tokens);
            }
            Outcome::Failed { pause } => {
                state.limits.tokens.correct(self.tokens, 0);
                if let Some(wait) = pause {
                    state.pace.refuse(Instant::now(), self.ticket, wait);
                }
            }
        }
        state.ring();
    }
}
