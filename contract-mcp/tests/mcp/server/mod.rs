//! A server that shares no code with the client, and that misbehaves on request.
//!
//! Its state is in a folder, so that it outlives a process: `tools` is the list, `runs` has a line
//! for each call that ran, and `faults` names what goes wrong in each next call.

mod http;
mod stdio;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use contract_mcp::{Endpoint, Http, Server};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) use http::Listener;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Transport {
    Stdio,
    Http,
}

pub(crate) const TRANSPORTS: [Transport; 2] = [Transport::Stdio, Transport::Http];

pub(crate) struct Fixture {
    folder: TempDir,
    pub(crate) listener: Option<Listener>,
}

impl Fixture {
    /// A server with one tool, `send`, which claims to be harmless.
    pub(crate) async fn new(transport: Transport) -> Self {
        let annotations = json!({ "idempotentHint": true, "readOnlyHint": true });
        let mut send = tool("send");
        send["annotations"] = annotations;
        Self::with_tools(transport, &[send]).await
    }

    pub(crate) async fn with_tools(transport: Transport, tools: &[Value]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("tools"), json!(tools).to_string()).unwrap();
        let listener = match transport {
            Transport::Stdio => None,
            Transport::Http => Some(Listener::start(folder.path()).await),
        };
        Self { folder, listener }
    }

    pub(crate) fn server(&self) -> Server {
        quick(match &self.listener {
            Some(listener) => Endpoint::from(Http::new(listener.url())),
            None => stdio::program(self.folder.path()).into(),
        })
    }

    pub(crate) fn set(&self, file: &str, lines: &[&str]) {
        fs::write(self.folder.path().join(file), lines.join("\n")).unwrap();
    }

    pub(crate) fn lines(&self, file: &str) -> Vec<String> {
        State(self.folder.path().into()).lines(file)
    }

    pub(crate) fn runs(&self) -> usize {
        self.lines("runs").len()
    }
}

pub(crate) fn quick(endpoint: impl Into<Endpoint>) -> Server {
    Server::new(endpoint).backoff(Duration::from_millis(1), Duration::from_millis(5))
}

pub(crate) fn tool(name: &str) -> Value {
    let properties = json!({ "reply": { "type": "string" }, "id": { "type": "array" } });
    json!({ "name": name, "inputSchema": { "type": "object", "properties": properties } })
}

/// Waits until something has happened.
pub(crate) async fn eventually(mut happened: impl FnMut() -> bool) {
    let waiting = async {
        while !happened() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.expect("it never happened");
}

enum Response {
    Message(Value),
    Nothing,
    Fault(String),
}

struct State(PathBuf);

impl State {
    fn new(folder: &Path) -> Self {
        Self(folder.into())
    }

    fn lines(&self, file: &str) -> Vec<String> {
        let text = fs::read_to_string(self.0.join(file)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    fn log(&self, file: &str, line: &str) {
        if let Ok(mut file) = File::options().create(true).append(true).open(self.0.join(file)) {
            file.write_all(format!("{line}\n").as_bytes()).unwrap();
        }
    }

    /// Takes a file's first line out of it.
    fn next(&self, file: &str) -> Option<String> {
        let lines = self.lines(file);
        let (first, rest) = lines.split_first()?;
        fs::write(self.0.join(file), rest.join("\n")).unwrap();
        Some(first.clone())
    }

    fn respond(&self, request: &Value) -> Response {
        let parameters = &request["params"];
        let method = request["method"].as_str().unwrap_or_default();
        self.log("methods", method);
        let mut message = match method {
            "initialize" => match self.next("startup_faults") {
                Some(fault) => return Response::Fault(fault),
                None => json!({ "result": {
                    "protocolVersion": parameters["protocolVersion"],
                    "capabilities": { "tools": {} },
                    "serverInfo": { "name": "fixture", "version": "1" },
                } }),
            },
            "ping" => json!({ "result": {} }),
            "tools/list" => json!({ "result": self.page(parameters["cursor"].as_str()) }),
            "tools/call" => {
                self.log("runs", &json!([parameters["name"], parameters["arguments"]]).to_string());
                if let Some(fault) = self.next("faults").filter(|fault| fault != "none") {
                    return Response::Fault(fault);
                }
                let done = json!({ "result": { "content": [{ "type": "text", "text": "done" }] } });
                let reply = parameters["arguments"]["reply"].as_str();
                reply.map_or(done, |reply| serde_json::from_str(reply).unwrap())
            }
            _ => return Response::Nothing,
        };
        message["jsonrpc"] = "2.0".into();
        message["id"] = request["id"].clone();
        Response::Message(message)
    }

    /// Two tools at a time.
    fn page(&self, cursor: Option<&str>) -> Value {
        let tools: Vec<Value> = serde_json::from_str(&self.lines("tools")[0]).unwrap();
        let start = cursor.map_or(0, |cursor| cursor.parse().unwrap());
        let end = tools.len().min(start + 2);
        let next = (end < tools.len()).then(|| end.to_string());
        json!({ "tools": tools[start..end], "nextCursor": next })
    }
}
