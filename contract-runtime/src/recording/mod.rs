//! Record and replay.

mod format;
mod index;

use std::borrow::Cow;
use std::fmt;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub(crate) use format::Outcome;
use format::{Entry, HEADER};
use index::{Index, Key};

use crate::model::{Reply, Request};
use crate::prompt::ToolCall;
use crate::report::Failure;
use crate::{Error, ErrorKind, Result, lock};

/// A file of requests, replies and tool calls, for [`recorded`](crate::CallExt::recorded). Cheap to
/// clone, and safe to share between concurrent calls.
///
/// It holds prompts and replies, and no key.
#[derive(Clone)]
pub struct Recording(Arc<Shared>);

struct Shared {
    path: PathBuf,
    index: Mutex<Index>,
    /// `None` in a replay.
    file: Option<Mutex<File>>,
}

impl Recording {
    /// Replays what the file holds, and records the rest. It is created if there is none.
    ///
    /// A call that got no valid answer in an earlier run asks the model again.
    pub fn resume(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), |path, index| {
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)?;
            }
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            let mut content = Vec::new();
            file.read_to_end(&mut content)?;
            let whole =
                format::parse(&content, |entry| index.add(entry)).map_err(io::Error::other)?;
            if whole < content.len() {
                truncate(path, whole as u64)?;
            }
            match content[..whole].last() {
                None => file.write_all(HEADER.as_bytes())?,
                Some(b'\n') => {}
                Some(_) => file.write_all(b"\n")?,
            }
            Ok(Some(file))
        })
    }

    /// Replays the file. Nothing goes live and no tool runs: a request that it lacks is an error.
    pub fn replay(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), |path, index| {
            format::parse(&fs::read(path)?, |entry| index.add(entry)).map_err(io::Error::other)?;
            Ok(None)
        })
    }

    fn open(
        path: &Path,
        load: impl FnOnce(&Path, &mut Index) -> io::Result<Option<File>>,
    ) -> Result<Self> {
        let mut index = Index::default();
        let file = load(path, &mut index).map_err(|error| {
            Error::outside_call(failure(path, format_args!("cannot open it: {error}")))
        })?;
        let (index, file) = (Mutex::new(index), file.map(Mutex::new));
        Ok(Self(Arc::new(Shared { path: path.to_owned(), index, file })))
    }

    pub(crate) fn may_go_live(&self) -> bool {
        self.0.file.is_some()
    }

    pub(crate) fn can_answer(&self, asked: &Asked) -> bool {
        self.may_go_live() || lock(&self.0.index).has(asked)
    }

    /// The recorded reply, or `None` if the request is to go live.
    pub(crate) fn replay_reply(
        &self,
        asked: &Asked,
    ) -> Result<Option<(Arc<Reply>, Exchange)>, Failure> {
        let mut index = lock(&self.0.index);
        match index.take(asked) {
            Some(index::Recorded { id, model, reply }) => {
                let exchange = Exchange { recording: self.clone(), id, replayed_from: Some(model) };
                Ok(Some((Arc::new(reply), exchange)))
            }
            None if self.may_go_live() => Ok(None),
            None => {
                let difference = index.difference(asked);
                Err(failure(&self.0.path, format_args!("no reply to this request: {difference}")))
            }
        }
    }

    pub(crate) fn record_reply(&self, asked: &Asked, reply: &Reply) -> Result<Exchange, Failure> {
        let id = self.new_id(asked);
        self.append(&Entry::Exchange {
            id: Cow::Borrowed(&id),
            after: asked.key.1.as_deref().map(Cow::Borrowed),
            model: Cow::Borrowed(&asked.model),
            request: &*asked.request,
            reply: Cow::Borrowed(reply),
        })?;
        Ok(Exchange { recording: self.clone(), id, replayed_from: None })
    }

    /// Made from the request, so that recording again changes no more lines than it must.
    fn new_id(&self, asked: &Asked) -> Arc<str> {
        let mut hasher = DefaultHasher::new();
        asked.key.hash(&mut hasher);
        let hash = hasher.finish();
        let mut index = lock(&self.0.index);
        let mut id = format!("{hash:016x}");
        if index.ids.contains(id.as_str()) {
            id = format!("{id}-{}", index.ids.len());
        }
        let id: Arc<str> = id.into();
        index.ids.insert(id.clone());
        id
    }

    /// One write for each entry, so that a kill can cut only the last.
    fn append(&self, entry: &Entry<'_, &Request>) -> Result<(), Failure> {
        let write = |file: &Mutex<File>| {
            let mut text = serde_json::to_vec_pretty(entry)?;
            text.push(b'\n');
            let mut file = lock(file);
            let length = file.metadata()?.len();
            // On a full disk, take the part back, lest the next entry land in the middle of it.
            file.write_all(&text).inspect_err(|_| drop(truncate(&self.0.path, length)))
        };
        (self.0.file.as_ref().map_or(Ok(()), write))
            .map_err(|error| failure(&self.0.path, format_args!("cannot write it: {error}")))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recording").field(&self.0.path).finish()
    }
}

/// Through a handle of its own: on Windows, one that appends cannot shorten.
fn truncate(path: &Path, length: u64) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(length)
}

fn failure(path: &Path, reason: fmt::Arguments<'_>) -> Failure {
    Failure::new(ErrorKind::Recording, format!("{}: {reason}", path.display()))
}

/// A request, as a recording knows it.
pub(crate) struct Asked {
    request: Arc<Request>,
    key: Key,
    model: Arc<str>,
}

impl Asked {
    pub(crate) fn new(request: &Arc<Request>, model: &str, after: Option<&Exchange>) -> Self {
        let json = serde_json::to_string(request).unwrap_or_default();
        let key = (json, after.map(|exchange| exchange.id.clone()));
        Self { request: request.clone(), key, model: model.into() }
    }
}

/// A request and its reply, in a recording. The reply's tool calls are kept under it.
pub(crate) struct Exchange {
    recording: Recording,
    id: Arc<str>,
    /// The model that gave the reply, if that was in an earlier run.
    pub(crate) replayed_from: Option<Arc<str>>,
}

/// How far an earlier run got with a tool call.
#[derive(Clone)]
pub(crate) enum ToolState {
    NotStarted,
    Started,
    Ended(Outcome),
}

impl Exchange {
    pub(crate) fn is_replayed(&self) -> bool {
        self.replayed_from.is_some()
    }

    pub(crate) fn tool_state(&self, call: usize) -> ToolState {
        let state = lock(&self.recording.0.index).tools.remove(&(self.id.clone(), call));
        state.unwrap_or(ToolState::NotStarted)
    }

    /// Must succeed before the tool runs.
    pub(crate) fn start_tool(
        &self,
        call: usize,
        ToolCall { name, .. }: &ToolCall,
    ) -> Result<(), Failure> {
        if !self.recording.may_go_live() {
            let reason =
                format_args!("no result for a call of `{name}`, and a replay runs no tool");
            return Err(failure(&self.recording.0.path, reason));
        }
        let (exchange, name) = (Cow::Borrowed(&*self.id), name.into());
        self.recording.append(&Entry::ToolStarted { exchange, call, name })
    }

    pub(crate) fn end_tool(&self, call: usize, outcome: &Outcome) -> Result<(), Failure> {
        let (exchange, outcome) = (Cow::Borrowed(&*self.id), Cow::Borrowed(outcome));
        self.recording.append(&Entry::ToolEnded { exchange, call, outcome })
    }
}
