//! Against `python.py`. `MCP_PYTHON` names an interpreter that has the `mcp` package.

use contract_mcp::{Http, McpTool, Program, Server};
use contract_runtime::ErrorKind;
use serde_json::json;
use tokio::process::{Child, Command};

use crate::call;
use crate::server::{NEW, OLD, eventually, free_port, listen};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/python.py");

fn python() -> String {
    std::env::var("MCP_PYTHON").expect("MCP_PYTHON names a Python that has `mcp`")
}

async fn start(port: u16) -> Child {
    listen(Command::new(python()).args([SCRIPT, "both", &port.to_string()]), port).await
}

async fn exercise(tools: &[McpTool], revision: &str) {
    let text = async |name, arguments| call(tools, name, arguments).await.unwrap().content;
    assert_eq!(text("revision", json!({})).await, revision);
    assert_eq!(text("route", json!({ "region": "Tromsø" })).await, "to Tromsø");
    let picture = call(tools, "picture", json!({})).await.unwrap();
    assert_eq!(picture.media[0].media_type(), "image/png");
    if revision == NEW {
        assert_eq!(text("in_two_steps", json!({})).await, "went on from half");
        let asked = call(tools, "confirm", json!({})).await.unwrap();
        assert!(asked.is_error, "{asked:?}");
    }
}

#[tokio::test]
#[ignore = "needs the Python SDK"]
async fn over_stdio_in_each_era() {
    for (eras, revision) in [("both", OLD), ("new", NEW)] {
        let program = Program::new(python()).args([SCRIPT, eras, "stdio"]);
        exercise(&Server::new(program).connect().await.unwrap(), revision).await;
    }
}

#[tokio::test]
#[ignore = "needs the Python SDK"]
async fn over_http_through_a_kill_in_mid_call_and_a_restart() {
    let port = free_port();
    let mut child = start(port).await;
    let server = Server::new(Http::new(format!("http://127.0.0.1:{port}/mcp")));
    let tools = server.connect().await.unwrap();
    exercise(&tools, NEW).await;

    let folder = tempfile::tempdir().unwrap();
    let started = folder.path().join("started");
    let (outcome, ()) = tokio::join!(call(&tools, "slow", json!({ "started": started })), async {
        eventually(|| started.exists()).await;
        child.kill().await.unwrap();
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::UnknownOutcome);

    let _child = start(port).await;
    exercise(&tools, NEW).await;
}
