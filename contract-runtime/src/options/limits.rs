//! A [`Policy`] checked, with its defaults filled in.

use std::time::Duration;

use super::Policy;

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

impl Limits {
    pub(crate) fn new(policy: &Policy) -> Result<Self, String> {
        let duration = |name, time| seconds(name, time).map(to_duration);
        Ok(Self {
            tries: count("tries", policy.tries.unwrap_or(8))?,
            pauses: Pauses::new(policy)?,
            timeout: policy.timeout.map(|time| duration("timeout", time)).transpose()?,
            token_budget: policy.token_budget.map(|n| count("token_budget", n)).transpose()?,
            tool_rounds: count("tool_rounds", policy.tool_rounds.unwrap_or(16))?,
            tool_timeout: duration("tool_timeout", policy.tool_timeout.unwrap_or(60.0))?,
            tool_result_limit: count(
                "tool_result_limit",
                policy.tool_result_limit.unwrap_or(65_536),
            )?,
        })
    }
}

/// The back-off between remedies.
#[derive(Clone, Copy)]
pub(crate) struct Pauses {
    delay: f64,
    backoff: f64,
    jitter: (f64, f64),
    max_delay: f64,
}

impl Pauses {
    fn new(policy: &Policy) -> Result<Self, String> {
        let delay = seconds("delay", policy.delay.unwrap_or(DELAY))?;
        let stated_max = seconds("max_delay", policy.max_delay.unwrap_or(MAX_DELAY))?;
        if policy.delay.is_some() && delay > stated_max {
            return Err(format!(
                "`delay` ({delay} s) is above `max_delay` ({stated_max} s): raise `max_delay`. These \
                 pauses come between remedies; back-off for 429s is set on the `Model`"
            ));
        }
        let backoff = policy.backoff.unwrap_or(1.25);
        if !(1.0..f64::INFINITY).contains(&backoff) {
            return Err(format!("`backoff` must be 1 or more, not {backoff}"));
        }
        let (low, high) = policy.jitter.unwrap_or_default();
        if seconds("jitter", low)? > seconds("jitter", high)? {
            return Err(format!("`jitter` is `(low, high)`, but {low} is above {high}"));
        }
        // The default cap is made for the default delay, and would flatten a longer one's back-off.
        let max_delay = policy.max_delay.unwrap_or(MAX_DELAY * (delay / DELAY).max(1.0));
        Ok(Self { delay, backoff, jitter: (low, high), max_delay })
    }

    /// The pause before remedy `n`, from 0. `draw` is uniform in `0.0..1.0`.
    pub(crate) fn before(&self, n: usize, draw: f64) -> Duration {
        let growth = self.backoff.powi(n.try_into().unwrap_or(i32::MAX)).min(f64::MAX);
        let (low, high) = self.jitter;
        to_duration((self.delay * growth + low + (high - low) * draw).min(self.max_delay))
    }
}

pub(crate) fn count<N: TryFrom<i64>>(name: &str, count: i64) -> Result<N, String> {
    N::try_from(count).map_err(|_| format!("`{name}` cannot be {count}"))
}

fn seconds(name: &str, time: f64) -> Result<f64, String> {
    if time >= 0.0 { Ok(time) } else { Err(format!("`{name}` must be 0 s or more, not {time}")) }
}

/// Capped at what any clock can add to its present.
fn to_duration(seconds: f64) -> Duration {
    const TEN_YEARS: f64 = 3.2e8;
    Duration::try_from_secs_f64(seconds.min(TEN_YEARS)).unwrap_or_default()
}
