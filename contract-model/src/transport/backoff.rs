use std::time::Duration;

/// Exponential back-off: pause n, from 0, is `delay * factor^n`, up to `max_delay`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backoff {
    delay: Duration,
    factor: f64,
    max_delay: Duration,
}

impl Backoff {
    /// A `factor` below 1 counts as 1.
    pub const fn new(delay: Duration, factor: f64, max_delay: Duration) -> Self {
        Self { delay, factor: factor.max(1.0), max_delay }
    }

    /// Pause `n`.
    pub fn pause(&self, n: u32) -> Duration {
        // Kept finite, since zero times infinity is no number.
        let growth = self.factor.powf(n.into()).min(f64::MAX);
        let pause = Duration::try_from_secs_f64(self.delay.as_secs_f64() * growth);
        pause.unwrap_or(Duration::MAX).min(self.max_delay)
    }
}
