use std::time::Duration;

/// How long to wait for a server, and how often to try.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    pub(crate) timeout: Duration,
    pub(crate) retries: u32,
    pub(crate) delay: Duration,
    pub(crate) max_delay: Duration,
}

impl Policy {
    pub(crate) const DEFAULT: Self = Self {
        timeout: Duration::from_secs(30),
        retries: 3,
        delay: Duration::from_millis(250),
        max_delay: Duration::from_secs(5),
    };

    /// The pause before each retry.
    pub(crate) fn pauses(self) -> impl Iterator<Item = Duration> {
        let doubling =
            std::iter::successors(Some(self.delay), |pause| Some(pause.saturating_mul(2)));
        doubling.map(move |pause| pause.min(self.max_delay)).take(self.retries as usize)
    }

    /// More than a call can take, if every attempt is slow both to connect and to answer.
    pub(crate) fn longest_call(self) -> Duration {
        let attempt = self.timeout.saturating_mul(2).saturating_add(self.max_delay);
        let slack = Duration::from_secs(1);
        attempt.saturating_add(slack).saturating_mul(self.retries.saturating_add(1))
    }
}
