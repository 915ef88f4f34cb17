//! Jobs against a provider's limits, for the tests on paused time and the benchmark over HTTP.
#![allow(clippy::missing_panics_doc, reason = "a fixture's panic fails its test")]

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use crate::limiter::{Limiter, Window};

/// What a [`Limit`] counts.
#[derive(Clone, Copy, Debug)]
pub enum Counts {
    Requests,
    Tokens,
    Input,
    Output,
    /// Requests, by a limit that no header shows.
    HiddenRequests,
}

/// So many in so many seconds.
#[derive(Clone, Copy, Debug)]
pub struct Limit(pub Counts, pub Window, pub u32, pub u64);

/// Which rate-limit headers a provider sends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Headers {
    None,
    /// With `reset` in milliseconds.
    OpenAi,
    /// With `reset` in whole seconds.
    Azure,
    /// Without `reset`.
    Mistral,
    /// -1 for everything, as Azure sometimes sends.
    Unknown,
}

/// What a 429 has for `Retry-After`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    None,
    /// The wait that is needed, in whole seconds.
    True,
    Always(u64),
}

/// A job, and how the provider treats it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: &'static str,
    pub calls: usize,
    /// How many each process has under way.
    pub at_a_time: usize,
    pub processes: usize,
    /// The input and output tokens of call n.
    pub size: fn(usize) -> (u32, u32),
    pub latency: Duration,
    pub limits: Vec<Limit>,
    pub most_in_flight: usize,
    /// From when and until when, in seconds, every request gets a 503.
    pub outage: (u64, u64),
    /// The share of requests that are refused at random.
    pub shed: f64,
    pub headers: Headers,
    pub hint: Hint,
}

/// What a provider does with one request.
pub struct Verdict {
    /// 200, 429 or 503.
    pub status: u16,
    pub retry_after: Option<u64>,
    pub headers: Vec<(String, String)>,
}

/// The provider of a [`Scenario`].
pub struct Gatekeeper {
    scenario: Scenario,
    limiters: Vec<Limiter>,
    start: Instant,
    random: fastrand::Rng,
    /// When each request in flight ends.
    in_flight: VecDeque<Instant>,
    pub requests: u32,
    pub refusals: u32,
}

impl Scenario {
    /// `calls` at once, of 100 tokens each, which are answered after a second.
    pub fn new(name: &'static str, calls: usize, limits: &[Limit]) -> Self {
        Self {
            name,
            calls,
            at_a_time: calls,
            processes: 1,
            size: |_| (80, 20),
            latency: Duration::from_secs(1),
            limits: limits.to_vec(),
            most_in_flight: usize::MAX,
            outage: (0, 0),
            shed: 0.0,
            headers: Headers::None,
            hint: Hint::True,
        }
    }

    /// The limits that a batch job commonly meets.
    pub fn common() -> Vec<Self> {
        use {Counts::Requests, Counts::Tokens, Window::Bucket, Window::Fixed, Window::Sliding};
        vec![
            Self {
                at_a_time: 8,
                size: |_| (1900, 100),
                ..Self::new("30,000 tokens a minute", 60, &[Limit(Tokens, Bucket, 30_000, 60)])
            },
            Self {
                size: |n| if n % 20 == 7 { (49_900, 100) } else { (400, 100) },
                ..Self::new("one in twenty is large", 1000, &[Limit(Tokens, Bucket, 200_000, 60)])
            },
            Self::new("10 requests a minute", 200, &[Limit(Requests, Sliding, 10, 60)]),
            Self {
                processes: 8,
                ..Self::new("8 processes", 800, &[Limit(Requests, Bucket, 60, 60)])
            },
            Self {
                hint: Hint::Always(61),
                ..Self::new("Retry-After: 61", 1000, &[Limit(Requests, Fixed, 100, 60)])
            },
            Self {
                most_in_flight: 5,
                latency: Duration::from_secs(30),
                hint: Hint::Always(1),
                ..Self::new("5 in flight", 2000, &[])
            },
            Self { outage: (12, 72), ..Self::new("503 for 60 s", 5000, &[]) },
            Self { shed: 0.2, hint: Hint::Always(10), ..Self::new("a fifth refused", 4000, &[]) },
        ]
    }

    /// The text of call n: its number, padded to four bytes for each token.
    pub fn prompt(&self, n: usize) -> String {
        format!("{n} {}", "word".repeat((self.size)(n).0 as usize - 4))
    }

    /// The least time that the limits leave for the job, with 200 requests in flight at most. Where
    /// load is shed, that includes the waits of the call that is likely to be refused most often.
    #[allow(clippy::cast_precision_loss, reason = "the counts are small")]
    pub fn least_time(&self) -> Duration {
        let in_flight = (self.at_a_time.min(200) * self.processes).min(self.most_in_flight);
        let mut work = self.latency * u32::try_from(self.calls.div_ceil(in_flight)).unwrap();
        work += Duration::from_secs(self.outage.1 - self.outage.0);
        if let (true, Hint::Always(wait)) = (self.shed > 0.0, self.hint) {
            let most_refusals = (self.calls as f64).log(1.0 / self.shed).ceil();
            work += Duration::from_secs(wait).mul_f64(most_refusals);
        }
        let limited = self.limits.iter().map(|&Limit(counts, window, limit, seconds)| {
            let total: u32 = (0..self.calls).map(|n| counts.of((self.size)(n))).sum();
            let periods = match window {
                Window::Bucket => f64::from(total.saturating_sub(limit)) / f64::from(limit),
                Window::Sliding | Window::Fixed => f64::from(total.div_ceil(limit) - 1),
            };
            Duration::from_secs(seconds).mul_f64(periods) + self.latency
        });
        limited.fold(work, Duration::max)
    }
}

impl Counts {
    fn of(self, (input, output): (u32, u32)) -> u32 {
        match self {
            Self::Requests | Self::HiddenRequests => 1,
            Self::Tokens => input + output,
            Self::Input => input,
            Self::Output => output,
        }
    }

    fn header(self) -> Option<&'static str> {
        match self {
            Self::Requests => Some("requests"),
            Self::Tokens => Some("tokens"),
            Self::Input => Some("input-tokens"),
            Self::Output => Some("output-tokens"),
            Self::HiddenRequests => None,
        }
    }
}

impl Gatekeeper {
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let limiter = |&Limit(_, window, limit, seconds)| {
            Limiter::new(window, limit, Duration::from_secs(seconds))
        };
        Self {
            scenario: scenario.clone(),
            limiters: scenario.limits.iter().map(limiter).collect(),
            start: Instant::now(),
            random: fastrand::Rng::with_seed(seed),
            in_flight: VecDeque::new(),
            requests: 0,
            refusals: 0,
        }
    }

    /// Admits or refuses a request for call n, whose reply takes `latency`.
    pub fn judge(&mut self, n: usize, latency: Duration) -> Verdict {
        let (now, size) = (Instant::now(), (self.scenario.size)(n));
        self.requests += 1;
        let (from, until) = self.scenario.outage;
        if (from..until).contains(&self.start.elapsed().as_secs()) {
            return Verdict { status: 503, retry_after: None, headers: Vec::new() };
        }
        self.in_flight.retain(|end| *end > now);
        let limits = || self.scenario.limits.iter().zip(&self.limiters);
        let waits = limits().map(|(limit, limiter)| limiter.wait_for(limit.0.of(size)));
        let mut wait = waits.max().unwrap_or_default();
        if self.in_flight.len() >= self.scenario.most_in_flight {
            wait = wait.max(*self.in_flight.iter().min().unwrap() - now);
        }
        if wait.is_zero() && self.random.f64() >= self.scenario.shed {
            limits().for_each(|(limit, limiter)| limiter.take(limit.0.of(size)));
            self.in_flight.push_back(now + latency);
            return Verdict { status: 200, retry_after: None, headers: self.headers() };
        }
        self.refusals += 1;
        let retry_after = match self.scenario.hint {
            Hint::None => None,
            Hint::True => Some(whole_seconds(wait)),
            Hint::Always(seconds) => Some(seconds),
        };
        Verdict { status: 429, retry_after, headers: self.headers() }
    }

    fn headers(&self) -> Vec<(String, String)> {
        let mut headers = Vec::new();
        for (Limit(counts, _, limit, _), limiter) in self.scenario.limits.iter().zip(&self.limiters)
        {
            let Some(unit) = counts.header() else { continue };
            let (remaining, reset) = limiter.status();
            let (limit, remaining) = (limit.to_string(), remaining.to_string());
            let values = match self.scenario.headers {
                Headers::None => vec![],
                Headers::OpenAi => vec![limit, remaining, format!("{}ms", reset.as_millis())],
                Headers::Azure => vec![limit, remaining, whole_seconds(reset).to_string()],
                Headers::Mistral => vec![limit, remaining],
                Headers::Unknown => vec!["-1".into(), "-1".into(), "0".into()],
            };
            let names =
                ["limit", "remaining", "reset"].map(|it| format!("x-ratelimit-{it}-{unit}"));
            headers.extend(names.into_iter().zip(values));
        }
        headers
    }
}

fn whole_seconds(time: Duration) -> u64 {
    time.as_secs() + u64::from(time.subsec_nanos() > 0)
}
