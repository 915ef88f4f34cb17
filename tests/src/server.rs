//! A scripted HTTP server on loopback, which can fail in the ways that real ones do.
#![allow(clippy::missing_panics_doc, reason = "a fixture's panic fails its test")]

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_runtime::Model;
use contract_runtime::model::{ModelBuilder, Retry};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

/// The key that [`Server::builder`] gives its models.
pub const KEY: &str = "sk-test-4f9c2b7e81d6a3";

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Received {
    /// With its query.
    pub path: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect("a JSON body")
    }
}

/// What the server does with a request.
#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    /// One piece goes with a `content-length`, unless `is_chunked`.
    pieces: Vec<Vec<u8>>,
    is_chunked: bool,
    delay: Duration,
    end: End,
}

#[derive(Clone, Debug, PartialEq)]
enum End {
    Clean,
    /// Resets the connection before any of the response.
    Reset,
    /// Closes the connection before the body's end.
    Cut,
    /// Sends this again and again until the client leaves, or nothing if it is empty.
    Repeat(Vec<u8>, Duration),
}

impl Response {
    pub fn new(status: u16, body: impl Display) -> Self {
        Self {
            status,
            headers: vec![("content-type".into(), "application/json".into())],
            pieces: vec![body.to_string().into_bytes()],
            is_chunked: false,
            delay: Duration::ZERO,
            end: End::Clean,
        }
    }

    /// A finished Chat Completions reply with this text, for 10 tokens in and 5 out.
    pub fn chat(text: impl Display) -> Self {
        let message = json!({"role": "assistant", "content": text.to_string()});
        let usage = json!({"prompt_tokens": 10, "completion_tokens": 5});
        Self::new(
            200,
            json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}),
        )
    }

    /// An error in the form that all providers share.
    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"error": {"message": message}}))
    }

    /// Server-sent events with this data.
    pub fn events(data: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::chunks(data.into_iter().map(|data| format!("data: {}\n\n", data.to_string())))
    }

    /// An event stream in exactly these chunks.
    pub fn chunks(chunks: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        Self {
            headers: vec![("content-type".into(), "text/event-stream".into())],
            pieces: chunks.into_iter().map(Into::into).collect(),
            is_chunked: true,
            ..Self::new(200, "")
        }
    }

    pub fn reset() -> Self {
        Self { end: End::Reset, ..Self::new(200, "") }
    }

    /// No answer, for as long as the client waits.
    pub fn silence() -> Self {
        Self::new(200, "").after(Duration::from_secs(1000))
    }

    #[must_use]
    pub fn header(mut self, name: &str, value: impl Display) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }

    /// Without even a `content-type`.
    #[must_use]
    pub fn without_headers(self) -> Self {
        Self { headers: Vec::new(), ..self }
    }

    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Closes the connection halfway through a plain body, or after the last chunk of a stream.
    #[must_use]
    pub fn cut(self) -> Self {
        Self { end: End::Cut, ..self }
    }

    /// Keeps a stream open after its last chunk, and sends `chunk` every so often.
    #[must_use]
    pub fn then_repeat(self, chunk: impl Into<Vec<u8>>, every: Duration) -> Self {
        Self { end: End::Repeat(chunk.into(), every), ..self }
    }

    /// The bytes of the body.
    pub fn body(&self) -> Vec<u8> {
        self.pieces.concat()
    }

    /// Says whether the connection can take another request.
    async fn write(self, socket: &mut TcpStream) -> std::io::Result<bool> {
        let mut out = format!("HTTP/1.1 {} Mock\r\n", self.status);
        out.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        if self.end == End::Reset {
            socket.set_zero_linger()?;
        } else if self.is_chunked {
            socket.write_all((out + "transfer-encoding: chunked\r\n\r\n").as_bytes()).await?;
            for piece in &self.pieces {
                write_chunk(socket, piece).await?;
            }
            while let End::Repeat(piece, every) = &self.end {
                if leaves_within(socket, *every).await {
                    break;
                }
                write_chunk(socket, piece).await?;
            }
            if self.end == End::Clean {
                socket.write_all(b"0\r\n\r\n").await?;
            }
        } else {
            let body = self.body();
            let sent = if self.end == End::Cut { body.len() / 2 } else { body.len() };
            let out = format!("{out}content-length: {}\r\n\r\n", body.len());
            socket.write_all(&[out.as_bytes(), &body[..sent]].concat()).await?;
        }
        Ok(self.end == End::Clean)
    }
}

async fn write_chunk(socket: &mut TcpStream, piece: &[u8]) -> std::io::Result<()> {
    if piece.is_empty() {
        return Ok(());
    }
    socket.write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat()).await
}

async fn leaves_within(socket: &TcpStream, time: Duration) -> bool {
    !time.is_zero() && tokio::time::timeout(time, socket.peek(&mut [0])).await.is_ok()
}

/// It runs on the current runtime until it is dropped. Real sockets do not mix with paused time.
pub struct Server {
    url: String,
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

struct Shared {
    respond: Box<dyn Fn(&Received) -> Response + Send + Sync>,
    received: Mutex<Option<Vec<Received>>>,
    open: AtomicUsize,
    most_open: AtomicUsize,
}

impl Server {
    /// Gives these responses in order, and then the last again and again.
    pub fn script(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses = Mutex::new(responses.into_iter().collect::<VecDeque<_>>());
        Self::with(move |_| {
            let mut responses = responses.lock().unwrap();
            if responses.len() > 1 { responses.pop_front().unwrap() } else { responses[0].clone() }
        })
    }

    /// Answers each request as `respond` says.
    pub fn with(respond: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = socket.listen(4096).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Mutex::new(Some(Vec::new()));
        let (respond, open, most_open) = (Box::new(respond), 0.into(), 0.into());
        let shared = Arc::new(Shared { respond, received, open, most_open });
        let task = tokio::spawn({
            let shared = shared.clone();
            async move {
                let mut connections = JoinSet::new();
                while let Ok((socket, _)) = listener.accept().await {
                    while connections.try_join_next().is_some() {}
                    let shared = shared.clone();
                    connections.spawn(async move {
                        shared.most_open.fetch_max(shared.open.fetch_add(1, SeqCst) + 1, SeqCst);
                        _ = shared.serve(socket).await;
                        shared.open.fetch_sub(1, SeqCst);
                    });
                }
            }
        });
        Self { url, shared, task }
    }

    /// Keeps no requests, so that memory stays flat.
    #[must_use]
    pub fn forgetful(self) -> Self {
        *self.shared.received.lock().unwrap() = None;
        self
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn requests(&self) -> Vec<Received> {
        self.shared.received.lock().unwrap().clone().unwrap_or_default()
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests().iter().map(Received::json).collect()
    }

    pub fn open_connections(&self) -> usize {
        self.shared.open.load(SeqCst)
    }

    /// The most connections that were ever open at once.
    pub fn most_connections(&self) -> usize {
        self.shared.most_open.load(SeqCst)
    }

    /// A builder for `provider/name` on this server, with [`KEY`].
    pub fn builder(&self, name: &str) -> ModelBuilder {
        // A port may be used again. The fragment, which is never sent, keeps a model on it from
        // inheriting what an earlier one learnt.
        Model::builder(name).base_url(format!("{}#{}", self.url, self.task.id())).api_key(KEY)
    }

    /// `provider/name` on this server, with waits between retries too short to notice.
    pub fn model(&self, name: &str) -> Model {
        let retry = Retry::default().delay(Duration::from_millis(1)).backoff(1.0);
        self.builder(name).build().unwrap().with_retry(retry)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Shared {
    async fn serve(&self, socket: TcpStream) -> std::io::Result<()> {
        socket.set_nodelay(true)?;
        let mut socket = BufReader::new(socket);
        while let Some(request) = read_request(&mut socket).await? {
            let response = (self.respond)(&request);
            if let Some(received) = &mut *self.received.lock().unwrap() {
                received.push(request);
            }
            let socket = socket.get_mut();
            if leaves_within(socket, response.delay).await || !response.write(socket).await? {
                break;
            }
        }
        Ok(())
    }
}

async fn read_request(socket: &mut BufReader<TcpStream>) -> std::io::Result<Option<Received>> {
    let mut lines = (&mut *socket).lines();
    let Some(first) = lines.next_line().await? else { return Ok(None) };
    let path = first.split(' ').nth(1).unwrap_or_default().to_owned();
    let mut request = Received { path, headers: Vec::new(), body: String::new() };
    while let Some((name, value)) = lines.next_line().await?.unwrap_or_default().split_once(':') {
        request.headers.push((name.to_lowercase(), value.trim().to_owned()));
    }
    let length = request.header("content-length").map_or(0, |length| length.parse().unwrap());
    socket.take(length).read_to_string(&mut request.body).await?;
    Ok(Some(request))
}
