//! `Retry-After`, in all its forms.

use contract_runtime::ErrorKind;
use contract_runtime::model::Retry;
use contract_tests::server::{Response, Server};
use serde_json::json;
use tokio::time::Instant;

use crate::{Fake, OPENAI, ask, contract, fault, millis, seconds, throttled};

#[tokio::test]
async fn every_form_is_read_and_a_wait_past_the_cap_fails_at_once() {
    let refusal = || Response::error(429, "slow down");
    let dated = |date| {
        refusal().header("date", "Sun, 06 Nov 1994 08:00:00 GMT").header("retry-after", date)
    };
    let details =
        json!([{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "74.5s"}]);
    for (response, asked) in [
        (refusal().header("retry-after", 120), "120s"),
        (refusal().header("retry-after", 90.5), "90.5s"),
        (refusal().header("retry-after-ms", 61_500).header("retry-after", 61), "61.5s"),
        (refusal().header("x-ms-retry-after-ms", 70_000), "70s"),
        (dated("Sun, 06 Nov 1994 08:05:00 GMT"), "300s"),
        (dated("Sunday, 06-Nov-94 08:06:00 GMT"), "360s"),
        (dated("Sun Nov  6 08:07:00 1994"), "420s"),
        (refusal().header("retry-after", "Fri, 31 Dec 9999 23:59:59 GMT"), ""),
        (refusal().header("retry-after", "1e400"), ""),
        (Response::new(429, json!({"error": {"message": "slow", "details": details}})), "74.5s"),
    ] {
        let server = Server::script([response]);
        let model = server.model(OPENAI).with_retry(Retry::default().max_delay(seconds(60)));
        let error = ask(&model).await.unwrap_err();

        assert_eq!((error.kind(), server.requests().len()), (ErrorKind::RateLimited, 1));
        assert!(error.to_string().contains(&format!("asked for a wait of {asked}")), "{error}");
    }
}

#[tokio::test]
async fn a_wait_that_makes_no_sense_is_passed_over() {
    for value in ["-5", "NaN", "soon", "", "0", "Sun, 06 Nov 1994 08:00:00 GMT"] {
        let refusal = Response::error(429, "slow down").header("retry-after", value);
        let server = Server::script([refusal, Response::chat("Hi.")]);
        assert_eq!(ask(&server.model(OPENAI)).await.unwrap(), "Hi.", "{value}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_wait_is_kept_whatever_the_fault() {
    for kind in [ErrorKind::RateLimited, ErrorKind::Transport] {
        let error = fault(kind).with_retry_after(seconds(42));
        let fake = Fake::new(millis(0), move |n| (n == 0).then(|| error.clone()));
        ask(&fake.model).await.unwrap();
        assert_eq!(fake.times(), [0, 42_000]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_past_the_calls_timeout_fails_at_once() {
    let (fake, start) = (Fake::failing(throttled(seconds(30))), Instant::now());
    // The second call finds the gate paused.
    for _ in 0..2 {
        let error = contract(&fake.model, "Hello.").timeout(10).ask().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::RateLimited);
        assert!(error.to_string().contains("wait of 30"), "{error}");
    }
    assert_eq!((fake.requests(), start.elapsed()), (1, millis(0)));
}

#[tokio::test(start_paused = true)]
async fn a_wait_past_the_cap_holds_up_no_other_call() {
    let fake = Fake::new(millis(0), |n| (n == 0).then(|| throttled(seconds(3600))));
    ask(&fake.model).await.unwrap_err();
    ask(&fake.model).await.unwrap();
    assert_eq!(fake.times(), [0, 0]);
}
