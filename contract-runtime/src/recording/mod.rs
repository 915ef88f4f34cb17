//! Record and replay.

mod format;
mod index;
mod transcript;

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Serialize;

use format::{Entry, HEADER};
use index::Index;
pub(crate) use index::{Lookup, ToolState};
pub(crate) use transcript::Transcript;

use crate::report::Failure;
use crate::{Error, ErrorKind, Result, lock};

/// A file of requests, replies and tool calls, for [`recorded`](crate::CallExt::recorded). Cheap to
/// clone, and safe to share between concurrent calls.
///
/// It holds prompts and replies, and no key.
#[derive(Clone)]
pub struct Recording {
    shared: Arc<Shared>,
    /// The last exchange of each `ask!` that has failed in this call since a tool last started.
    failures: Arc<Mutex<Vec<String>>>,
}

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
            Error::outside_call(failure(path, &format!("cannot open it: {error}")))
        })?;
        let (index, file) = (Mutex::new(index), file.map(Mutex::new));
        let shared = Arc::new(Shared { path: path.to_owned(), index, file });
        Ok(Self { shared, failures: Arc::default() })
    }

    pub(crate) fn may_go_live(&self) -> bool {
        self.shared.file.is_some()
    }

    /// The same file, for one call and all that is inside it.
    pub(crate) fn for_call(&self) -> Self {
        Self { shared: self.shared.clone(), failures: Arc::default() }
    }

    fn path(&self) -> &Path {
        &self.shared.path
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        lock(&self.shared.index)
    }

    /// One write for each entry, so that a kill can cut only the last.
    fn append(&self, entry: &Entry<'_, impl Serialize>) -> Result<(), Failure> {
        let write = |file: &Mutex<File>| {
            let mut text = serde_json::to_vec_pretty(entry)?;
            text.push(b'\n');
            let mut file = lock(file);
            let length = file.metadata()?.len();
            // On a full disk, take the part back, lest the next entry land in the middle of it.
            file.write_all(&text).inspect_err(|_| drop(truncate(self.path(), length)))
        };
        let Some(file) = &self.shared.file else { return Ok(()) };
        write(file).map_err(|error| failure(self.path(), &format!("cannot write it: {error}")))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recording").field(&self.path()).finish()
    }
}

/// Through a handle of its own: on Windows, one that appends cannot shorten.
fn truncate(path: &Path, length: u64) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(length)
}

fn failure(path: &Path, reason: &str) -> Failure {
    Failure::new(ErrorKind::Recording, format!("{}: {reason}", path.display()))
}
