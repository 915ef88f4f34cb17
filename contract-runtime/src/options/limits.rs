//! The bounds of one `ask!`.

use std::time::Duration;

use super::value::JitterRange;
use crate::model::Backoff;

const DELAY: f64 = 0.015;
const MAX_DELAY: f64 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) tries: usize,
    pub(crate) pauses: Pauses,
    pub(crate) timeout: Option<Duration>,
    pub(crate) token_budget: Option<u64>,
    pub(crate) tool_rounds: usize,
    pub(crate) tool_timeout: Duration,
    pub(crate) tool_result_limit: usize,
}

/// The pauses between remedies.
#[derive(Clone, Copy)]
pub(crate) struct Pauses {
    backoff: Backoff,
    jitter: JitterRange,
    max_delay: Duration,
}

impl Pauses {
    pub(super) fn new(
        delay: Option<f64>,
        factor: Option<f64>,
        jitter: JitterRange,
        max_delay: Option<f64>,
    ) -> Result<Self, String> {
        let first = seconds("delay", delay.unwrap_or(DELAY))?;
        let stated_max = seconds("max_delay", max_delay.unwrap_or(MAX_DELAY))?;
        if delay.is_some() && first > stated_max {
            return Err(format!(
                "`delay` ({first} s) is above `max_delay` ({stated_max} s): raise `max_delay`. These \
                 pauses come between remedies; back-off for 429s is set on the `Model`"
            ));
        }
        let factor = factor.unwrap_or(1.25);
        if !(1.0..f64::INFINITY).contains(&factor) {
            return Err(format!("`backoff` must be 1 or more, not {factor}"));
        }
        let JitterRange { low, high } = jitter;
        if seconds("jitter", low)? > seconds("jitter", high)? {
            return Err(format!("`jitter` is `(low, high)`, but {low} is above {high}"));
        }
        // The default cap is made for the default delay, and would flatten a longer one's back-off.
        let max_delay = to_duration(max_delay.unwrap_or(MAX_DELAY * (first / DELAY).max(1.0)));
        Ok(Self { backoff: Backoff::new(to_duration(first), factor, max_delay), jitter, max_delay })
    }

    /// The pause before remedy `n`, from 0. `draw` is uniform in `0.0..1.0`.
    pub(crate) fn before(&self, n: usize, draw: f64) -> Duration {
        let pause = self.backoff.pause(n.try_into().unwrap_or(u32::MAX));
        let JitterRange { low, high } = self.jitter;
        (pause + to_duration(low + (high - low) * draw)).min(self.max_delay)
    }
}

pub(super) fn whole<N: TryFrom<i64>>(name: &str, count: i64) -> Result<N, String> {
    N::try_from(count).map_err(|_| format!("`{name}` cannot be {count}"))
}

pub(super) fn duration(name: &str, time: f64) -> Result<Duration, String> {
    seconds(name, time).map(to_duration)
}

fn seconds(name: &str, time: f64) -> Result<f64, String> {
    if time >= 0.0 { Ok(time) } else { Err(format!("`{name}` must be 0 s or more, not {time}")) }
}

/// Capped at what any clock can add to its present.
fn to_duration(seconds: f64) -> Duration {
    const TEN_YEARS: f64 = 3.2e8;
    Duration::try_from_secs_f64(seconds.min(TEN_YEARS)).unwrap_or_default()
}
