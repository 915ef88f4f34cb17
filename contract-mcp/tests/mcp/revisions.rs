//! Finding the revision that a server speaks, and what is new in 2026-07-28.

use std::time::Duration;

use contract_runtime::ErrorKind;
use serde_json::{Value, json};

use crate::call;
use crate::server::{Fixture, NEW, OLD, Transport, tool};

const TRANSPORTS: [Transport; 2] = [Transport::Stdio, Transport::Http];

fn put_off(state: &str) -> String {
    json!({ "result": { "resultType": "input_required", "requestState": state } }).to_string()
}

fn tool_with_a_header() -> Value {
    let mut send = tool("send");
    send["inputSchema"]["properties"]["region"] =
        json!({ "type": "string", "x-mcp-header": "Region" });
    send
}

#[tokio::test]
async fn a_server_of_both_eras_needs_no_session_over_http_and_one_start_as_a_child() {
    let expected: [&[&str]; 2] = [
        &["initialize", "notifications/initialized", "tools/list", "tools/call"],
        &["server/discover", "tools/list", "tools/call"],
    ];
    for (transport, methods) in TRANSPORTS.into_iter().zip(expected) {
        let fixture = Fixture::new((transport, NEW)).await;
        fixture.set("revisions", &[OLD, NEW]);
        let tools = fixture.server().connect().await.unwrap();
        assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");
        assert_eq!(fixture.lines("methods"), methods);
    }
}

#[tokio::test]
async fn an_old_server_may_do_anything_at_a_request_that_it_does_not_know() {
    for transport in TRANSPORTS {
        for fault in ["die", "hang", "garble", "202", "400", "404", "405", "500"] {
            let fixture = Fixture::new((transport, OLD)).await;
            fixture.set("at_unknown_requests", &[fault]);
            let server = fixture.server().timeout(Duration::from_secs(4));
            let tools = server.connect().await.expect(fault);
            assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");
        }
    }
}

#[tokio::test]
async fn a_new_server_that_is_briefly_down_is_not_taken_for_an_old_one() {
    let fixture = Fixture::new((Transport::Http, NEW)).await;
    fixture.set("startup_faults", &["503", "429"]);
    assert_eq!(fixture.server().connect().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_server_of_another_revision_is_said_to_be_one() {
    for transport in TRANSPORTS {
        let fixture = Fixture::new((transport, "2031-01-01")).await;
        let error = fixture.server().connect().await.unwrap_err().to_string();
        assert!(error.ends_with(r#"speaks only the MCP revisions ["2031-01-01"]"#), "{error}");
    }
}

#[tokio::test]
async fn a_server_may_be_upgraded_and_rolled_back_between_calls() {
    let fixture = Fixture::new((Transport::Http, OLD)).await;
    let tools = fixture.server().connect().await.unwrap();
    fixture.set("revisions", &[NEW]);
    assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");

    // An old server's error does not say that nothing ran, so that call is not sent again.
    fixture.set("revisions", &[OLD]);
    assert!(call(&tools, "send", json!({})).await.unwrap().is_error);
    assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");
    assert_eq!(fixture.runs(), 2);
}

#[tokio::test]
async fn a_marked_argument_is_a_header_too_on_every_connection() {
    let fixture = Fixture::with_tools((Transport::Http, NEW), &[tool_with_a_header()]).await;
    let tools = fixture.server().retries(0).connect().await.unwrap();
    fixture.set("faults", &["die"]);
    call(&tools, "send", json!({ "region": "north" })).await.unwrap_err();
    assert_eq!(call(&tools, "send", json!({ "region": "north" })).await.unwrap().content, "done");
}

#[tokio::test]
async fn a_call_that_lacked_a_newly_marked_header_goes_again_with_it() {
    let mut unmarked = tool("send");
    unmarked["inputSchema"]["properties"]["region"] = json!({ "type": "string" });
    let fixture = Fixture::with_tools((Transport::Http, NEW), &[unmarked]).await;
    let tools = fixture.server().connect().await.unwrap();
    fixture.set("tools", &[&json!([tool_with_a_header()]).to_string()]);
    assert_eq!(call(&tools, "send", json!({ "region": "north" })).await.unwrap().content, "done");
    assert_eq!(fixture.runs(), 1);
}

#[tokio::test]
async fn the_new_error_codes_mean_nothing_from_an_old_server() {
    let fixture = Fixture::new((Transport::Http, OLD)).await;
    let tools = fixture.server().connect().await.unwrap();
    let reply = json!({ "error": { "code": -32020, "message": "no stock" } }).to_string();
    let result = call(&tools, "send", json!({ "reply": reply })).await.unwrap();
    assert!(result.content.contains("no stock"), "{result:?}");
    assert_eq!(fixture.runs(), 1);
}

#[tokio::test]
async fn a_question_from_the_server_goes_to_the_model_and_the_call_is_not_repeated() {
    let schema = json!({ "type": "object", "properties": { "ok": { "type": "boolean" } } });
    let params = json!({ "mode": "form", "message": "Really send?", "requestedSchema": schema });
    let reply = json!({ "result": {
        "resultType": "input_required",
        "inputRequests": { "confirm": { "method": "elicitation/create", "params": params } },
        "requestState": "asked",
    } });
    for transport in TRANSPORTS {
        let fixture = Fixture::new((transport, NEW)).await;
        let tools = fixture.server().idempotent(["send"]).connect().await.unwrap();
        let result = call(&tools, "send", json!({ "reply": reply.to_string() })).await.unwrap();
        assert!(result.is_error && result.content.contains("Really send?"), "{result:?}");
        assert_eq!(fixture.runs(), 1);
    }
}

#[tokio::test]
async fn a_call_that_is_put_off_goes_on_from_the_servers_state_within_bounds() {
    for transport in TRANSPORTS {
        let fixture = Fixture::new((transport, NEW)).await;
        let tools = fixture.server().connect().await.unwrap();
        fixture.set("replies", &[&put_off("one"), &put_off("two")]);
        assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");
        assert_eq!(fixture.lines("states"), ["null", r#""one""#, r#""two""#]);

        let result = call(&tools, "send", json!({ "reply": put_off("again") })).await.unwrap();
        assert!(result.is_error && result.content.contains("did not finish"), "{result:?}");
        assert_eq!(fixture.runs(), 3 + 11);
    }
}

#[tokio::test]
async fn a_continuation_that_fails_never_starts_the_call_afresh_or_denies_that_it_began() {
    let fixture = Fixture::new((Transport::Http, NEW)).await;
    let tools = fixture.server().connect().await.unwrap();
    let arguments = json!({ "reply": put_off("half") });

    fixture.set("faults", &["none", "die"]);
    let error = call(&tools, "send", arguments.clone()).await.unwrap_err();
    assert_eq!((error.kind(), fixture.runs()), (ErrorKind::UnknownOutcome, 2));

    fixture.set("faults", &["none", "401"]);
    let result = call(&tools, "send", arguments).await.unwrap();
    assert!(result.content.contains("started and did not finish"), "{result:?}");
}
