//! Each provider's rate-limit headers, by the wait that they cause, on paused time.

use contract_model::{ErrorKind, Model, RateLimits, Reply, Usage};
use tokio::time::Instant;

use crate::{ask, contract};

/// A model whose every reply has these headers, which are lines of `name: value`.
fn reporting(headers: &str) -> Model {
    let mut reply = Reply::from("Hi.").with_usage(Usage::new(900, 100));
    reply.rate_limits =
        RateLimits::from_headers(headers.lines().filter_map(|it| it.split_once(": ")));
    Model::from_fn(move |_| std::future::ready(Ok(reply.clone())))
}

fn openai(unit: &str, limit: &str, remaining: &str, reset: &str) -> String {
    let lines = [("limit", limit), ("remaining", remaining), ("reset", reset)];
    lines.map(|(field, value)| format!("x-ratelimit-{field}-{unit}: {value}\n")).concat()
}

fn anthropic(unit: &str, limit: &str, reset: &str) -> String {
    let lines = [("limit", limit), ("remaining", "0"), ("reset", reset)];
    let lines =
        lines.map(|(field, value)| format!("anthropic-ratelimit-{unit}-{field}: {value}\n"));
    lines.concat() + "date: Tue, 29 Feb 2028 23:59:30 GMT"
}

#[tokio::test(start_paused = true)]
async fn the_next_request_waits_for_room_and_no_longer() {
    for (headers, seconds) in [
        (openai("requests", "10", "0", "1m0s"), 6),
        (openai("requests", "10", "2", "48s"), 0),
        (openai("tokens", "30000", "0", "59.99s"), 2),
        (openai("project-tokens", "6000", "500", "55s"), 5),
        (openai("requests", "1000", "0", "23h59m59.5s"), 86),
        (openai("requests", "10", "0", "10") + "x-ratelimit-renewalperiod-requests: 10", 1),
        (openai("req-minute", "10", "0", ""), 60),
        (anthropic("input-tokens", "9000", "2028-03-01T00:00:30Z"), 6),
        (anthropic("output-tokens", "1000", "2028-03-01T00:01:30Z"), 12),
        (openai("tokens", "-1", "-1", "0"), 0),
        (openai("tokens", "0", "0", "0"), 0),
        (openai("tokens", "NaN", "inf", "1e400"), 0),
        (openai("requests", "10", "99", "½é-5s"), 0),
    ] {
        let (model, start) = (reporting(&headers), Instant::now());
        ask(&model).await.unwrap();
        ask(&model).await.unwrap();
        assert_eq!(start.elapsed().as_secs(), seconds, "{headers}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_the_call_cannot_afford_fails_at_once() {
    for (limit, timeout) in [("100", 3600), ("1000", 30)] {
        let (model, start) = (reporting(&openai("requests", limit, "0", "24h")), Instant::now());
        ask(&model).await.unwrap();
        let error = contract(&model, "Hello.").timeout(timeout).ask().await.unwrap_err();
        assert_eq!((error.kind(), start.elapsed().as_secs()), (ErrorKind::RateLimited, 0));
    }
}
