//! `a.or(b)`, on paused time.

use contract_runtime::{CallExt, ErrorKind};
use contract_tests::server::{Response, Server};
use tokio::time::{Instant, sleep};

use crate::{Fake, OPENAI, all_at_once, ask, fault, millis, seconds, throttled};

#[tokio::test(start_paused = true)]
async fn a_model_that_is_down_is_not_waited_out_again() {
    for (error, requests) in [
        (fault(ErrorKind::Transport), 3),
        (fault(ErrorKind::RateLimited), 3),
        (fault(ErrorKind::Timeout), 1),
        (fault(ErrorKind::Quota), 1),
        (throttled(seconds(3600)), 1),
    ] {
        let (a, b) = (Fake::failing(error), Fake::healthy(millis(0)));
        let model = a.model.clone().or(b.model.clone());
        let (answer, report) = ask(&model).with_report().await;
        assert_eq!((answer.unwrap().as_str(), report.attempts[0].resends), ("Hello.", requests));

        let start = Instant::now();
        all_at_once(&model, 20).await;
        assert_eq!((a.requests(), start.elapsed()), (requests as usize, millis(0)));
    }
}

#[tokio::test(start_paused = true)]
async fn one_call_tries_it_again_after_a_rest_and_the_others_follow() {
    let a = Fake::new(millis(5), |n| (n < 2).then(|| fault(ErrorKind::Quota)));
    let model = a.model.clone().or(Fake::healthy(millis(5)).model);
    ask(&model).await.unwrap();
    for (rest, requests) in [(29, 1), (2, 2), (31, 3), (0, 13)] {
        sleep(seconds(rest)).await;
        all_at_once(&model, 10).await;
        assert_eq!(a.requests(), requests);
    }
}

#[tokio::test(start_paused = true)]
async fn calls_in_the_queue_move_on_when_the_model_goes_down() {
    let a = Fake::healthy(seconds(100_000));
    let model = a.model.clone().with_concurrency(1).or(Fake::healthy(millis(5)).model);
    all_at_once(&model, 50).await;
    assert_eq!(a.requests(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_fault_of_the_request_or_the_key_is_not_hidden() {
    for kind in [ErrorKind::Auth, ErrorKind::Rejected, ErrorKind::Config] {
        let (a, b) = (Fake::failing(fault(kind)), Fake::healthy(millis(0)));
        assert_eq!(ask(&a.model.or(b.model.clone())).await.unwrap_err().kind(), kind);
        assert_eq!(b.requests(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn when_all_are_down_the_error_tells_of_each() {
    let (a, b) =
        (Fake::failing(throttled(seconds(999))), Fake::failing(fault(ErrorKind::Transport)));
    let error = ask(&a.model.clone().or(b.model.clone())).await.unwrap_err();

    assert_eq!((error.kind(), a.requests(), b.requests()), (ErrorKind::Transport, 1, 8));
    assert!(error.to_string().contains("999s"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_model_that_was_down_is_tried_when_its_fallback_fails_too() {
    let a = Fake::new(millis(0), |n| (n == 0).then(|| fault(ErrorKind::Quota)));
    let b = Fake::new(millis(0), |n| (n > 0).then(|| fault(ErrorKind::Quota)));
    let model = a.model.clone().or(b.model.clone());
    for _ in 0..2 {
        ask(&model).await.unwrap();
    }
    assert_eq!((a.requests(), b.requests()), (2, 2));
}

#[tokio::test(start_paused = true)]
async fn fallbacks_chain() {
    let down = || Fake::failing(fault(ErrorKind::Quota)).model;
    let last = Fake::healthy(millis(0));
    ask(&down().or(down()).or(down().or(last.model.clone()))).await.unwrap();
    assert_eq!(last.requests(), 1);
}

#[tokio::test]
async fn an_overlong_prompt_moves_on_alone() {
    let error =
        serde_json::json!({"error": {"message": "Long", "code": "context_length_exceeded"}});
    let server = Server::script([Response::new(400, error), Response::chat("Short.")]);
    let model = server.model(OPENAI).or(Fake::healthy(millis(0)).model);
    assert_eq!(ask(&model).await.unwrap(), "Hello.");
    assert_eq!(ask(&model).await.unwrap(), "Short.");
}
