//! What is sent again, and how often.

use contract_runtime::model::Retry;
use contract_runtime::{CallExt, Contract, ErrorKind};
use contract_tests::server::{Response, Server};
use serde_json::json;

use crate::{Fake, OPENAI, ask, contract, fault, millis, seconds};

#[tokio::test]
async fn passing_faults_are_sent_again_unchanged_and_cost_no_try() {
    let statuses = [408, 409, 429, 500, 502, 503, 504, 520, 529];
    let faults = statuses.map(|status| Response::error(status, "later")).into_iter().chain([
        Response::reset(),
        Response::chat("half").cut(),
        Response::error(200, "upstream failed"),
        Response::new(200, json!({"choices": []})),
        Response::new(200, json!({})),
        Response::new(200, ""),
        Response::new(200, "<html>Gateway</html>"),
        Response::new(502, "<html>Bad gateway</html>"),
        Response::error(400, "odd").header("x-should-retry", true),
    ]);
    for fault in faults {
        let server = Server::script([fault.clone(), Response::chat("Hi.")]);
        let call = contract(&server.model(OPENAI), "Hello.").tries(0).ask();
        let (answer, report) = call.with_report().await;

        assert_eq!(answer.unwrap(), "Hi.", "{fault:?}");
        assert_eq!((report.attempts.len(), report.attempts[0].resends), (1, 1), "{fault:?}");
        assert_eq!(server.requests()[0].body, server.requests()[1].body);
    }
}

#[tokio::test]
async fn lasting_faults_are_sent_once_and_keep_the_message_and_request_id() {
    use ErrorKind::{Auth, Quota, Rejected};
    let daily = json!([
        {"@type": "google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDayPerModel"}]},
        {"@type": "google.rpc.RetryInfo", "retryDelay": "1s"},
    ]);
    let spent = json!({"error_code": "enforced_spend_limit_reached"});
    for (status, error, kind) in [
        (401, json!({"message": "Incorrect API key", "code": null}), Auth),
        (403, json!({"message": "No access", "type": "permission_error"}), Auth),
        (400, json!({"message": "API key not valid.", "status": "INVALID_ARGUMENT"}), Auth),
        (200, json!({"message": "No auth", "code": 401}), Auth),
        (429, json!({"message": "Check your plan", "type": "insufficient_quota"}), Quota),
        (429, json!({"message": "Empty", "code": "credit_balance_exhausted"}), Quota),
        (429, json!({"message": "Spent", "code": "project_spend_limit_exceeded"}), Quota),
        (429, json!({"message": "Spent", "type": "rate_limit_error", "details": spent}), Quota),
        (429, json!({"message": "You exceeded your current quota", "details": daily}), Quota),
        (429, json!({"message": "Your prepayment credits are depleted."}), Quota),
        (403, json!({"message": "Pay up", "type": "billing_error"}), Quota),
        (402, json!({"message": "Insufficient Balance"}), Quota),
        (200, json!({"message": "No credits", "code": 402}), Quota),
        (400, json!({"message": "Too much", "code": "context_length_exceeded"}), Rejected),
        (400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"}), Rejected),
        (
            400,
            json!({"message": "Big", "type": "exceed_context_size_error", "code": 400}),
            Rejected,
        ),
        (404, json!({"message": "No such model"}), Rejected),
        (413, json!({"message": "Over 32 MB"}), Rejected),
        (422, json!({"message": "Bad parameter"}), Rejected),
        (501, json!({"message": "Not supported", "code": 501}), Rejected),
        (429, json!({"message": "On tokens per min: Limit 30000, Requested 45000."}), Rejected),
    ] {
        let response = Response::new(status, json!({"error": error}));
        let server = Server::script([response.header("x-request-id", "req_42")]);
        let failure = ask(&server.model(OPENAI)).await.unwrap_err();

        assert_eq!((failure.kind(), server.requests().len()), (kind, 1), "{error}");
        let shown = failure.to_string();
        assert!(shown.contains(error["message"].as_str().unwrap()), "{shown}");
        assert!(shown.contains("req_42"), "{shown}");
    }
}

#[tokio::test]
async fn limits_that_only_look_lasting_are_waited_out() {
    for message in [
        "Rate limit reached on tokens per min: Limit 30000, Used 29000, Requested 4000.",
        "Requests have exceeded token rate limit of your current pricing tier. Retry after 1 second.",
        "You exceeded your current quota, please check your plan and billing details.",
    ] {
        let server = Server::script([Response::error(429, message), Response::chat("Hi.")]);
        assert_eq!(ask(&server.model(OPENAI)).await.unwrap(), "Hi.", "{message}");
    }
    let tied_up = Response::error(402, "Credit is in use").header("retry-after", 0);
    let server = Server::script([tied_up, Response::chat("Hi.")]);
    assert_eq!(ask(&server.model("openrouter/a/b")).await.unwrap(), "Hi.");
}

#[tokio::test]
async fn a_request_larger_than_the_whole_allowance_slows_no_other() {
    let refusal = Response::error(429, "Request too large: Limit 100, Requested 900");
    let server = Server::script([refusal.header("retry-after", 50), Response::chat("Hi.")]);
    let model = server.model(OPENAI);

    assert_eq!(ask(&model).await.unwrap_err().kind(), ErrorKind::Rejected);
    assert_eq!(contract(&model, "Hello.").timeout(20).ask().await.unwrap(), "Hi.");
}

#[tokio::test]
async fn the_server_can_forbid_a_retry() {
    let server = Server::script([Response::error(500, "no").header("x-should-retry", false)]);
    assert_eq!(ask(&server.model(OPENAI)).await.unwrap_err().kind(), ErrorKind::Transport);
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn attempts_run_out_with_the_last_fault() {
    for (status, kind) in [(503, ErrorKind::Transport), (429, ErrorKind::RateLimited)] {
        let server = Server::script([Response::error(status, "busy")]);
        let error = ask(&server.model(OPENAI)).await.unwrap_err();

        assert_eq!((error.kind(), server.requests().len()), (kind, 8));
        assert!(error.to_string().contains("gave up after 8 attempts"), "{error}");
    }
}

#[tokio::test]
async fn eight_tries_make_nine_requests() {
    let server = Server::script([Response::chat("not a number")]);
    let call = Contract::<u8>::new("Count.").input("text", "").tries(8).delay(0.0);
    let error = call.model(server.model(OPENAI)).ask().await.unwrap_err();
    assert_eq!((error.kind(), server.requests().len()), (ErrorKind::Exhausted, 9));
}

#[tokio::test]
async fn each_request_has_attempts_of_its_own() {
    let busy = || Response::error(503, "busy");
    let server = Server::script([busy(), Response::chat("many"), busy(), Response::chat("3")]);
    let model = server.model(OPENAI).with_retry(Retry::default().attempts(2).delay(millis(1)));
    let call = Contract::<u8>::new("Count.").input("text", "").tries(1).model(model);

    assert_eq!(call.ask().await.unwrap(), 3);
    assert!(server.requests().iter().all(|request| !request.body.contains("busy")));
}

#[tokio::test(start_paused = true)]
async fn a_request_that_timed_out_is_sent_again_once() {
    let fake = Fake::healthy(seconds(100_000));
    assert_eq!(ask(&fake.model).await.unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(fake.requests(), 2);
    assert!((600_000..601_000).contains(&fake.times()[1]));
}

#[tokio::test(start_paused = true)]
async fn waits_grow_with_jitter_up_to_the_cap() {
    let fake = Fake::failing(fault(ErrorKind::Transport));
    let retry = Retry::default().attempts(6).delay(seconds(1)).backoff(3.0).max_delay(seconds(15));
    ask(&fake.model.clone().with_retry(retry)).await.unwrap_err();

    let waits: Vec<_> = fake.times().windows(2).map(|pair| pair[1] - pair[0]).collect();
    for (wait, middle) in waits.iter().zip([1000, 3000, 9000]) {
        assert!((middle * 3 / 4..=middle * 5 / 4 + 1).contains(wait), "{waits:?}");
    }
    assert_ne!(waits[..3], [1000, 3000, 9000]);
    assert_eq!(waits[3..], [15_000, 15_000]);
}

#[tokio::test(start_paused = true)]
async fn no_setting_is_too_extreme() {
    let forever = std::time::Duration::MAX;
    for factor in [f64::NAN, f64::INFINITY, -1.0] {
        let fake = Fake::new(millis(1), |n| (n < 2).then(|| fault(ErrorKind::RateLimited)));
        let retry = Retry::default().backoff(factor).delay(forever).max_delay(forever);
        let model = fake.model.with_retry(retry).with_timeout(forever).with_concurrency(0);
        let model = model.with_requests_per_minute(0).with_tokens_per_minute(u32::MAX);
        assert_eq!(ask(&model).await.unwrap(), "Hello.");
    }
    let fake = Fake::failing(fault(ErrorKind::Transport));
    ask(&fake.model.clone().with_retry(Retry::default().attempts(0))).await.unwrap_err();
    assert_eq!(fake.requests(), 1);
}
