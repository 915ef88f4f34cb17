//! One call's failures on one model, and whether it tries again.

use std::time::Duration;

use tokio::time::Instant;

use super::Retry;
use super::wrapper::Terms;
use crate::{ErrorKind, ModelError};

/// How many attempts a model gets while a fallback stands ready…
const ATTEMPTS_BEFORE_FALLBACK: u32 = 3;
/// …and the longest wait that it may ask for.
const WAIT_BEFORE_FALLBACK: Duration = Duration::from_secs(60);

/// How long a call that is refused keeps its place at the front of the queue. A limit by the minute
/// has made room for any request by then, so this one may never fit, and others must get their turn.
const TURN: Duration = Duration::from_secs(75);
/// After so many turns, the call fails.
const TURNS: u32 = 7;

pub(super) struct Attempts<'a> {
    pub(super) retry: &'a Retry,
    pub(super) terms: Terms,
    pub(super) began: Instant,
    /// Its place in the gate's queue, which it keeps from one attempt to the next.
    pub(super) ticket: Option<u64>,
    /// When its own wait after a failure is over.
    pub(super) not_before: Option<Instant>,
    /// How many 429s it has had in this turn.
    pub(super) refusals: u32,
    failures: u32,
    /// The failures that were not excused.
    counted: u32,
    timeouts: u32,
    turn_began: Option<Instant>,
    turns: u32,
}

impl<'a> Attempts<'a> {
    pub(super) fn new(retry: &'a Retry, terms: Terms) -> Self {
        Self {
            retry,
            terms,
            began: Instant::now(),
            ticket: None,
            not_before: None,
            refusals: 0,
            failures: 0,
            counted: 0,
            timeouts: 0,
            turn_began: None,
            turns: 0,
        }
    }

    /// The longest wait that the provider may ask of this call.
    pub(super) fn longest_wait(&self) -> Duration {
        if self.terms.has_fallback {
            self.retry.longest_wait().min(WAIT_BEFORE_FALLBACK)
        } else {
            self.retry.longest_wait()
        }
    }

    /// When the call stops waiting at the gate, so as to leave half of its time to a fallback.
    pub(super) fn leaves_at(&self) -> Option<Instant> {
        let time = self.terms.deadline?.saturating_duration_since(self.began);
        self.terms.has_fallback.then(|| self.began + time / 2)
    }

    /// The wait that a failure calls for.
    pub(super) fn wait_after(&self, error: &ModelError) -> Duration {
        let backoff = self.retry.schedule().pause_with_jitter(self.counted);
        backoff.max(error.retry_after().unwrap_or_default())
    }

    /// The gate excuses a failure that says nothing about this request, and it costs no attempt.
    pub(super) fn record(&mut self, error: &ModelError, wait: Duration, is_excused: bool) {
        let now = Instant::now();
        self.not_before = now.checked_add(wait);
        self.failures = self.failures.saturating_add(1);
        if !is_excused || self.terms.has_fallback || self.retry.most_attempts() == 1 {
            self.counted += 1;
        }
        if error.kind() == ErrorKind::Timeout {
            self.timeouts += 1;
        }
        if error.kind() == ErrorKind::RateLimited && is_excused {
            self.refusals += 1;
            if now - *self.turn_began.get_or_insert(now) >= TURN {
                self.turns += 1;
                (self.ticket, self.turn_began, self.refusals) = (None, None, 0);
            }
        }
    }

    pub(super) fn are_over(&self, error: &ModelError, wait: Duration) -> bool {
        // A request that timed out may have been billed, so it is sent again once at most.
        let (most_attempts, most_timeouts) = if self.terms.has_fallback {
            (self.retry.most_attempts().min(ATTEMPTS_BEFORE_FALLBACK), 1)
        } else {
            (self.retry.most_attempts(), 2)
        };
        !error.0.transient
            || wait > self.longest_wait()
            || self.counted >= most_attempts
            || self.timeouts >= most_timeouts
            || self.turns >= TURNS
    }

    /// Adds to the last error why it is the last.
    pub(super) fn explain(&self, error: ModelError) -> ModelError {
        let longest = self.longest_wait();
        match error.retry_after() {
            _ if !error.0.transient => error,
            Some(asked) if asked > longest => error.noting(format!(
                "the provider asked for a wait of {asked:?}, and `max_delay` allows {longest:?}"
            )),
            _ if self.failures <= 1 => error,
            _ => error.noting(format!("gave up after {} attempts", self.failures)),
        }
    }

    /// Fails with `error` now, if the call's timeout would end the wait anyway.
    pub(super) fn check_deadline(
        &self,
        error: &ModelError,
        wait: Duration,
    ) -> Result<(), ModelError> {
        let left = self.terms.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        if left.is_none_or(|left| wait < left) {
            return Ok(());
        }
        let wait = match error.retry_after() {
            Some(asked) if asked == wait => format!("the provider asked for a wait of {asked:.1?}"),
            _ => format!("the next attempt needs a wait of {wait:.1?}"),
        };
        Err(error.clone().noting(format!("{wait}, which is past the call's timeout")))
    }
}
