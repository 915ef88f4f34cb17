//! Many calls on default settings, over sockets, against a mock in this process.
//!
//! `cargo run --release -- [limits | faults | burst | tenants | peers]` runs that part, or else all.
//! It exits with an error if a call fails or a bound is missed.

mod peers;

use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::{Duration, Instant};

use contract_runtime::{Model, contract};
use contract_tests::limiter::{Limiter, Window};
use contract_tests::server::{Received, Response, Server};
use futures_util::{StreamExt, stream};

const MODEL: &str = "openai/load";
const SECOND: Duration = Duration::from_secs(1);
/// How far memory may grow once the first tenth of the calls is done, and still count as flat.
const FLAT_MIB: f64 = 3.0;

/// Repeat the number.
#[contract(model = &model, skip(model))]
async fn repeat(model: Model, number: usize) -> contract_runtime::Result<String> {
    ask!("{number}").await
}

/// Whether the call got its own answer.
async fn call(model: Model, number: usize) -> bool {
    repeat(model, number).await.is_ok_and(|answer| answer == number.to_string())
}

fn echo(request: &Received) -> Response {
    Response::chat(request.json()["messages"][1]["content"].as_str().unwrap())
}

fn throttled(wait: Duration) -> Response {
    Response::error(429, "slow down").header("retry-after", wait.as_secs_f64().ceil())
}

fn model_on(server: &Server) -> Model {
    server.builder(MODEL).build().unwrap()
}

/// Starts every call at once, and gives how many succeeded and the time that they took.
async fn all_at_once(model: &Model, calls: usize) -> (usize, Duration) {
    let start = Instant::now();
    let tasks: tokio::task::JoinSet<_> = (0..calls).map(|n| call(model.clone(), n)).collect();
    (tasks.join_all().await.into_iter().filter(|ok| *ok).count(), start.elapsed())
}

/// Makes the calls 200 at a time, and says if all succeeded with flat memory.
async fn in_turn(calls: usize, model: impl Fn(usize) -> Model) -> bool {
    let (start, mut done, mut succeeded, mut memory) = (Instant::now(), 0, 0, Vec::new());
    let mut results =
        stream::iter(0..calls).map(|n| tokio::spawn(call(model(n), n))).buffer_unordered(200);
    while let Some(result) = results.next().await {
        (done, succeeded) = (done + 1, succeeded + usize::from(result.unwrap()));
        memory.extend((done % (calls / 10) == 0).then(|| mebibytes("VmRSS")));
    }
    println!("  {succeeded} of {calls} in {:.1?}", start.elapsed());
    println!("  MiB resident after each tenth: {memory:.1?}");
    succeeded == calls && memory.iter().all(|later| later - memory[0] < FLAT_MIB)
}

/// A figure from Linux's account of this process. Elsewhere it is 0.
fn mebibytes(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find(|line| line.starts_with(field));
    line.and_then(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok()).unwrap_or(0.0)
        / 1024.0
}

async fn faults() -> bool {
    println!("10% of requests fail: 429 with Retry-After: 1, 5xx, resets and cut bodies");
    let server = Server::with(|request| match fastrand::u8(0..40) {
        0 => throttled(SECOND),
        1 => Response::error(fastrand::choice([500, 502, 503, 529]).unwrap(), "busy"),
        2 => Response::reset(),
        3 => echo(request).cut(),
        _ => echo(request),
    });
    let server = server.forgetful();
    let model = model_on(&server);
    let is_flat = in_turn(10_000, |_| model.clone()).await;
    let (succeeded, time) = all_at_once(&model, 10_000).await;
    println!("  all at once: {succeeded} of 10000 in {time:.1?}");
    is_flat && succeeded == 10_000
}

async fn burst() -> bool {
    println!("10,000 calls at once, each answered after 50 ms");
    let server = Server::with(|request| echo(request).after(SECOND / 20)).forgetful();
    let (succeeded, time) = all_at_once(&model_on(&server), 10_000).await;
    let (open, peak) = (server.most_connections(), mebibytes("VmHWM"));
    println!("  {succeeded} in {time:.1?}, over at most {open} connections, in {peak:.0} MiB");
    succeeded == 10_000
}

async fn tenants() -> bool {
    println!("A model with a new key for each call");
    let server = Server::with(echo).forgetful();
    in_turn(100_000, |n| server.builder(MODEL).api_key(format!("key-{n}")).build().unwrap()).await
}

async fn limits() -> bool {
    println!("| Calls | Limit | Window | `Retry-After` | Succeeded | Time | 429s | After 1 s |");
    println!("|---|---|---|---|---|---|---|---|");
    let always: (_, fn(_) -> _) = ("1", |_| throttled(SECOND));
    let needed: (_, fn(_) -> _) = ("as needed", throttled);
    let never: (_, fn(_) -> _) = ("none", |_| Response::error(429, "slow down"));
    let mut holds = true;
    for (row, (calls, limit, seconds, window, (hint, refusal))) in [
        (300, 50, 1, Window::Sliding, always),
        (300, 50, 1, Window::Fixed, always),
        (300, 50, 1, Window::Bucket, always),
        (300, 50, 1, Window::Sliding, never),
        (100, 10, 1, Window::Sliding, always),
        (2000, 200, 1, Window::Sliding, always),
        (400, 100, 5, Window::Sliding, needed),
        (400, 100, 5, Window::Fixed, always),
    ]
    .into_iter()
    .enumerate()
    {
        let limiter = Arc::new(Limiter::new(window, limit, SECOND * seconds));
        let gatekeeper = limiter.clone();
        let server = Server::with(move |it| gatekeeper.admit().map_or_else(refusal, |()| echo(it)));
        let (succeeded, time) = all_at_once(&model_on(&server), calls).await;
        let (all, late) = (limiter.refusals_from(Duration::ZERO), limiter.refusals_from(SECOND));
        println!(
            "| {calls} | {limit} in {seconds} s | {window:?} | {hint} | {succeeded} | {:.1} s | {all} | {late} |",
            time.as_secs_f64()
        );
        holds &= succeeded == calls && (row > 0 || time < 8 * SECOND && all <= 320 && late <= 70);
    }
    holds
}

/// Runs a part in a process of its own, where no memory that another has freed can hide growth.
fn alone(part: &str) -> bool {
    Command::new(std::env::current_exe().unwrap()).arg(part).status().unwrap().success()
}

#[tokio::main]
async fn main() -> ExitCode {
    let holds = match std::env::args().nth(1).as_deref() {
        Some("limits") => limits().await,
        Some("faults") => faults().await,
        Some("burst") => burst().await,
        Some("tenants") => tenants().await,
        Some("peers") => peers::compare().await,
        Some(other) => panic!("there is no part `{other}`"),
        None => !["limits", "faults", "burst", "tenants", "peers"].map(alone).contains(&false),
    };
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
