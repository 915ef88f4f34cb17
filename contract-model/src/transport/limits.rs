//! The limits that a user sets.

use std::time::Duration;

use tokio::time::Instant;

use crate::Request;

/// Low enough for a process that may open 256 files, as on macOS.
const DEFAULT_CONCURRENCY: usize = 200;

/// Timers fire this late, or less. A schedule that did not make up for it would run slow.
const TIMER_LAG: Duration = Duration::from_millis(10);

#[derive(PartialEq)]
pub(crate) struct Limits {
    pub(crate) concurrency: usize,
    pub(crate) requests: Allowance,
    pub(crate) tokens: Allowance,
}

impl Default for Limits {
    fn default() -> Self {
        let (requests, tokens) = Default::default();
        Self { concurrency: DEFAULT_CONCURRENCY, requests, tokens }
    }
}

/// So many units a minute, spent evenly, since providers also enforce their limits by the second.
#[derive(Default, PartialEq)]
pub(crate) struct Allowance {
    per_unit: Option<Duration>,
    /// When all that was spent has been paid for.
    pub(super) free_at: Option<Instant>,
}

impl Allowance {
    pub(crate) fn allow(&mut self, per_minute: u32) {
        self.per_unit = Some(Duration::from_secs(60) / per_minute.max(1));
    }

    pub(super) fn is_set(&self) -> bool {
        self.per_unit.is_some()
    }

    pub(super) fn spend(&mut self, now: Instant, units: u32) {
        if let Some(per_unit) = self.per_unit {
            self.free_at = Some(next_slot(self.free_at, now, per_unit * units));
        }
    }

    /// Replaces an estimate that was spent with the true amount.
    pub(super) fn correct(&mut self, estimate: u32, actual: u32) {
        if let (Some(per_unit), Some(free_at)) = (self.per_unit, self.free_at) {
            self.free_at = (free_at + per_unit * actual).checked_sub(per_unit * estimate);
        }
    }
}

/// The slot after one that was `due`, and is taken `now`.
pub(super) fn next_slot(due: Option<Instant>, now: Instant, length: Duration) -> Instant {
    due.filter(|due| now - *due <= TIMER_LAG).unwrap_or(now) + length
}

/// What is sent, plus the most that the reply may take: providers reckon much the same.
pub(super) fn estimate_tokens(request: &Request) -> u32 {
    let sent = u32::try_from(request.estimated_tokens()).unwrap_or(u32::MAX);
    sent.saturating_add(request.max_tokens.unwrap_or(0))
}
