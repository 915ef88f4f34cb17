//! Against `@modelcontextprotocol/server-everything`, whose executable `MCP_EVERYTHING` names.

use std::time::Duration;

use contract_mcp::{Http, McpTool, Program, Server};
use contract_runtime::ErrorKind;
use serde_json::json;
use tokio::process::{Child, Command};

use crate::call;
use crate::server::{free_port, listen};

fn executable() -> String {
    std::env::var("MCP_EVERYTHING").expect("MCP_EVERYTHING names `mcp-server-everything`")
}

async fn start(port: u16) -> Child {
    listen(Command::new(executable()).arg("streamableHttp").env("PORT", port.to_string()), port)
        .await
}

async fn exercise(tools: &[McpTool]) {
    let calls = [
        ("echo", json!({ "message": "größer" }), "Echo: größer"),
        ("get-sum", json!({ "a": 2, "b": 40 }), "42"),
        ("get-tiny-image", json!({}), "(attachment 1)"),
        ("get-structured-content", json!({ "location": "Chicago" }), "temperature"),
        ("get-resource-links", json!({ "count": 1 }), "](demo://"),
    ];
    for (name, arguments, expected) in calls {
        let result = call(tools, name, arguments).await.unwrap();
        assert!(!result.is_error && result.content.contains(expected), "{result:?}");
        assert_eq!(result.media.len(), usize::from(name == "get-tiny-image"));
    }
}

#[tokio::test]
#[ignore = "needs the reference server"]
async fn over_stdio() {
    let program = Program::new(executable()).args(["stdio"]).env("GIVEN", "yes");
    let tools = Server::new(program).connect().await.unwrap();
    exercise(&tools).await;
    let variables = call(&tools, "get-env", json!({})).await.unwrap().content;
    assert!(variables.contains("GIVEN") && !variables.contains("MCP_EVERYTHING"));
}

#[tokio::test]
#[ignore = "needs the reference server"]
async fn over_http_through_a_restart_and_a_kill_in_mid_call() {
    let port = free_port();
    let mut child = start(port).await;
    let server = Server::new(Http::new(format!("http://127.0.0.1:{port}/mcp")));
    let tools = server.connect().await.unwrap();
    exercise(&tools).await;

    child.kill().await.unwrap();
    child = start(port).await;
    exercise(&tools).await;

    let slow = call(&tools, "trigger-long-running-operation", json!({ "duration": 20 }));
    let (outcome, ()) = tokio::join!(slow, async {
        tokio::time::sleep(Duration::from_secs(3)).await;
        child.kill().await.unwrap();
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::UnknownOutcome);
}
