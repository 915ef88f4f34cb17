//! Tools: what runs, what the model sees of it, and that nothing runs twice.

mod bad_calls;
mod calling;
mod faults;
mod inside;
mod once;

use std::sync::Mutex;

use contract_runtime::model::{Reply, Request};
use contract_runtime::prompt::{Part, ToolResult, Turn};
use contract_runtime::testing::tool_call;
use contract_runtime::tools::{self, FnTool};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Email {
    to: String,
    #[schemars(range(max = 3))]
    priority: Option<u8>,
}

/// Whom the `send` tool has written to.
#[derive(Default)]
struct Outbox(Mutex<Vec<String>>);

impl Outbox {
    fn tool(&self) -> FnTool<'_> {
        tools::from_fn("send", "Send an email.", move |Email { to, priority }| async move {
            self.0.lock().unwrap().push(to.clone());
            match priority {
                Some(0) => Err(format!("{to} is on holiday")),
                _ => Ok(format!("sent to {to}")),
            }
        })
    }

    fn sent(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

fn send(to: &str) -> Reply {
    tool_call("send", serde_json::json!({ "to": to }))
}

/// One reply with the parts of several.
fn together(replies: impl IntoIterator<Item = Reply>) -> Reply {
    Reply::new(replies.into_iter().flat_map(|reply| reply.parts).collect())
}

fn results(request: &Request) -> Vec<&ToolResult> {
    let parts = request.turns.iter().flat_map(Turn::parts);
    parts
        .filter_map(|part| if let Part::ToolResult(result) = part { Some(result) } else { None })
        .collect()
}
