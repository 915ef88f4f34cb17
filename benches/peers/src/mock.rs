//! A provider in OpenAI's two formats, on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::routing::post;
use axum::serve::ListenerExt;
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use crate::Invoice;

/// The mock, in a process of its own, so that its CPU time and memory are not the client's.
pub struct Mock {
    process: Child,
    url: String,
}

impl Mock {
    /// In the mock's own process, this serves and does not return.
    pub async fn start() -> Result<Self> {
        if std::env::args().nth(1).as_deref() == Some("mock") {
            println!("{}", serve(invoices())?);
            // Until the parent is gone.
            tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await?;
            std::process::exit(0);
        }
        let mut command = Command::new(std::env::current_exe()?);
        let mut process =
            command.arg("mock").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let stdout = process.stdout.take().context("no stdout")?;
        let url = BufReader::new(stdout).lines().next().context("the mock did not start")??;
        Ok(Self { process, url })
    }

    /// The base URL that answers with so many items, after so many milliseconds.
    pub fn url(&self, form: &str, items: usize, delay: u64) -> String {
        format!("{}/{form}/{items}/{delay}", self.url)
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        let _ = self.process.kill();
    }
}

/// Serves in the background of this process, and gives the URL.
pub fn serve(app: Router) -> Result<String> {
    let socket = TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], 0).into())?;
    let listener = socket.listen(4096)?;
    let url = format!("http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(url)
}

pub fn completion(message: &Value) -> Value {
    let finish_reason = if message["tool_calls"].is_null() { "stop" } else { "tool_calls" };
    json!({
        "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "mock",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 70, "completion_tokens": 70, "total_tokens": 140},
    })
}

/// What [`completion`] says, in the Responses format.
fn response(text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
    let message = json!({"type": "message", "id": "msg_1", "status": "completed", "role": "assistant", "content": content});
    json!({
        "id": "resp_1", "object": "response", "created_at": 1, "model": "mock",
        "status": "completed", "output": [message],
        "usage": {"input_tokens": 70, "output_tokens": 70, "total_tokens": 140},
    })
}

fn invoices() -> Router {
    let bodies = Arc::new(Mutex::new(HashMap::new()));
    let answer = async move |Path((form, items, delay)): Path<(String, u32, u64)>,
                             _request: Bytes| {
        if delay > 0 {
            tokio::time::sleep(Duration::from_millis(delay)).await;
        }
        let content_type =
            if form.starts_with("stream") { "text/event-stream" } else { "application/json" };
        let mut bodies = bodies.lock().unwrap();
        let body =
            bodies.entry((form.clone(), items)).or_insert_with(|| Bytes::from(body(&form, items)));
        ([(CONTENT_TYPE, content_type)], body.clone())
    };
    Router::new()
        .route("/{form}/{items}/{delay}/chat/completions", post(answer.clone()))
        .route("/{form}/{items}/{delay}/responses", post(answer))
}

fn body(form: &str, items: u32) -> String {
    let invoice = json!(Invoice::with_items(items));
    match form {
        "stream" => events(&invoice.to_string()),
        "stream-items" => events(&json!({"items": invoice["items"]}).to_string()),
        "response" => response(&invoice.to_string()).to_string(),
        // rig has the answer given as a call of its `submit` tool.
        "tool" => {
            let function = json!({"name": "submit", "arguments": invoice.to_string()});
            let call = json!({"id": "call_1", "type": "function", "function": function});
            completion(&json!({"role": "assistant", "content": null, "tool_calls": [call]}))
                .to_string()
        }
        _ => completion(&json!({"role": "assistant", "content": invoice.to_string()})).to_string(),
    }
}

/// `text`, four bytes to an event.
fn events(text: &str) -> String {
    let event = |delta: Value, finish_reason: Option<&str>| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
        let chunk = json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]});
        format!("data: {chunk}\n\n")
    };
    let pieces = text.as_bytes().chunks(4).map(String::from_utf8_lossy);
    let pieces: String = pieces.map(|piece| event(json!({"content": piece}), None)).collect();
    pieces + &event(json!({}), Some("stop")) + "data: [DONE]\n\n"
}
