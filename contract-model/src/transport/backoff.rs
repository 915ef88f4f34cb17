use std::time::Duration;

/// How far jitter moves a pause, either way, as a share of it.
const JITTER: f64 = 0.25;

/// Exponential back-off: pause n, from 0, is `delay * factor^n`, up to `max_delay`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "retry")]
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
        self.scaled(n, 1.0)
    }

    /// Pause `n`, give or take a quarter, so that calls that failed together do not return together.
    pub fn pause_with_jitter(&self, n: u32) -> Duration {
        self.scaled(n, jitter())
    }

    /// The most that the first `count` pauses can take, with jitter.
    pub(super) fn total(&self, count: u32) -> Duration {
        // The rest are taken to be as long as the last, to keep this quick for any count.
        let summed = count.min(32);
        let rest = self.scaled(count, 1.0 + JITTER).saturating_mul(count - summed);
        (0..summed).map(|n| self.scaled(n, 1.0 + JITTER)).fold(rest, Duration::saturating_add)
    }

    fn scaled(&self, n: u32, scale: f64) -> Duration {
        // Kept finite, since zero times infinity is no number.
        let growth = self.factor.powf(n.into()).min(f64::MAX);
        let pause = Duration::try_from_secs_f64(self.delay.as_secs_f64() * growth * scale);
        pause.unwrap_or(Duration::MAX).min(self.max_delay)
    }
}

/// A short time, give or take a quarter.
pub(super) fn with_jitter(time: Duration) -> Duration {
    time.mul_f64(jitter())
}

fn jitter() -> f64 {
    1.0 + JITTER * (2.0 * fastrand::f64() - 1.0)
}
