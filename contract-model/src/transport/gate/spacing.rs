//! Gaps between requests.

use std::time::Duration;

use tokio::time::Instant;

use crate::transport::LONGEST_WAIT;

/// Timers fire this late, or less. A schedule that did not make up for it would run slow.
const TIMER_LAG: Duration = Duration::from_millis(5);

/// The earliest time for the next request, if there is one.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Spacing(pub(super) Option<Instant>);

impl Spacing {
    /// A request goes `now`, and the next must keep `gap` behind it.
    pub(super) fn advance(&mut self, now: Instant, gap: Duration) {
        let due = self.0.filter(|due| *due <= now && now - *due <= TIMER_LAG);
        self.0 = Some(due.unwrap_or(now) + gap.min(LONGEST_WAIT));
    }
}

/// The gap after request `n`, from 1, of a slow start. The number sent grows e-fold in each `unit`
/// of time, so a 429 that takes a fraction of that stops the rest before many are lost.
pub(super) fn slow_start(unit: Duration, n: u32) -> Duration {
    unit / n.saturating_add(1)
}

/// Any number as a time that can be added to an instant.
pub(super) fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count.max(0.0)).unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT)
}
