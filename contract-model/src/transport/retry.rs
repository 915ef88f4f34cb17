use std::time::Duration;

use super::{Backoff, LONGEST_WAIT};

const ATTEMPTS: u32 = 8;
const DELAY: Duration = Duration::from_millis(150);
const FACTOR: f64 = 2.0;
const MAX_BACKOFF: Duration = Duration::from_secs(60);
const MAX_ASKED: Duration = Duration::from_secs(300);

/// How a [`Model`](crate::Model) sends a failed request again. The model never sees these
/// attempts, and they are not charged to a contract's `tries`.
///
/// The wait after failure n (from 0) is `delay * backoff^n`, give or take a quarter, up to
/// `max_delay`. If the provider asks for longer, it gets that.
///
/// By default, waiting is not failing: 429s cost no attempt for eight minutes, and nor does an
/// outage for two, if the model has answered before. If you set `attempts`, `delay` or `backoff`,
/// every failure counts, except a 429 while the provider is admitting other requests, and
/// calls wait in a queue for 75 s at most while it admits none.
///
/// ```
/// # use std::time::Duration;
/// # use contract_model::Retry;
/// let impatient = Retry::default().attempts(3).max_delay(Duration::from_secs(5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[doc(alias = "retries", alias = "max_retries")]
pub struct Retry {
    attempts: Option<u32>,
    delay: Option<Duration>,
    backoff: Option<f64>,
    max_delay: Option<Duration>,
}

impl Retry {
    /// The most attempts at one request, the first included. With 1, nothing is ever sent again.
    /// The default is 8.
    pub fn attempts(self, attempts: u32) -> Self {
        Self { attempts: Some(attempts.max(1)), ..self }
    }

    /// The first wait. The default is 150 ms.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay: Some(delay), ..self }
    }

    /// What each wait is multiplied by, at least 1. The default is 2.
    pub fn backoff(self, factor: f64) -> Self {
        Self { backoff: Some(factor.max(1.0)), ..self }
    }

    /// The longest wait. If the provider asks for more, the call fails at once. By default the
    /// back-off stops growing at 60 s, and a provider may ask for 5 minutes.
    pub fn max_delay(self, max_delay: Duration) -> Self {
        Self { max_delay: Some(max_delay.min(LONGEST_WAIT)), ..self }
    }

    pub(super) fn most_attempts(&self) -> u32 {
        self.attempts.unwrap_or(ATTEMPTS)
    }

    pub(super) fn longest_wait(&self) -> Duration {
        self.max_delay.unwrap_or(MAX_ASKED)
    }

    pub(super) fn schedule(&self) -> Backoff {
        let max_delay = self.max_delay.unwrap_or(MAX_BACKOFF);
        Backoff::new(self.delay.unwrap_or(DELAY), self.backoff.unwrap_or(FACTOR), max_delay)
    }

    /// Whether the user has said how long to keep trying.
    pub(super) fn is_custom(&self) -> bool {
        self.attempts.is_some() || self.delay.is_some() || self.backoff.is_some()
    }

    /// The longest that all the waits between attempts can take.
    pub(super) fn total_wait(&self) -> Duration {
        self.schedule().total(self.most_attempts() - 1).min(LONGEST_WAIT)
    }
}
