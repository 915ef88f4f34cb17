//! A provider's rate limits, on tokio's clock.
#![allow(clippy::missing_panics_doc, reason = "a fixture's panic fails its test")]

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

/// How a provider counts.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    /// At most the limit in any stretch of this length.
    Sliding,
    /// The count starts again after each stretch.
    Fixed,
    /// A bucket that holds the limit, and refills evenly over the stretch.
    Bucket,
}

/// Admits `limit` requests or tokens for each `period`.
pub struct Limiter {
    window: Window,
    limit: u32,
    period: Duration,
    start: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When each amount that still counts stops counting.
    expiries: VecDeque<(Duration, u32)>,
    refusals: Vec<Duration>,
}

impl Limiter {
    pub fn new(window: Window, limit: u32, period: Duration) -> Self {
        Self { window, limit, period, start: Instant::now(), state: Mutex::default() }
    }

    /// Counts a request, or refuses it with the wait until one could be admitted.
    pub fn admit(&self) -> Result<(), Duration> {
        let wait = self.wait_for(1);
        if !wait.is_zero() {
            self.state.lock().unwrap().refusals.push(self.start.elapsed());
            return Err(wait);
        }
        self.take(1);
        Ok(())
    }

    /// How many requests [`admit`](Self::admit) refused from `time` on.
    pub fn refusals_from(&self, time: Duration) -> usize {
        self.state.lock().unwrap().refusals.iter().filter(|at| **at >= time).count()
    }

    /// The wait until there is room for `amount`.
    pub fn wait_for(&self, amount: u32) -> Duration {
        let (remaining, reset) = self.status();
        if amount <= remaining {
            return Duration::ZERO;
        }
        if let Window::Bucket = self.window {
            let wait = reset.saturating_sub(self.time_for(self.limit.saturating_sub(amount)));
            return wait.max(Duration::from_millis(1));
        }
        let mut room = remaining;
        let expiries = &self.state.lock().unwrap().expiries;
        let enough = expiries.iter().find(|(_, freed)| {
            room += freed;
            room >= amount
        });
        let wait = enough.map_or(self.period, |(at, _)| at.saturating_sub(self.start.elapsed()));
        wait.max(Duration::from_millis(1))
    }

    pub fn take(&self, amount: u32) {
        let expiries = &mut self.state.lock().unwrap().expiries;
        let now = self.start.elapsed();
        let expiry = match self.window {
            Window::Sliding => now + self.period,
            Window::Fixed => self.period.mul_f64(now.div_duration_f64(self.period).floor() + 1.0),
            Window::Bucket => {
                now.max(expiries.back().map_or(now, |it| it.0)) + self.time_for(amount)
            }
        };
        expiries.push_back((expiry, amount));
    }

    /// What is left, and the time until the allowance is whole again.
    pub fn status(&self) -> (u32, Duration) {
        let expiries = &mut self.state.lock().unwrap().expiries;
        let now = self.start.elapsed();
        expiries.drain(..expiries.partition_point(|(expiry, _)| *expiry <= now));
        let reset = expiries.back().map_or(Duration::ZERO, |(last, _)| last.saturating_sub(now));
        let used = match self.window {
            Window::Sliding | Window::Fixed => expiries.iter().map(|(_, amount)| amount).sum(),
            Window::Bucket => {
                let used = (reset * self.limit).as_nanos().div_ceil(self.period.as_nanos());
                u32::try_from(used).unwrap()
            }
        };
        (self.limit.saturating_sub(used), reset)
    }

    fn time_for(&self, amount: u32) -> Duration {
        self.period * amount / self.limit
    }
}
