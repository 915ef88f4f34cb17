//! What a response's headers say of the provider's rate limits.

use std::time::{Duration, SystemTime};

use super::LONGEST_WAIT;
use crate::ModelError;

/// The provider's rate limits, as one response gave them.
///
/// A [`Provider`](crate::Provider) of your own can put them in
/// [`Reply::rate_limits`](crate::Reply::rate_limits), and its model then keeps to them.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "rate limiter", alias = "x-ratelimit")]
pub struct RateLimits(pub(super) Vec<Reading>);

/// What a limit counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Requests,
    Tokens,
    ProjectTokens,
    InputTokens,
    OutputTokens,
}

/// The state of one limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reading {
    pub(super) unit: Unit,
    pub(super) limit: f64,
    pub(super) remaining: f64,
    /// The time until the allowance is whole again, which is not the wait that a request needs.
    pub(super) reset: Option<Duration>,
    /// The time that `limit` is for.
    pub(super) period: Option<Duration>,
}

impl Unit {
    pub(super) const ALL: [Self; 5] =
        [Self::Requests, Self::Tokens, Self::ProjectTokens, Self::InputTokens, Self::OutputTokens];

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "requests" | "req-minute" | "requests-minute" => Self::Requests,
            "tokens" | "tokens-minute" => Self::Tokens,
            "project-tokens" => Self::ProjectTokens,
            "input-tokens" => Self::InputTokens,
            "output-tokens" => Self::OutputTokens,
            _ => return None,
        })
    }
}

/// The values of one limit's headers.
#[derive(Clone, Copy, Default)]
struct Fields<'a> {
    limit: &'a str,
    remaining: &'a str,
    reset: &'a str,
    period: &'a str,
}

impl RateLimits {
    /// Reads a response's headers, whose names are in lower case. It knows `x-ratelimit-*` in its
    /// usual forms, and `anthropic-ratelimit-*`, for which it also needs `date`.
    pub fn from_headers<'a>(headers: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut all = [Fields::default(); Unit::ALL.len()];
        let mut date = None;
        for (name, value) in headers {
            let value = value.trim();
            if name == "date" {
                date = Some(value);
            } else if let Some((field, unit)) = split_name(name) {
                let fields = &mut all[unit as usize];
                match field {
                    "limit" => fields.limit = value,
                    "remaining" => fields.remaining = value,
                    "reset" => fields.reset = value,
                    "renewalperiod" => fields.period = value,
                    _ => {}
                }
            }
        }
        Self(Unit::ALL.into_iter().filter_map(|unit| all[unit as usize].read(unit, date)).collect())
    }
}

impl ModelError {
    /// Sets what the response said of the provider's rate limits.
    #[must_use]
    pub fn with_rate_limits(mut self, limits: RateLimits) -> Self {
        self.0.rate_limits = limits;
        self
    }
}

/// `x-ratelimit-reset-tokens` and `anthropic-ratelimit-tokens-reset` both give `reset` of tokens.
fn split_name(name: &str) -> Option<(&str, Unit)> {
    if let Some(rest) = name.strip_prefix("x-ratelimit-") {
        let (field, unit) = rest.split_once('-')?;
        return Some((field, Unit::named(unit)?));
    }
    let (unit, field) = name.strip_prefix("anthropic-ratelimit-")?.rsplit_once('-')?;
    Some((field, Unit::named(unit)?))
}

impl Fields<'_> {
    /// Azure sends -1 or 0 for a limit that it does not know, and 0 for such a time.
    fn read(&self, unit: Unit, date: Option<&str>) -> Option<Reading> {
        let limit = count(self.limit).filter(|limit| *limit >= 1.0)?;
        let remaining = count(self.remaining)?.min(limit);
        let is_known = |time: &Duration| !time.is_zero() && *time <= LONGEST_WAIT;
        let reset = duration(self.reset).or_else(|| time_until(self.reset, date));
        let period = duration(self.period).filter(is_known);
        Some(Reading { unit, limit, remaining, reset: reset.filter(is_known), period })
    }
}

fn count(text: &str) -> Option<f64> {
    text.parse().ok().filter(|count| (0.0..1e18).contains(count))
}

/// Seconds, or a duration as Go writes it: `12ms`, `6m0s`, `2h59m3.5s`.
fn duration(text: &str) -> Option<Duration> {
    let mut seconds = 0.0;
    let mut rest = text;
    loop {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(char::is_numeric).unwrap_or(after.len()));
        let scale = match unit {
            "d" => 86_400.0,
            "h" => 3600.0,
            "m" => 60.0,
            "s" | "" => 1.0,
            "ms" => 1e-3,
            "us" | "µs" => 1e-6,
            _ => return None,
        };
        seconds += count(number)? * scale;
        rest = after;
        if rest.is_empty() {
            return Duration::try_from_secs_f64(seconds).ok();
        }
    }
}

/// The time from the response's `date` to an RFC 3339 time, so that our own clock may be wrong.
fn time_until(text: &str, date: Option<&str>) -> Option<Duration> {
    let end = unix_seconds(text)?;
    let now = date.and_then(http_date).unwrap_or_else(SystemTime::now);
    let now = now.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64();
    // In whole seconds, which tells the reader how exact it is.
    Duration::try_from_secs_f64((end - now).ceil()).ok()
}

#[cfg(feature = "http")]
fn http_date(text: &str) -> Option<SystemTime> {
    httpdate::parse_http_date(text).ok()
}

#[cfg(not(feature = "http"))]
fn http_date(_: &str) -> Option<SystemTime> {
    None
}

/// Reads a time in UTC, such as `2026-04-05T14:28:45Z`.
fn unix_seconds(text: &str) -> Option<f64> {
    let text = text.strip_suffix('Z').or_else(|| text.strip_suffix("+00:00"))?;
    let mut numbers = text.split(['-', 'T', ':']).map(count);
    let mut next = || numbers.next()?;
    let (year, month, day) = (next()?, next()?, next()?);
    // Years are counted from March, so that a leap day comes last.
    let (year, month) = if month < 3.0 { (year - 1.0, month + 9.0) } else { (year, month - 3.0) };
    let leap_days = (year / 4.0).floor() - (year / 100.0).floor() + (year / 400.0).floor();
    let days = year * 365.0 + leap_days + ((153.0 * month + 2.0) / 5.0).floor() + day - 719_469.0;
    Some(days * 86_400.0 + next()? * 3600.0 + next()? * 60.0 + next()?)
}
