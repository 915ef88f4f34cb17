//! Whole jobs against a provider's limits, on default settings and paused time.
//!
//! Run with `--nocapture` to see each job's figures.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_model::{
    BoxFuture, Deltas, ErrorKind, Model, ModelError, Provider, RateLimits, Reply, Request, Usage,
};
use contract_tests::limiter::Window::{self, Bucket, Fixed, Sliding};
use contract_tests::scenario::Counts::{HiddenRequests, Input, Output, Requests, Tokens};
use contract_tests::scenario::{Gatekeeper, Headers, Hint, Limit, Scenario};
use futures_util::{StreamExt, future::join_all, stream};
use tokio::time::{Instant, sleep};

use crate::{fault, millis, request, seconds};

const WINDOWS: [Window; 3] = [Bucket, Fixed, Sliding];

/// One process's client, across a network whose delays vary.
struct Remote {
    scenario: Scenario,
    gatekeeper: Arc<Mutex<Gatekeeper>>,
}

impl Provider for Remote {
    fn name(&self) -> &'static str {
        "remote"
    }

    fn reports_rate_limits(&self) -> bool {
        true
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        _: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let n = request.turns[0].text().split(' ').next().unwrap().parse().unwrap();
            let latency = self.scenario.latency.mul_f64(0.8 + 0.4 * fastrand::f64());
            sleep(millis(fastrand::u64(4..8))).await;
            let verdict = self.gatekeeper.lock().unwrap().judge(n, latency);
            sleep(millis(fastrand::u64(4..8))).await;
            let headers = verdict.headers.iter().map(|(name, value)| (&**name, &**value));
            let limits = RateLimits::from_headers(headers);
            let error = match verdict.status {
                429 => fault(ErrorKind::RateLimited).with_rate_limits(limits),
                503 => fault(ErrorKind::Transport),
                _ => {
                    sleep(latency).await;
                    let (input, output) = (self.scenario.size)(n);
                    let mut reply = Reply::from(n.to_string());
                    (reply.usage, reply.rate_limits) =
                        (Usage::new(input.into(), output.into()), limits);
                    return Ok(reply);
                }
            };
            Err(match verdict.retry_after {
                Some(wait) => error.with_retry_after(seconds(wait)),
                None => error,
            })
        })
    }
}

#[derive(Debug)]
struct Figures {
    lost: usize,
    /// The time taken, over the least that the limits allow.
    slowdown: f64,
    /// The share of requests that drew a 429.
    refused: f64,
    requests: u32,
}

async fn run(scenario: &Scenario, seed: u64) -> Figures {
    run_against(scenario, Gatekeeper::new(scenario, seed), seed).await
}

async fn run_against(scenario: &Scenario, gatekeeper: Gatekeeper, seed: u64) -> Figures {
    fastrand::seed(seed);
    let gatekeeper = Arc::new(Mutex::new(gatekeeper));
    let start = Instant::now();
    let process = async |first: usize| {
        let model =
            Model::new(Remote { scenario: scenario.clone(), gatekeeper: gatekeeper.clone() });
        let call = async |n| {
            let request = request(&scenario.prompt(n));
            model.complete(&request, None).await.is_ok_and(|reply| reply.text() == n.to_string())
        };
        let numbers = stream::iter((first..scenario.calls).step_by(scenario.processes));
        numbers.map(call).buffer_unordered(scenario.at_a_time).collect::<Vec<_>>().await
    };
    let results = join_all((0..scenario.processes).map(process)).await.concat();
    let Gatekeeper { requests, refusals, .. } = *gatekeeper.lock().unwrap();
    Figures {
        lost: results.iter().filter(|is_ok| !**is_ok).count(),
        slowdown: start.elapsed().div_duration_f64(scenario.least_time()),
        refused: f64::from(refusals) / f64::from(requests),
        requests,
    }
}

/// Checks that no job loses a call, takes longer than `slowdown` allows, or draws more 429s than
/// its headers excuse.
async fn check(slowdown: f64, scenarios: impl IntoIterator<Item = Scenario>) {
    let mut missed = 0;
    for (scenario, seed) in scenarios.into_iter().zip(1..) {
        let figures = run(&scenario, seed).await;
        let is_hidden = scenario.limits.iter().any(|limit| matches!(limit.0, HiddenRequests));
        let most_refused = match scenario.headers {
            Headers::None | Headers::Unknown => 1.0,
            _ if is_hidden || scenario.limits.is_empty() => 1.0,
            _ if scenario.processes > 1 => 0.1,
            _ => 0.02,
        };
        let holds =
            figures.lost == 0 && figures.slowdown <= slowdown && figures.refused < most_refused;
        missed += usize::from(!holds);
        let Scenario { name, limits, headers, hint, latency, .. } = &scenario;
        let mark = if holds { "held" } else { "MISSED" };
        println!("{mark} {name} {limits:?} {latency:?} {headers:?} {hint:?}: {figures:.3?}");
    }
    assert_eq!(missed, 0);
}

/// The job with and without headers, and with and without `Retry-After`.
#[expect(clippy::needless_pass_by_value, reason = "it is given to `flat_map`")]
fn variants(scenario: Scenario) -> Vec<Scenario> {
    let with = |headers, hint| Scenario { headers, hint, ..scenario.clone() };
    let mut all = vec![with(Headers::None, scenario.hint), with(Headers::None, Hint::None)];
    if !scenario.limits.is_empty() {
        all.extend([with(Headers::OpenAi, scenario.hint), with(Headers::Azure, Hint::None)]);
    }
    all
}

#[tokio::test(start_paused = true)]
async fn the_common_limits() {
    check(1.25, Scenario::common().into_iter().flat_map(variants)).await;
}

#[tokio::test(start_paused = true)]
async fn limits_on_requests() {
    let limits = [(3, 60, 60), (20, 60, 160), (500, 60, 2000), (40, 10, 400), (25, 2, 500)];
    let jobs = limits.into_iter().flat_map(|(limit, period, calls)| {
        WINDOWS.map(|window| Scenario {
            latency: millis(period * 50),
            ..Scenario::new("requests", calls, &[Limit(Requests, window, limit, period)])
        })
    });
    check(1.25, jobs.flat_map(variants)).await;
}

#[tokio::test(start_paused = true)]
async fn limits_on_tokens() {
    let jobs = WINDOWS.into_iter().flat_map(|window| {
        let apart = [Limit(Input, window, 40_000, 60), Limit(Output, window, 8000, 60)];
        [
            Scenario {
                at_a_time: 16,
                size: |n| (200 + u32::try_from(n * 7919 % 3000).unwrap(), 150),
                ..Scenario::new("sizes vary", 300, &[Limit(Tokens, window, 60_000, 60)])
            },
            Scenario { size: |_| (1000, 20), ..Scenario::new("input binds", 300, &apart) },
            Scenario { size: |_| (50, 400), ..Scenario::new("output binds", 200, &apart) },
        ]
    });
    check(1.25, jobs.flat_map(variants)).await;
}

#[tokio::test(start_paused = true)]
async fn limits_on_concurrency() {
    let jobs = [(1, 2), (5, 30), (40, 10)].map(|(most_in_flight, latency)| Scenario {
        most_in_flight,
        latency: seconds(latency),
        ..Scenario::new("concurrency", most_in_flight * 40, &[])
    });
    check(1.25, jobs.into_iter().flat_map(variants)).await;
}

#[tokio::test(start_paused = true)]
async fn processes_share_a_limit() {
    let shares = [(2, 60, 200), (8, 60, 200)];
    let jobs = shares.into_iter().flat_map(|(processes, limit, latency)| {
        WINDOWS.map(|window| Scenario {
            processes,
            latency: millis(latency),
            ..Scenario::new("shared", limit as usize * 10, &[Limit(Requests, window, limit, 60)])
        })
    });
    check(1.25, jobs.flat_map(variants)).await;
}

#[tokio::test(start_paused = true)]
async fn processes_that_hear_of_each_other_late_share_a_limit() {
    let cases = WINDOWS.into_iter().flat_map(|window| [(window, 1), (window, 5)]);
    let jobs = cases.map(|(window, latency)| Scenario {
        processes: 8,
        latency: seconds(latency),
        headers: Headers::OpenAi,
        ..Scenario::new("slow replies", 600, &[Limit(Requests, window, 60, 60)])
    });
    check(1.25, jobs).await;
}

#[tokio::test(start_paused = true)]
async fn processes_finish_a_short_job_together() {
    let job = Scenario::new("short", 176, &[Limit(Requests, Bucket, 60, 60)]);
    check(1.25, variants(Scenario { processes: 8, ..job })).await;
}

#[tokio::test(start_paused = true)]
async fn what_an_earlier_job_has_used_does_not_slow_the_next_for_long() {
    for window in WINDOWS {
        let job = Scenario::new("second job", 180, &[Limit(Requests, window, 60, 60)]);
        let job = Scenario { headers: Headers::OpenAi, ..job };
        for used in [30, 57, 60] {
            let mut gatekeeper = Gatekeeper::new(&job, 1);
            for n in 0..used {
                gatekeeper.judge(n, job.latency);
            }
            let start = Instant::now();
            let figures = run_against(&job, gatekeeper, 1).await;
            let least = Scenario { calls: job.calls + used, ..job.clone() }.least_time();
            let holds = figures.lost == 0 && figures.refused < 0.02;
            assert!(holds && start.elapsed() < least.mul_f64(1.25), "{window:?}, {used} used");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_provider_s_own_ways() {
    let daily = Limit(Requests, Bucket, 1000, 86_400);
    let groq = [daily, Limit(Tokens, Bucket, 6000, 60), Limit(HiddenRequests, Sliding, 30, 60)];
    let minute = [Limit(Requests, Sliding, 50, 60), Limit(Tokens, Sliding, 50_000, 60)];
    let jobs = [
        Scenario { headers: Headers::OpenAi, ..Scenario::new("Groq", 300, &groq) },
        Scenario { headers: Headers::OpenAi, ..Scenario::new("a day's end", 1020, &[daily]) },
        Scenario { headers: Headers::Unknown, ..Scenario::new("Azure's -1", 300, &minute) },
        Scenario { headers: Headers::Mistral, ..Scenario::new("no reset", 300, &minute) },
    ];
    check(1.25, jobs).await;
}

#[tokio::test(start_paused = true)]
async fn an_outage_gets_a_few_probes() {
    for until in [15, 40, 110] {
        let scenario = Scenario { outage: (5, until), ..Scenario::new("outage", 3000, &[]) };
        let figures = run(&scenario, until).await;
        assert!(figures.lost == 0 && figures.slowdown < 1.25, "{figures:?}");
        assert!(figures.requests < 3000 + 200 + 40, "{figures:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn shedding_delays_only_the_calls_that_are_refused() {
    for seed in 0..6 {
        // Sixteen workers, each of which waits out a refusal for every fourth call of its own.
        let mut scenario = Scenario::new("shedding", 800, &[]);
        (scenario.shed, scenario.hint, scenario.at_a_time) = (0.2, Hint::Always(10), 16);
        let start = Instant::now();
        let figures = run(&scenario, seed).await;
        let waits = seconds(10) * (figures.requests - 800) / 16;
        let least: Duration = seconds(50) + waits;
        assert!(
            figures.lost == 0 && start.elapsed() < least.mul_f64(1.25) + seconds(20),
            "{figures:?}"
        );
    }
}
