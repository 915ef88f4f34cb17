use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use contract_local::Hub;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::toy::Toy;

/// What can go wrong with a file of weights.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Cut,
    CutWithoutLength,
    Stall,
    LoginPage,
    Status(u16),
}

#[derive(Default)]
struct State {
    heads: Vec<String>,
    faults: VecDeque<Fault>,
}

/// Serves one model under every name, and has an empty cache.
pub(crate) struct MockHub {
    pub(crate) hub: Hub,
    pub(crate) cache: TempDir,
    state: Arc<Mutex<State>>,
}

impl MockHub {
    pub(crate) async fn serve(toy: Toy, faults: &[Fault]) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let cache = TempDir::new().unwrap();
        let hub = Hub::new(format!("http://{}/", socket.local_addr().unwrap()), cache.path());
        let state = Arc::new(Mutex::new(State { faults: faults.to_vec().into(), heads: vec![] }));
        let shared = Arc::clone(&state);
        tokio::spawn(async move {
            while let Ok((stream, _)) = socket.accept().await {
                tokio::spawn(answer(stream, toy.clone(), Arc::clone(&shared)));
            }
        });
        Self { hub, cache, state }
    }

    /// How many requests had this in their path or headers.
    pub(crate) fn requests_with(&self, text: &str) -> usize {
        self.state.lock().unwrap().heads.iter().filter(|head| head.contains(text)).count()
    }
}

async fn answer(stream: TcpStream, toy: Toy, state: Arc<Mutex<State>>) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head).await? > 2 {}
    let file = head.split(' ').nth(1).and_then(|path| path.rsplit('/').next()).unwrap();
    let fault = {
        let mut state = state.lock().unwrap();
        state.heads.push(head.clone());
        file.ends_with(".safetensors").then(|| state.faults.pop_front()).flatten()
    };

    let whole = toy.0.get(file).map_or(&[][..], Vec::as_slice);
    let most = &whole[..whole.len().saturating_sub(1)];
    let (status, length, body) = match fault {
        _ if whole.is_empty() => (404, None, whole),
        None => (200, Some(whole.len()), whole),
        Some(Fault::Cut | Fault::Stall) => (200, Some(whole.len()), most),
        Some(Fault::CutWithoutLength) => (200, None, most),
        Some(Fault::LoginPage) => (200, None, &b"<html>Please sign in.</html>"[..]),
        Some(Fault::Status(status)) => (status, None, whole),
    };
    let length = length.map(|length| format!("content-length: {length}\r\n")).unwrap_or_default();
    let head = format!(
        "HTTP/1.1 {status} -\r\n{length}x-repo-commit: c0ffee\r\nconnection: close\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), body].concat()).await?;
    if let Some(Fault::Stall) = fault {
        std::future::pending::<()>().await;
    }
    Ok(())
}
