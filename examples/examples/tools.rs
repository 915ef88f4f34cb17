//! An agent that sends an email, botches its answer, and does not send a second one.
//!
//! `cargo run --example tools` plays a scripted model. With `CONTRACT_MODEL` set, it uses that.

use std::sync::Mutex;

use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{CallExt, Model, Prompt, Result, contract, tool, tools};
use schemars::JsonSchema;
use serde::Deserialize;

/// Find the email address of a team.
#[tool(idempotent)]
async fn address_of(team: String) -> Result<String, String> {
    match team.to_lowercase().as_str() {
        team @ ("billing" | "support") => Ok(format!("{team}@example.com")),
        _ => Err("the teams are billing and support".into()),
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Email {
    to: String,
    text: String,
}

/// A tool with state, which the model cannot choose.
fn send_through(outbox: &Mutex<Vec<Email>>) -> tools::FnTool<'_> {
    tools::from_fn("send_email", "Send an email.", move |email: Email| async move {
        outbox.lock().map(|mut outbox| outbox.push(email)).map_err(|error| error.to_string())
    })
}

#[derive(Deserialize, JsonSchema)]
struct Outcome {
    /// What to tell the user.
    message: String,
    /// In the whole conversation.
    emails_sent: u32,
}

/// Do what the user asks.
#[contract(tools = [address_of, send_through(outbox)])]
async fn assist(chat: Prompt, outbox: &Mutex<Vec<Email>>) -> Result<Outcome> {
    ask!(chat).await
}

fn forgetful_model() -> Model {
    let send =
        tool_call("send_email", r#"{"to": "billing@example.com", "text": "Invoice 7 is paid."}"#);
    Script::new([tool_call("address_of", r#"{"team": "billing"}"#), send.clone()])
        .then("I have told them!")
        .then(send)
        .then(r#"{"message": "I have told billing.", "emails_sent": 1}"#)
        .then(r#"{"message": "To billing@example.com.", "emails_sent": 1}"#)
        .into()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model =
        std::env::var("CONTRACT_MODEL").map_or(Ok(forgetful_model()), |name| name.parse())?;
    let outbox = Mutex::default();

    let mut chat = Prompt::new();
    for said in ["Tell billing that invoice 7 is paid.", "Where did that go?"] {
        let (outcome, report) = assist(chat.user(said), &outbox).using(&model).with_report().await;
        let Outcome { message, emails_sent } = outcome?;
        println!("> {said}\n{message} ({emails_sent} sent, {} requests)", report.attempts.len());
        chat = report.conversation();
    }
    for Email { to, text } in outbox.into_inner()? {
        println!("outbox: {to}: {text}");
    }
    Ok(())
}
