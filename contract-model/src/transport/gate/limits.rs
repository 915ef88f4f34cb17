//! The limits that a user sets.

use std::time::Duration;

use tokio::time::Instant;

use super::spacing::Spacing;
use crate::forecast::Estimate;
use crate::transport::LONGEST_WAIT;

/// Low enough for a process that may open 256 files, as on macOS.
const DEFAULT_CONCURRENCY: usize = 200;

#[derive(Default, PartialEq)]
pub(crate) struct Limits {
    concurrency: Option<usize>,
    pub(super) provider_concurrency: Option<usize>,
    requests: Allowance,
    tokens: Allowance,
}

/// So many units a minute, spent evenly, since providers also enforce their limits by the second.
#[derive(Default, PartialEq)]
struct Allowance {
    per_unit: Option<Duration>,
    spacing: Spacing,
}

impl Limits {
    pub(crate) fn set_concurrency(&mut self, requests: usize) {
        self.concurrency = Some(requests);
    }

    pub(crate) fn set_requests_per_minute(&mut self, requests: u32) {
        self.requests.allow(requests);
    }

    pub(crate) fn set_tokens_per_minute(&mut self, tokens: u32) {
        self.tokens.allow(tokens);
    }

    pub(super) fn concurrency(&self) -> usize {
        let ours = self.concurrency.unwrap_or(DEFAULT_CONCURRENCY);
        ours.min(self.provider_concurrency.unwrap_or(usize::MAX)).max(1)
    }

    pub(super) fn opens_at(&self) -> Option<Instant> {
        self.requests.spacing.0.max(self.tokens.spacing.0)
    }

    /// Charges what is sent and the most that the reply may take, as providers do, and gives that.
    pub(super) fn charge(&mut self, now: Instant, estimate: Estimate) -> u64 {
        self.requests.spend(now, 1);
        self.tokens.spend(now, estimate.input.saturating_add(estimate.max_output.unwrap_or(0)))
    }

    /// Replaces the tokens that were charged with the true count.
    pub(super) fn correct(&mut self, charged: u64, counted: u64) {
        let Allowance { per_unit: Some(per_unit), spacing: Spacing(Some(due)) } = &mut self.tokens
        else {
            return;
        };
        let corrected =
            (*due + time_for(*per_unit, counted)).checked_sub(time_for(*per_unit, charged));
        *due = corrected.unwrap_or(*due);
    }
}

impl Allowance {
    fn allow(&mut self, per_minute: u32) {
        self.per_unit = Some(Duration::from_secs(60) / per_minute.max(1));
    }

    fn spend(&mut self, now: Instant, units: u64) -> u64 {
        let Some(per_unit) = self.per_unit else { return 0 };
        self.spacing.advance(now, time_for(per_unit, units));
        units
    }
}

fn time_for(per_unit: Duration, units: u64) -> Duration {
    (per_unit * u32::try_from(units).unwrap_or(u32::MAX)).min(LONGEST_WAIT)
}
