//! MCP tools in real contracts, against servers on this machine.

mod connecting;
mod declarations;
mod failures;
mod python;
mod reference;
mod revisions;
mod server;

use contract_mcp::McpTool;
use contract_runtime::prompt::{Part, ToolResult};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{Contract, Result};
use serde_json::Value;

/// Runs a contract whose model calls one tool and then answers, and gives what the model saw.
async fn call(tools: &[McpTool], name: &str, arguments: Value) -> Result<ToolResult> {
    let script = Script::new([tool_call(name, arguments)]).then("true");
    Contract::<bool>::new("Do it.")
        .input("task", "")
        .tools(tools)
        .model(script.clone())
        .ask()
        .await?;
    let requests = script.requests();
    match requests[1].turns.last().unwrap().parts() {
        [Part::ToolResult(result), ..] => Ok(result.clone()),
        parts => panic!("the model saw {parts:?}"),
    }
}
