//! Gives a contract the tools of the reference MCP server, which `npx` fetches and starts.
//!
//! `cargo run --example mcp --features mcp`

use std::time::Duration;

use contract_mcp::{McpTool, Program, Server};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{CallExt, Model, Result, contract};

/// Answer the question. Use the tools for arithmetic.
#[contract(tools = [&tools], skip(tools))]
async fn solve(question: &str, tools: &[McpTool]) -> Result<i64>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let program = Program::new("npx").args(["-y", "@modelcontextprotocol/server-everything"]);
    let tools = Server::new(program)
        .only(["get-sum"])
        .idempotent(["get-sum"])
        .timeout(Duration::from_secs(120))
        .connect()
        .await?;

    let (answer, report) =
        solve("What is 1234 + 4321?", &tools).using(model()?).with_report().await;
    for run in &report.tool_calls {
        let result = run.result.as_ref().map_or("unknown", |result| &result.content);
        println!("{} {}: {result}", run.call.name, run.call.arguments);
    }
    println!("{}", answer?);
    Ok(())
}

/// The local model cannot call tools, so without `CONTRACT_MODEL` a script plays the model's part.
fn model() -> anyhow::Result<Model> {
    if let Ok(name) = std::env::var("CONTRACT_MODEL") {
        return Ok(name.parse()?);
    }
    eprintln!(
        "CONTRACT_MODEL is not set: the server is real, and the model's replies are scripted."
    );
    Ok(Script::new([tool_call("get-sum", r#"{"a": 1234, "b": 4321}"#)]).then("5555").into())
}
