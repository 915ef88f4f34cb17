//! A provider's rate limit, on tokio's clock.
#![allow(clippy::missing_panics_doc, reason = "a fixture's panic fails its test")]

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

/// How a provider counts requests.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    /// At most the limit in any stretch of this length.
    Sliding,
    /// The count starts again after each stretch.
    Fixed,
    /// A bucket that holds the limit, and refills evenly over the stretch.
    Bucket,
}

/// Admits `limit` requests for each `period`.
pub struct Limiter {
    window: Window,
    limit: u32,
    period: Duration,
    start: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When each request that still counts stops counting.
    expiries: VecDeque<Duration>,
    refusals: Vec<Duration>,
}

impl Limiter {
    pub fn new(window: Window, limit: u32, period: Duration) -> Self {
        Self { window, limit, period, start: Instant::now(), state: Mutex::default() }
    }

    /// Counts a request, or refuses it with the wait until one could be admitted.
    pub fn admit(&self) -> Result<(), Duration> {
        let State { expiries, refusals } = &mut *self.state.lock().unwrap();
        let now = self.start.elapsed();
        expiries.drain(..expiries.partition_point(|expiry| *expiry <= now));
        if expiries.len() >= self.limit as usize {
            refusals.push(now);
            return Err(expiries[0].saturating_sub(now));
        }
        expiries.push_back(match self.window {
            Window::Sliding => now + self.period,
            Window::Fixed => self.period.mul_f64(now.div_duration_f64(self.period).floor() + 1.0),
            Window::Bucket => *expiries.back().unwrap_or(&now) + self.period / self.limit,
        });
        Ok(())
    }

    /// How many requests were refused from `time` on.
    pub fn refusals_from(&self, time: Duration) -> usize {
        self.state.lock().unwrap().refusals.iter().filter(|at| **at >= time).count()
    }
}
