//! Our own account of one of the provider's limits, which each response corrects.
//!
//! A header tells how things stood when its request arrived, and more have been sent since. So it
//! is compared with what we expected at that moment, and only the difference is applied. What we
//! did not expect was used by other processes, and we take it that they will keep step with us.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use super::refill::Refill;
use super::spacing::{Spacing, seconds};
use crate::transport::headers::Reading;

/// How much of the earlier evidence of others' use is kept at each reading.
const MEMORY: f64 = 0.9;
/// From this weight on, the limit counts as shared.
const SHARED: f64 = 1.3;
/// This part of a shared bucket is left for requests of others that we have not heard of yet. It is
/// the same for every process: if it grew with the weight, the slowest would get ever slower.
const HEADROOM: f64 = 0.1;
/// Our share of a shared window is spread over this part of it.
const SPREAD: f64 = 0.3;
/// A request may overtake those that were sent this long before it.
const REORDERING: Duration = Duration::from_millis(150);
/// How many charges are remembered, for that.
const REMEMBERED: usize = 1024;

#[derive(Default)]
pub(super) struct Meter {
    /// `None` until a header gives it.
    limit: Option<f64>,
    refill: Refill,
    /// The sum of all corrections.
    corrected: f64,
    /// The latest request whose header was applied. An earlier one's would be older news.
    latest: Option<u64>,
    /// The latest charges: when, and the weighted total before each.
    charges: VecDeque<(Instant, f64)>,
    share: Share,
    spacing: Spacing,
}

/// What one request was charged, and how the meter stood then.
#[derive(Clone, Copy)]
pub(super) struct Charge {
    /// The request's own size, and that with others' share on top.
    own: f64,
    weighted: f64,
    used: f64,
    corrected: f64,
    expired: f64,
    totals: Totals,
}

/// The sums of all charges so far.
#[derive(Clone, Copy, Default)]
struct Totals {
    own: f64,
    weighted: f64,
}

/// What everyone uses for each unit that we do.
#[derive(Default)]
struct Share {
    totals: Totals,
    /// `totals` as of the latest request that was read.
    read: Totals,
    has_read: bool,
    /// Recent use: ours, and everyone's.
    ours: f64,
    all: f64,
}

/// A reading, with the request that brought it.
pub(super) struct Observation<'a> {
    pub(super) reading: &'a Reading,
    pub(super) number: u64,
    pub(super) sent: Instant,
    /// The request's true size, or `None` if it was refused.
    pub(super) counted: Option<f64>,
    pub(super) retry_after: Option<Duration>,
}

impl Meter {
    pub(super) fn is_known(&self) -> bool {
        self.limit.is_some()
    }

    #[cfg(feature = "http")]
    pub(super) fn is_low(&self) -> bool {
        self.limit.is_some_and(|limit| self.refill.used() > limit / 2.0)
    }

    /// When there is room for `size`, if not now. One larger than the limit waits for all of it.
    pub(super) fn room_at(&mut self, now: Instant, size: f64) -> Option<Instant> {
        let limit = self.limit?;
        self.refill.advance(now);
        let weighted = self.weigh(size);
        let is_shared_bucket = self.share.weight() >= SHARED && !self.refill.is_window();
        let headroom = if is_shared_bucket { HEADROOM * limit } else { 0.0 };
        self.refill.falls_to((limit - weighted - headroom).max(0.0))
    }

    pub(super) fn spaced_until(&self) -> Option<Instant> {
        self.spacing.0
    }

    fn weigh(&self, size: f64) -> f64 {
        let most = self.limit.map_or(size, |limit| limit / 2.0);
        (size * self.share.weight()).min(most).max(size)
    }

    pub(super) fn charge(&mut self, now: Instant, own: f64) -> Charge {
        let weighted = self.weigh(own);
        self.refill.advance(now);
        self.refill.add(now, weighted);
        // Processes that all took their share as a window opened could not see each other in time.
        if let Some(limit) = self.limit
            && self.refill.is_window()
            && self.share.weight() >= SHARED
        {
            self.spacing.advance(now, seconds(SPREAD * weighted / self.refill.per_second(limit)));
        }
        self.share.totals.own += own;
        self.share.totals.weighted += weighted;
        if self.charges.len() == REMEMBERED {
            self.charges.pop_front();
        }
        self.charges.push_back((now, self.share.totals.weighted - weighted));
        Charge {
            own,
            weighted,
            used: self.refill.used(),
            corrected: self.corrected,
            expired: self.refill.expired(),
            totals: self.share.totals,
        }
    }

    pub(super) fn refund(&mut self, now: Instant, sent: Instant, charge: &Charge) {
        self.refill.advance(now);
        self.refill.remove(Some(sent), charge.weighted);
    }

    /// `charge` is `None` if the request went before this limit was known of.
    pub(super) fn observe(
        &mut self,
        now: Instant,
        seen: &Observation<'_>,
        charge: Option<&Charge>,
    ) {
        let Reading { limit, remaining, reset, .. } = *seen.reading;
        if self.limit.replace(limit).is_some_and(|old| (old - limit).abs() >= 1.0) {
            self.refill.unlearn();
        }
        // A bucket has room for a small request long before it is whole again.
        let waits_for_reset =
            reset.is_some_and(|reset| seen.retry_after >= Some(reset.mul_f64(0.9)));
        let is_window = waits_for_reset && charge.is_some_and(|it| it.own < limit / 2.0);
        self.refill.advance(now);
        let was_window = self.refill.is_window();
        self.refill.learn(now, seen.sent, seen.reading, is_window);
        if self.refill.is_window() != was_window {
            // The errors of the wrong model were not others' use.
            self.share.forget();
        }
        self.refill.advance(now);
        if self.latest > Some(seen.number) {
            return;
        }
        self.latest = Some(seen.number);

        let used = limit - remaining;
        let Some(charge) = charge else {
            self.correct(seen, (used - self.refill.used()).max(0.0));
            return;
        };
        let surprise = self.surprise(seen, charge, used);
        self.share.learn(charge, seen.counted, surprise);
        if surprise > 0.0 {
            self.correct(seen, surprise);
        } else {
            // What we counted for too long may have left the window since, and must not go twice.
            let expired = self.refill.expired() - charge.expired;
            self.correct(seen, (surprise + expired).min(0.0));
        }
    }

    /// How much more was in use than we expected, beyond what the order of arrival can explain.
    ///
    /// The fifth of ten requests that go together may find anything from one to ten in use. If it
    /// finds twelve, the surprise is two.
    fn surprise(&self, seen: &Observation<'_>, charge: &Charge, used: f64) -> f64 {
        let mut expected = charge.used + (self.corrected - charge.corrected);
        if seen.counted.is_none() {
            expected -= charge.weighted;
        }
        let total_before = |time: Instant| {
            let next = self.charges.get(self.charges.partition_point(|(at, _)| *at < time));
            next.map_or(self.share.totals.weighted, |(_, total)| *total)
        };
        let earliest = seen.sent.checked_sub(REORDERING).unwrap_or(seen.sent);
        let overtaken = charge.totals.weighted - charge.weighted - total_before(earliest);
        let overtaking = total_before(seen.sent + REORDERING) - charge.totals.weighted;
        used - used.max(expected - overtaken.max(0.0)).min(expected + overtaking.max(0.0))
    }

    fn correct(&mut self, seen: &Observation<'_>, amount: f64) {
        self.corrected += amount;
        if amount > 0.0 {
            self.refill.add_found(seen.sent, seen.reading.reset, amount);
        } else {
            self.refill.remove(None, -amount);
        }
    }
}

impl Share {
    fn forget(&mut self) {
        *self = Self { totals: self.totals, ..Self::default() };
    }

    fn weight(&self) -> f64 {
        let is_shared = self.ours > 0.0 && self.all >= self.ours * SHARED;
        if is_shared { self.all / self.ours } else { 1.0 }
    }

    /// If we charged 2 since the last reading, and 14 more turned out to be used, the weight is 8.
    fn learn(&mut self, charge: &Charge, counted: Option<f64>, surprise: f64) {
        let before = std::mem::replace(&mut self.read, charge.totals);
        // What the first reading finds was used over a time that we do not know, unless the limit
        // ran out just after our earlier requests: then others are probably at it now.
        let ran_out = counted.is_none() && charge.totals.own > charge.own;
        if !std::mem::replace(&mut self.has_read, true) && !ran_out {
            return;
        }
        // If this request was larger than we thought, so were the others, and that is our own use.
        let growth = counted.map_or(1.0, |counted| (counted / charge.own.max(1.0)).max(1.0));
        self.ours = self.ours * MEMORY + (charge.totals.own - before.own) * growth;
        self.all = self.all * MEMORY + (charge.totals.weighted - before.weighted) + surprise;
    }
}
