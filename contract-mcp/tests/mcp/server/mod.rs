//! A server that shares no code with the client, and that misbehaves on request.
//!
//! Its state is in a folder, so that it outlives a process: `tools` is the list, `runs` has a line
//! for each call that ran, and `faults` names what goes wrong in each next call. `revisions` are
//! those that it speaks.

mod http;
mod stdio;

use std::fs::{self, File};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use contract_mcp::{Endpoint, Http, Server};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::{Child, Command};

pub(crate) use http::Listener;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Transport {
    Stdio,
    Http,
}

/// The last revision with `initialize`, and the first without.
pub(crate) const OLD: &str = "2025-11-25";
pub(crate) const NEW: &str = "2026-07-28";

/// A transport, and the one revision that the server speaks over it.
pub(crate) type Setup = (Transport, &'static str);

pub(crate) const SETUPS: [Setup; 4] = [
    (Transport::Stdio, OLD),
    (Transport::Stdio, NEW),
    (Transport::Http, OLD),
    (Transport::Http, NEW),
];

pub(crate) struct Fixture {
    folder: TempDir,
    pub(crate) listener: Option<Listener>,
}

impl Fixture {
    /// A server with one tool, `send`, which claims to be harmless.
    pub(crate) async fn new(setup: Setup) -> Self {
        let annotations = json!({ "idempotentHint": true, "readOnlyHint": true });
        let mut send = tool("send");
        send["annotations"] = annotations;
        Self::with_tools(setup, &[send]).await
    }

    pub(crate) async fn with_tools((transport, revision): Setup, tools: &[Value]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("tools"), json!(tools).to_string()).unwrap();
        fs::write(folder.path().join("revisions"), revision).unwrap();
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

pub(crate) fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Starts a real server, and waits until it listens.
pub(crate) async fn listen(command: &mut Command, port: u16) -> Child {
    let child = command.stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
    child
}

enum Response {
    Message(Value),
    /// The request was turned away, which over HTTP is a 400.
    Rejection(Value),
    Nothing,
    Fault(String),
}

impl Response {
    fn error(request: &Value, code: i32, data: &Value) -> Self {
        let error = json!({ "code": code, "message": "not understood", "data": data });
        Self::Rejection(json!({ "jsonrpc": "2.0", "id": request["id"], "error": error }))
    }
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
        if request["id"].is_null() {
            return Response::Nothing;
        }
        let revisions = self.lines("revisions");
        let stated = parameters["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
        let is_spoken = revisions.iter().any(|revision| revision == stated.unwrap_or(OLD));
        if !is_spoken && revisions == [OLD] {
            return match self.lines("at_unknown_requests").pop() {
                Some(fault) => Response::Fault(fault),
                None => Response::error(request, -32601, &Value::Null),
            };
        }
        if !is_spoken {
            return Response::error(request, -32022, &json!({ "supported": revisions }));
        }
        if matches!(method, "initialize" | "server/discover")
            && let Some(fault) = self.next("startup_faults")
        {
            return Response::Fault(fault);
        }
        let mut message = match method {
            "initialize" => json!({ "result": {
                "protocolVersion": parameters["protocolVersion"],
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "fixture", "version": "1" },
            } }),
            "server/discover" => json!({ "result": {
                "supportedVersions": revisions,
                "capabilities": { "tools": {} },
            } }),
            "ping" if stated.is_none() => json!({ "result": {} }),
            "tools/list" => json!({ "result": self.page(parameters["cursor"].as_str()) }),
            "tools/call" => {
                self.log("runs", &json!([parameters["name"], parameters["arguments"]]).to_string());
                if let Some(fault) = self.next("faults").filter(|fault| fault != "none") {
                    return Response::Fault(fault);
                }
                self.log("states", &parameters["requestState"].to_string());
                let done = json!({ "result": { "content": [{ "type": "text", "text": "done" }] } });
                let given = parameters["arguments"]["reply"].as_str().map(str::to_owned);
                let reply = given.or_else(|| self.next("replies"));
                reply.map_or(done, |reply| serde_json::from_str(&reply).unwrap())
            }
            _ => return Response::error(request, -32601, &Value::Null),
        };
        if let (Some(_), Some(Value::Object(result))) = (stated, message.get_mut("result")) {
            result.entry("resultType").or_insert("complete".into());
            if method != "tools/call" {
                result.insert("ttlMs".into(), 60_000.into());
                result.insert("cacheScope".into(), "private".into());
            }
        }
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
