use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use super::{NEW, Response, State};

pub(crate) struct Listener {
    address: SocketAddr,
    folder: PathBuf,
    task: JoinHandle<()>,
}

impl Listener {
    pub(super) async fn start(folder: &Path) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = socket.local_addr().unwrap();
        Self { address, folder: folder.into(), task: tokio::spawn(accept(socket, folder.into())) }
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    pub(crate) async fn stop(&mut self) {
        self.task.abort();
        _ = (&mut self.task).await;
    }

    /// Listens again after `stop`, having forgotten every session.
    pub(crate) async fn restart(&mut self) {
        let socket = TcpListener::bind(self.address).await.unwrap();
        self.task = tokio::spawn(accept(socket, self.folder.clone()));
    }
}

async fn accept(socket: TcpListener, folder: PathBuf) {
    let session = fastrand::u64(..).to_string();
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = socket.accept().await {
        connections.spawn(answer(stream, State::new(&folder), session.clone()));
    }
}

async fn answer(stream: TcpStream, state: State, session: String) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head).await? > 2 {}
    state.log("heads", &head);
    let header = |name| head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body).await?;

    let is_stateless = header("mcp-protocol-version") == Some(NEW);
    let (status, kind, body) = if header("last-event-id").is_some()
        || header("mcp-session-id").is_some_and(|id| id != session)
    {
        ("404".into(), "text/plain", String::new())
    } else if let Ok(request) = serde_json::from_slice::<Value>(&body) {
        let mirrored = [
            ("mcp-method", &request["method"]),
            ("mcp-name", &request["params"]["name"]),
            ("mcp-param-region", &request["params"]["arguments"]["region"]),
        ];
        let agrees = mirrored.iter().all(|(name, value)| header(name) == value.as_str());
        let response = if is_stateless && !agrees {
            Response::error(&request, -32020, &Value::Null)
        } else {
            state.respond(&request)
        };
        match response {
            Response::Rejection(error) => ("400".into(), "application/json", error.to_string()),
            Response::Message(message) => ("200".into(), "application/json", message.to_string()),
            Response::Nothing => ("202".into(), "text/plain", String::new()),
            Response::Fault(fault) => match fault.as_str() {
                "die" => return Ok(()),
                "hang" => {
                    _ = stream.read_u8().await;
                    state.log("methods", "hung up");
                    return Ok(());
                }
                "cut stream" => ("200".into(), "text/event-stream", ": working\n\n".into()),
                "lose stream" => ("200".into(), "text/event-stream", "id: 1\ndata:\n\n".into()),
                "garble" => ("200".into(), "application/json", "{\"jsonrpc\":".into()),
                // Error pages often quote the request.
                _ => (fault, "text/plain", head.clone()),
            },
        }
    } else {
        ("405".into(), "text/plain", String::new())
    };
    let session =
        if is_stateless { String::new() } else { format!("mcp-session-id: {session}\r\n") };
    let response = format!(
        "HTTP/1.1 {status} -\r\ncontent-type: {kind}\r\ncontent-length: {}\r\n\
         {session}connection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes()).await
}
