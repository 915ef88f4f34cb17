//! What is sent again, and what never is.

use std::collections::HashSet;
use std::time::Duration;

use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{Contract, ErrorKind};
use serde_json::json;

use crate::call;
use crate::server::{Fixture, NEW, OLD, SETUPS, Setup, Transport, eventually};

/// Every way in which the fixture can lose the answer to a call that it has run.
fn ways_to_lose(transport: Transport) -> &'static [&'static str] {
    match transport {
        Transport::Stdio => &["die", "hang"],
        Transport::Http => {
            &["die", "hang", "cut stream", "lose stream", "garble", "404", "429", "500", "504"]
        }
    }
}

fn losses() -> impl Iterator<Item = (Setup, &'static str)> {
    SETUPS.into_iter().flat_map(|setup| ways_to_lose(setup.0).iter().map(move |way| (setup, *way)))
}

const TIMEOUT: Duration = Duration::from_secs(1);

#[tokio::test]
async fn a_lost_answer_ends_the_contract_whatever_the_server_hints() {
    for (setup, fault) in losses() {
        let fixture = Fixture::new(setup).await;
        let tools = fixture.server().timeout(TIMEOUT).connect().await.unwrap();
        fixture.set("faults", &[fault]);

        let error = call(&tools, "send", json!({})).await.expect_err(fault);
        assert_eq!(error.kind(), ErrorKind::UnknownOutcome, "{setup:?} {fault}: {error}");
        assert!(error.to_string().contains("send"), "{error}");
        assert_eq!(fixture.runs(), 1, "{setup:?} {fault}");

        let next = call(&tools, "send", json!({})).await.unwrap();
        assert_eq!((&*next.content, fixture.runs()), ("done", 2), "{setup:?} {fault}");
    }
}

#[tokio::test]
async fn an_idempotent_call_is_sent_again_within_one_round() {
    for (setup, fault) in losses() {
        let fixture = Fixture::new(setup).await;
        let tools = fixture.server().timeout(TIMEOUT).idempotent(["send"]).connect().await.unwrap();
        fixture.set("faults", &[fault]);

        let script = Script::new([tool_call("send", "{}")]).then("true");
        let contract = Contract::<bool>::new("Send.").input("task", "").tools(&tools);
        let contract = contract.tool_rounds(1).tool_timeout(0.001).model(script.clone());
        assert!(contract.ask().await.unwrap());
        assert!(format!("{:?}", script.requests()[1].turns).contains("done"));
        assert_eq!(fixture.runs(), 2, "{setup:?} {fault}");
    }
}

#[tokio::test]
async fn retries_are_bounded() {
    for setup in SETUPS {
        let fixture = Fixture::new(setup).await;
        let tools = fixture.server().retries(2).idempotent(["send"]).connect().await.unwrap();
        fixture.set("faults", &["die"; 9]);
        assert!(call(&tools, "send", json!({})).await.unwrap().is_error);
        assert_eq!(fixture.runs(), 3);
    }
}

#[tokio::test]
async fn a_call_that_may_have_run_is_never_said_not_to_have() {
    let fixture = Fixture::new((Transport::Http, OLD)).await;
    let tools = fixture.server().idempotent(["send"]).connect().await.unwrap();
    fixture.set("faults", &["die"]);
    fixture.set("startup_faults", &["die"; 9]);
    let result = call(&tools, "send", json!({})).await.unwrap();
    assert!(result.is_error && !result.content.contains("did not run"), "{result:?}");
}

#[tokio::test]
async fn the_servers_errors_are_results_and_are_not_retried() {
    let replies = [
        json!({ "result": { "isError": true, "content": [{ "type": "text", "text": "no stock" }] } }),
        json!({ "error": { "code": -32602, "message": "no stock" } }),
        json!({ "error": { "code": -32603, "message": "no stock" } }),
    ];
    for setup in SETUPS {
        for reply in &replies {
            let fixture = Fixture::new(setup).await;
            let tools = fixture.server().idempotent(["send"]).connect().await.unwrap();
            let result = call(&tools, "send", json!({ "reply": reply.to_string() })).await.unwrap();
            assert!(result.is_error && result.content.contains("no stock"), "{result:?}");
            assert_eq!(fixture.runs(), 1);
        }
    }
}

#[tokio::test]
async fn a_gateways_timeout_is_an_unknown_outcome() {
    let fixture = Fixture::new((Transport::Stdio, OLD)).await;
    let tools = fixture.server().connect().await.unwrap();
    let reply = json!({ "error": { "code": -32001, "message": "Request timed out" } });
    let error = call(&tools, "send", json!({ "reply": reply.to_string() })).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownOutcome);
}

#[tokio::test]
async fn a_call_that_times_out_is_cancelled_on_the_server() {
    for setup in SETUPS {
        let fixture = Fixture::new(setup).await;
        let tools = fixture.server().timeout(TIMEOUT).connect().await.unwrap();
        fixture.set("faults", &["hang"]);
        call(&tools, "send", json!({})).await.unwrap_err();
        // Without a session, hanging up is how a client cancels.
        let sign =
            if setup == (Transport::Http, NEW) { "hung up" } else { "notifications/cancelled" };
        eventually(|| fixture.lines("methods").contains(&sign.into())).await;
    }
}

#[tokio::test]
async fn a_failure_to_reconnect_is_retried_for_any_tool() {
    for setup in SETUPS {
        let fixture = Fixture::new(setup).await;
        let tools = fixture.server().connect().await.unwrap();
        fixture.set("faults", &["die"]);
        call(&tools, "send", json!({})).await.unwrap_err();

        fixture.set("startup_faults", &["die"; 3]);
        assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");
        assert_eq!((fixture.runs(), fixture.lines("startup_faults").len()), (2, 0));
    }
}

#[tokio::test]
async fn a_server_that_is_down_gives_a_result_that_says_the_tool_did_not_run() {
    let mut fixture = Fixture::new((Transport::Http, OLD)).await;
    let tools = fixture.server().connect().await.unwrap();
    fixture.listener.as_mut().unwrap().stop().await;
    let result = call(&tools, "send", json!({})).await.unwrap();
    assert!(result.is_error && result.content.contains("did not run"), "{result:?}");
    assert_eq!(fixture.runs(), 0);
}

#[tokio::test]
async fn a_session_that_the_server_forgot_is_replaced_before_the_call() {
    let mut fixture = Fixture::new((Transport::Http, OLD)).await;
    let tools = fixture.server().retries(0).connect().await.unwrap();
    let listener = fixture.listener.as_mut().unwrap();
    listener.stop().await;
    listener.restart().await;
    assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");
    assert_eq!(fixture.runs(), 1);
}

#[tokio::test]
async fn no_mix_of_faults_runs_a_call_twice() {
    let mut random = fastrand::Rng::with_seed(7);
    for setup in SETUPS {
        let fixture = Fixture::new(setup).await;
        let tools = fixture.server().connect().await.unwrap();
        let quick = ways_to_lose(setup.0).iter().filter(|fault| **fault != "hang");
        let faults: Vec<_> = quick.flat_map(|fault| [*fault, "none"]).collect();
        for round in 0..40 {
            fixture.set("startup_faults", &vec!["die"; random.usize(..6)]);
            fixture.set("faults", &[0; 3].map(|_| *random.choice(&faults).unwrap()));
            let send = |index| call(&tools, "send", json!({ "id": [round, index] }));
            _ = tokio::join!(send(0), send(1), send(2));
        }
        let runs = fixture.lines("runs");
        assert!(runs.len() > 40);
        assert_eq!(runs.iter().collect::<HashSet<_>>().len(), runs.len());
    }
}
