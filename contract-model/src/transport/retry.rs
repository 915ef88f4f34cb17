use std::time::Duration;

use crate::ErrorKind;
use crate::ModelError;

/// Longer waits are cut to this, so that adding one to an instant cannot overflow.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// How many attempts a model gets while a fallback stands ready.
const ATTEMPTS_BEFORE_FALLBACK: u32 = 3;

/// How a [`Model`](crate::Model) sends a failed request again. The model never sees these
/// attempts, and they are not charged to a contract's `tries`.
///
/// The wait after failure n (from 0) is `delay * backoff^n`, give or take a quarter, up to
/// `max_delay`. If the provider asks for longer, it gets that.
///
/// ```
/// # use std::time::Duration;
/// # use contract_model::Retry;
/// let impatient = Retry::default().attempts(3).max_delay(Duration::from_secs(5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Retry {
    attempts: u32,
    delay: Duration,
    backoff: f64,
    max_delay: Duration,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            attempts: 8,
            delay: Duration::from_millis(150),
            backoff: 2.0,
            max_delay: Duration::from_secs(60),
        }
    }
}

impl Retry {
    /// The most times that one request is sent, the first included, so at least 1. The default is 8.
    pub fn attempts(self, attempts: u32) -> Self {
        Self { attempts, ..self }
    }

    /// The first wait. The default is 150 ms.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// What each wait is multiplied by, at least 1. The default is 2.
    pub fn backoff(self, factor: f64) -> Self {
        Self { backoff: factor.max(1.0), ..self }
    }

    /// The longest wait. If the provider asks for more, the call fails at once. The default is 60 s.
    pub fn max_delay(self, max_delay: Duration) -> Self {
        Self { max_delay: max_delay.min(LONGEST_WAIT), ..self }
    }

    pub(super) fn allows(&self, wait: Duration) -> bool {
        wait <= self.max_delay
    }
}

/// The failures of one request on one model.
#[derive(Default)]
pub(super) struct Attempts {
    failures: u32,
    timeouts: u8,
}

impl Attempts {
    /// Counts a failure, and gives the wait that it calls for. `luck` is from 0 to 1.
    pub(super) fn fail(&mut self, retry: &Retry, error: &ModelError, luck: f64) -> Duration {
        let growth = retry.backoff.powf(self.failures.into()).min(1e18);
        self.failures = self.failures.saturating_add(1);
        self.timeouts += u8::from(error.kind() == ErrorKind::Timeout);

        let asked = error.0.retry_after;
        // Most limits are by the minute, so without a hint the default attempts must outlast one.
        let patience = match (error.kind(), asked) {
            (ErrorKind::RateLimited, None) => 4.0,
            _ => 1.0,
        };
        let seconds = retry.delay.as_secs_f64() * growth * patience * (0.75 + luck / 2.0);
        let wait = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        wait.min(retry.max_delay).max(asked.unwrap_or_default())
    }

    pub(super) fn is_first(&self) -> bool {
        self.failures == 1
    }

    /// A request that timed out may have been billed, so it is sent again only once.
    pub(super) fn are_spent(&self, retry: &Retry) -> bool {
        self.failures >= retry.attempts || self.timeouts > 1
    }

    pub(super) fn justify_fallback(&self) -> bool {
        self.failures >= ATTEMPTS_BEFORE_FALLBACK || self.timeouts > 0
    }

    /// Adds to the last error why it is the last.
    pub(super) fn explain(&self, retry: &Retry, error: ModelError) -> ModelError {
        match error.0.retry_after {
            _ if !error.0.transient => error,
            Some(asked) if !retry.allows(asked) => error.noting(format!(
                "the provider asked for a wait of {asked:?}, and `max_delay` is {:?}",
                retry.max_delay
            )),
            _ if self.is_first() => error,
            _ => error.noting(format!("gave up after {} attempts", self.failures)),
        }
    }
}

pub(super) fn past_deadline(error: ModelError, wait: Duration) -> ModelError {
    let wait = match error.0.retry_after {
        Some(asked) if asked == wait => format!("the provider asked for a wait of {asked:?}"),
        _ => format!("the next attempt needs a wait of {wait:.1?}"),
    };
    error.noting(format!("{wait}, which is past the call's timeout"))
}
