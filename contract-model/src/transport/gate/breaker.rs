//! The circuit breaker: in an outage a few probes go out, and the rest wait.
//!
//! It also keeps the time for which a provider has done nothing but fail or refuse, which bounds
//! every wait at the gate.

use std::time::Duration;

use tokio::time::Instant;

use super::history::{Fate, History};
use crate::transport::Retry;
use crate::{ErrorKind, ModelError};

/// So many failures in a row open the circuit. One in ten at random does so once in 10^8 requests.
const FAILURES_TO_OPEN: usize = 8;
/// The least and the most time between probes, once their back-off has grown.
const PROBE_GAPS: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(5));

/// How long calls wait for a model that has answered before to come back.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(120);
/// How long they wait for one that sends only 429s. It is alive, and other processes may have been
/// first to its allowance for several minutes running.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(480);
/// With the user's own `Retry`, only for as long as a limit by the minute can take to make room.
const CUSTOM_REFUSAL_PATIENCE: Duration = Duration::from_secs(75);

#[derive(Default)]
pub(super) struct Breaker {
    last_answer: Option<Instant>,
    streak: Option<Streak>,
    open: Option<Open>,
}

/// The failures since the last answer.
pub(super) struct Streak {
    pub(super) since: Instant,
    pub(super) latest: Instant,
    pub(super) error: ModelError,
}

struct Open {
    /// The request that opened it. A late reply to an earlier one does not show a recovery.
    number: u64,
    probes: u32,
    next_probe: Instant,
}

impl Breaker {
    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub(super) fn opens_at(&self) -> Option<Instant> {
        Some(self.open.as_ref()?.next_probe)
    }

    pub(super) fn streak(&self) -> Option<&Streak> {
        self.streak.as_ref()
    }

    pub(super) fn has_answered_since(&self, time: Instant) -> bool {
        self.last_answer.is_some_and(|answer| answer >= time)
    }

    /// For how long the streak is waited out, whatever the attempts. `None` leaves it to those.
    pub(super) fn patience(&self, retry: &Retry) -> Option<Duration> {
        if self.streak.as_ref()?.error.kind() == ErrorKind::RateLimited {
            Some(if retry.is_custom() { CUSTOM_REFUSAL_PATIENCE } else { REFUSAL_PATIENCE })
        } else if self.last_answer.is_some() && !retry.is_custom() {
            Some(OUTAGE_PATIENCE)
        } else {
            None
        }
    }

    /// Probes are a fifth of the outage apart, so finding its end adds a fifth to it at most.
    pub(super) fn sent(&mut self, now: Instant, retry: &Retry) {
        if let (Some(open), Some(streak)) = (&mut self.open, &self.streak) {
            let gap = ((now - streak.since) / 5).clamp(PROBE_GAPS.0, PROBE_GAPS.1);
            open.next_probe = now + gap.min(retry.schedule().pause(open.probes));
            open.probes = open.probes.saturating_add(1);
        }
    }

    pub(super) fn answered(&mut self, now: Instant, number: u64) {
        self.last_answer = Some(now);
        if self.open.as_ref().is_none_or(|open| number > open.number) {
            self.reset();
        }
    }

    /// `asked` is the wait that the provider asked for, if the call is going to keep it.
    pub(super) fn failed(
        &mut self,
        now: Instant,
        number: u64,
        error: &ModelError,
        asked: Option<Duration>,
        history: &History,
    ) {
        let since = self.streak.as_ref().map_or(now, |streak| streak.since);
        self.streak = Some(Streak { since, latest: now, error: error.clone() });
        if error.kind() == ErrorKind::RateLimited {
            self.open.take_if(|open| number > open.number);
            return;
        }
        let is_failed = |fate| fate == Fate::Failed;
        if !self.is_open()
            && history.most_among(FAILURES_TO_OPEN, number, is_failed) == FAILURES_TO_OPEN
        {
            self.open = Some(Open { number, probes: 0, next_probe: now });
        }
        if let (Some(open), Some(asked)) = (&mut self.open, asked) {
            open.next_probe = open.next_probe.max(now + asked);
        }
    }

    pub(super) fn reset(&mut self) {
        (self.streak, self.open) = (None, None);
    }
}
