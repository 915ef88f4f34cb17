//! Recorded responses of real providers, read as their official SDKs read them.
//!
//! `CONTRACT_TRAFFIC` names a folder with `responses.jsonl`, each of whose lines is a [`Recorded`].

use std::collections::BTreeMap;
use std::sync::Arc;

use contract_model::{Deltas, Listener, ModelError, Reply, Request, Retry, SendOptions, Stop};
use contract_tests::server::{Response, Server};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Recorded {
    id: String,
    format: String,
    streamed: bool,
    status: u16,
    headers: BTreeMap<String, String>,
    body: String,
    /// The SDK's reading.
    expect: Value,
}

/// Keeps the text that is streamed.
#[derive(Default)]
struct Heard(std::sync::Mutex<String>);

impl Listener for Heard {
    fn text(&self, text: &str) -> bool {
        self.0.lock().unwrap().push_str(text);
        false
    }

    fn restart(&self) {
        self.0.lock().unwrap().clear();
    }
}

async fn read(recorded: &Recorded) -> Result<Reply, ModelError> {
    let mut response = Response::new(recorded.status, &recorded.body).without_headers();
    if let Some(kind) = recorded.headers.get("content-type") {
        response = response.header("content-type", kind);
    }
    let server = Server::script([response]);
    let model = server.model(&format!("{}/test", recorded.format));
    let heard = Arc::new(Heard::default());
    let mut options = SendOptions::default();
    options.deltas = recorded.streamed.then(|| Deltas::new(heard.clone()));
    let model = model.with_retry(Retry::default().attempts(1));
    let reply = model.send(&Arc::new(Request::default()), options).await.reply?;
    if recorded.streamed && reply.stop == Stop::Done && reply.tool_calls().next().is_none() {
        assert_eq!(*heard.0.lock().unwrap(), reply.text(), "{}", recorded.id);
    }
    Ok(reply)
}

/// Our reading, in the form of [`Recorded::expect`].
fn reading(reply: &Result<Reply, ModelError>) -> Value {
    let Ok(reply) = reply else { return json!({"error": true}) };
    let calls = reply.tool_calls().map(|call| {
        let arguments = call.arguments.parse().unwrap_or(Value::from(&*call.arguments));
        json!({"name": call.name, "arguments": arguments})
    });
    let calls: Vec<_> = calls.collect();
    let stop = match reply.stop {
        Stop::Done if calls.is_empty() => "end",
        Stop::Done => "tool_calls",
        Stop::CutOff { .. } => "length",
        Stop::Refused(_) => "refusal",
        // Neither has an answer or a call, and the SDKs have no reading for them but an error.
        _ => return json!({"error": true}),
    };
    json!({
        "text": reply.text(),
        "tool_calls": calls,
        "stop": stop,
        "input_tokens": reply.usage.input,
        "output_tokens": reply.usage.output,
    })
}

#[tokio::test]
#[ignore = "needs CONTRACT_TRAFFIC"]
async fn real_responses_read_as_the_official_sdks_read_them() {
    let folder = std::env::var("CONTRACT_TRAFFIC").expect("CONTRACT_TRAFFIC names a folder");
    let lines = std::fs::read_to_string(format!("{folder}/responses.jsonl")).unwrap();
    // For each format, the lines that agree and all lines.
    let mut scores = BTreeMap::<String, (usize, usize)>::new();
    for line in lines.lines() {
        let recorded: Recorded = serde_json::from_str(line).unwrap();
        let reply = read(&recorded).await;
        let ours = reading(&reply);
        // The SDK's reading has null for a count that the provider did not give.
        let mut fields = recorded.expect.as_object().unwrap().iter();
        let differing = fields.find(|(name, value)| !value.is_null() && ours[name] != **value);
        if let Some((name, expected)) = differing {
            let (expected, ours) = (expected.to_string(), ours[name].to_string());
            let outcome = reply.map(|reply| reply.stop);
            println!("{}: {name} is {ours:.80}, not {expected:.80} ({outcome:?})", recorded.id);
        }
        let (agreeing, all) = scores.entry(recorded.format).or_default();
        *agreeing += usize::from(differing.is_none());
        *all += 1;
    }
    println!("{scores:?}");
    assert_eq!(scores.len(), 4);
    assert!(scores.values().all(|(agreeing, all)| agreeing * 100 >= all * 99));
}
