use std::time::Duration;

use contract_runtime::model::Backoff;

/// How often a server may ask for a call to be continued. The official SDKs allow as many rounds.
pub(crate) const MAX_CONTINUATIONS: u32 = 10;

/// How long to wait for a server, and how often to try.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub(crate) timeout: Duration,
    pub(crate) retries: u32,
    pub(crate) delay: Duration,
    pub(crate) max_delay: Duration,
}

impl Timing {
    pub(crate) const DEFAULT: Self = Self {
        timeout: Duration::from_secs(30),
        retries: 3,
        delay: Duration::from_millis(250),
        max_delay: Duration::from_secs(5),
    };

    /// This many pauses, each twice the last.
    pub(crate) fn pauses(self, count: u32) -> impl Iterator<Item = Duration> {
        let backoff = Backoff::new(self.delay, 2.0, self.max_delay);
        (0..count).map(move |n| backoff.pause(n))
    }

    /// More than a call can take, if every attempt is slow both to connect and to answer.
    pub(crate) fn longest_call(self) -> Duration {
        let slack = Duration::from_secs(1);
        let attempt = self.timeout.saturating_mul(2).saturating_add(self.max_delay);
        let attempts = self.retries.saturating_add(1).saturating_mul(MAX_CONTINUATIONS + 1);
        attempt.saturating_add(slack).saturating_mul(attempts)
    }
}
