//! How much of one limit is in use, and how that comes back.
//!
//! Headers do not say whether a limit is a token bucket or a window, but `reset` shows it. With 1
//! of 10 a minute used, and then 5, a bucket is whole again in 6 s and then 30 s: the same rate. A
//! window says 60 s both times.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use super::spacing::seconds;
use crate::transport::headers::Reading;

/// What limits are for, unless a header says otherwise.
const MINUTE: Duration = Duration::from_secs(60);
/// Requests take uneven times to reach the provider, so room is used this much after it is due.
const MARGIN: Duration = Duration::from_millis(30);

#[derive(Default)]
pub(super) struct Refill {
    used: f64,
    /// The sum of all that has left a window.
    expired: f64,
    last_use: Option<Instant>,
    kind: Kind,
}

#[derive(Default)]
enum Kind {
    /// Nothing has been read yet.
    #[default]
    Unknown,
    TokenBucket(TokenBucket),
    Window(Window),
}

/// What is used comes back evenly.
struct TokenBucket {
    per_second: f64,
    updated: Instant,
    /// The rates that fit every reading so far.
    slowest: f64,
    fastest: f64,
    /// The most that a reading showed in use. That one gives the rate most exactly.
    most_used: f64,
}

/// What is used comes back a period later, at the latest. That holds for fixed and sliding windows.
struct Window {
    period: Duration,
    /// Oldest first.
    uses: VecDeque<(Instant, f64)>,
    /// No `reset` has come, and a window is only the safer guess.
    is_assumed: bool,
}

impl Refill {
    pub(super) fn is_window(&self) -> bool {
        matches!(self.kind, Kind::Window(_))
    }

    /// What was in use at the last [`advance`](Self::advance).
    pub(super) fn used(&self) -> f64 {
        self.used
    }

    pub(super) fn expired(&self) -> f64 {
        self.expired
    }

    pub(super) fn per_second(&self, limit: f64) -> f64 {
        match &self.kind {
            Kind::Unknown => f64::INFINITY,
            Kind::TokenBucket(bucket) => bucket.per_second,
            Kind::Window(window) => limit / window.period.as_secs_f64(),
        }
    }

    pub(super) fn advance(&mut self, now: Instant) {
        match &mut self.kind {
            Kind::Unknown => {}
            Kind::TokenBucket(bucket) => {
                self.used -= (now - bucket.updated).as_secs_f64() * bucket.per_second;
                bucket.updated = now;
            }
            Kind::Window(window) => {
                while let Some(&(time, amount)) = window.uses.front()
                    && window.expiry(time) <= now
                {
                    window.uses.pop_front();
                    self.used -= amount;
                    self.expired += amount;
                }
                if window.uses.is_empty() {
                    self.used = 0.0;
                }
            }
        }
        self.used = self.used.max(0.0);
    }

    /// When no more than `level` will be in use, if that is not so now.
    pub(super) fn falls_to(&self, level: f64) -> Option<Instant> {
        let mut excess = self.used - level;
        match &self.kind {
            Kind::Unknown => None,
            Kind::TokenBucket(bucket) => {
                let margin = (MARGIN.as_secs_f64() * bucket.per_second).min(level);
                let wait = seconds((excess + margin) / bucket.per_second);
                (!wait.is_zero()).then(|| bucket.updated + wait)
            }
            Kind::Window(window) => {
                let mut time = None;
                for (used_at, amount) in &window.uses {
                    if excess <= 1e-6 {
                        break;
                    }
                    excess -= amount;
                    time = Some(window.expiry(*used_at));
                }
                time
            }
        }
    }

    /// Adds what was used at `time`.
    pub(super) fn add(&mut self, time: Instant, amount: f64) {
        self.used += amount;
        self.last_use = self.last_use.max(Some(time));
        if let Kind::Window(Window { uses, .. }) = &mut self.kind {
            uses.insert(uses.partition_point(|(earlier, _)| *earlier <= time), (time, amount));
        }
    }

    /// Adds what a request that was `sent` then found in use, and that will be back by `reset`.
    pub(super) fn add_found(&mut self, sent: Instant, reset: Option<Duration>, amount: f64) {
        let age = match (&self.kind, reset) {
            (Kind::Window(window), Some(reset)) => window.period.saturating_sub(reset),
            _ => Duration::ZERO,
        };
        self.add(sent.checked_sub(age).unwrap_or(sent), amount);
    }

    /// Takes away from what was used at `time` or later, or with `None` from the oldest.
    pub(super) fn remove(&mut self, time: Option<Instant>, mut amount: f64) {
        let Kind::Window(Window { uses, .. }) = &mut self.kind else {
            self.used = (self.used - amount).max(0.0);
            return;
        };
        let first = uses.partition_point(|(used_at, _)| Some(*used_at) < time);
        while amount > 0.0
            && let Some((_, used)) = uses.get_mut(first)
        {
            let taken = amount.min(*used);
            *used -= taken;
            amount -= taken;
            self.used -= taken;
            if *used <= 0.0 {
                uses.remove(first);
            }
        }
    }

    /// Learns how the limit refills. `is_window` is set if a 429 has shown that.
    pub(super) fn learn(
        &mut self,
        now: Instant,
        sent: Instant,
        reading: &Reading,
        is_window: bool,
    ) {
        let Some(reset) = reading.reset else {
            if matches!(self.kind, Kind::Unknown) {
                self.become_window(sent, reading.period.unwrap_or(MINUTE), true);
            }
            return;
        };
        if matches!(self.kind, Kind::Unknown | Kind::Window(Window { is_assumed: true, .. })) {
            self.kind = Kind::TokenBucket(TokenBucket::new(sent));
        }
        match &mut self.kind {
            Kind::TokenBucket(bucket) => {
                if is_window || !bucket.fit(reading, reset, now - sent) {
                    self.become_window(sent, reset, false);
                }
            }
            Kind::Window(window) => window.period = window.period.max(reset),
            Kind::Unknown => {}
        }
    }

    /// What was learnt no longer holds, since the limit has changed.
    pub(super) fn unlearn(&mut self) {
        self.kind = Kind::Unknown;
    }

    fn become_window(&mut self, sent: Instant, period: Duration, is_assumed: bool) {
        // We no longer know when each part was used, so all of it counts as late as may be.
        let time = self.last_use.map_or(sent, |last| last.max(sent));
        self.kind = Kind::Window(Window { period, uses: [(time, self.used)].into(), is_assumed });
    }
}

impl TokenBucket {
    fn new(updated: Instant) -> Self {
        Self { per_second: 1.0, updated, slowest: 0.0, fastest: f64::INFINITY, most_used: 0.0 }
    }

    /// Narrows the rate to fit a reading, and says if any rate does.
    fn fit(&mut self, reading: &Reading, reset: Duration, latency: Duration) -> bool {
        // Providers round: times to the second or millisecond, and Anthropic's tokens to a thousand.
        let time_error = if reset.subsec_nanos() == 0 { 1.0 } else { 0.002 };
        let is_rounded = reading.limit >= 10_000.0 && reading.remaining % 1000.0 == 0.0;
        let count_error = if is_rounded { 1000.0 } else { 1.0 };
        let (used, reset) = (reading.limit - reading.remaining, reset.as_secs_f64());

        let slowest = (used - count_error) / (reset + time_error + latency.as_secs_f64());
        let fastest = (used + count_error / 2.0) / (reset - time_error).max(0.0);
        self.slowest = self.slowest.max(slowest);
        self.fastest = self.fastest.min(fastest);

        let usual = reading.limit / reading.period.unwrap_or(MINUTE).as_secs_f64();
        if (self.slowest..=self.fastest).contains(&usual) {
            self.per_second = usual;
        } else if used >= self.most_used {
            self.most_used = used;
            self.per_second = used.max(count_error / 2.0) / reset;
        }
        self.slowest <= self.fastest * 1.1
    }
}

impl Window {
    fn expiry(&self, used_at: Instant) -> Instant {
        used_at + self.period + self.period / 200 + MARGIN
    }
}
