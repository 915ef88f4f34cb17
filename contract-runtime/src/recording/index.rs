//! What a recording has to replay, by request.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use serde_json::value::RawValue;

use super::format::{Entry, compact};
use crate::excerpt;
use crate::model::Reply;
use crate::tools::ToolOutcome;

/// A request as compact JSON, and the exchange that it follows.
pub(super) type Key = (String, Option<Arc<str>>);

#[derive(Default)]
pub(super) struct Index {
    /// Each is replayed once, in the order recorded.
    unused: HashMap<Key, VecDeque<Recorded>>,
    ids: HashSet<Arc<str>>,
    /// By exchange, and by the call's place in its reply.
    pub(super) tools: HashMap<String, HashMap<usize, ToolState>>,
    /// Exchanges that ended in a failure, after which the call started a tool.
    pub(super) settled: HashSet<String>,
}

/// A request, as a recording knows it.
pub(crate) struct Asked {
    pub(super) key: Key,
    pub(super) model: Arc<str>,
    pub(super) may_go_live: bool,
}

pub(crate) struct Recorded {
    pub(super) id: Arc<str>,
    pub(crate) model: Arc<str>,
    pub(crate) reply: Arc<Reply>,
}

#[derive(Clone)]
pub(crate) enum ToolState {
    Started,
    Ended(ToolOutcome),
}

impl Index {
    pub(super) fn add(&mut self, entry: Entry<'_, &RawValue>) {
        let (exchange, call, state) = match entry {
            Entry::Exchange { id, after, model, request, reply } => {
                let (id, reply) = (Arc::<str>::from(id), Arc::new(reply.into_owned()));
                self.ids.insert(id.clone());
                let like = self.like((compact(request.get()), after.map(Arc::from)));
                return like.push_back(Recorded { id, model: model.into(), reply });
            }
            Entry::ToolStarted { exchange, call, after_failures, .. } => {
                self.settled.extend(after_failures);
                (exchange, call, ToolState::Started)
            }
            Entry::ToolEnded { exchange, call, outcome } => {
                (exchange, call, ToolState::Ended(outcome.into_owned()))
            }
        };
        self.tools.entry(exchange.into_owned()).or_default().insert(call, state);
    }

    pub(super) fn give_back(&mut self, key: Key, recorded: Recorded) {
        self.like(key).push_front(recorded);
    }

    fn like(&mut self, key: Key) -> &mut VecDeque<Recorded> {
        self.unused.entry(key).or_insert_with(|| VecDeque::with_capacity(1))
    }

    /// Made from the request, so that recording again changes no more lines than it must.
    pub(super) fn new_id(&mut self, key: &Key) -> Arc<str> {
        let mut id = format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(key));
        if self.ids.contains(id.as_str()) {
            id = format!("{id}-{}", self.ids.len());
        }
        let id: Arc<str> = id.into();
        self.ids.insert(id.clone());
        id
    }

    pub(super) fn has(&self, asked: &Asked) -> bool {
        self.unused.get(&asked.key).is_some_and(|like| like.iter().any(|one| one.answers(asked)))
    }

    pub(super) fn take(&mut self, asked: &Asked) -> Option<Recorded> {
        let like = self.unused.get_mut(&asked.key)?;
        like.remove(like.iter().position(|one| one.answers(asked))?)
    }

    /// How `asked` differs from the nearest request that was recorded.
    pub(super) fn difference(&self, asked: &Asked) -> String {
        if let Some(like) = self.unused.get(&asked.key) {
            return like.front().map_or_else(
                || "it has been replayed as often as it was recorded".to_owned(),
                |other| format!("it was recorded with {}, not {}", other.model, asked.model),
            );
        }
        let (request, after) = &asked.key;
        let overlap = |other: &str| {
            let start = common(request.bytes(), other.bytes());
            let end = common(request.bytes().skip(start).rev(), other.bytes().skip(start).rev());
            (start + end, start)
        };
        let keys = self.unused.keys();
        let nearest = keys.max_by_key(|(other, follows)| (follows == after, overlap(other), other));
        let Some((nearest, _)) = nearest else { return "the recording is empty".into() };
        if nearest == request {
            return "it was recorded only after other requests than this call's".into();
        }
        let same = overlap(nearest).1.saturating_sub(40);
        let from = (0..=same).rfind(|&at| request.is_char_boundary(at)).unwrap_or(0);
        let [recorded, asked] = [nearest, request].map(|text| excerpt(&text[from..], 120));
        format!(
            "it differs from the nearest one here:\n  recorded: {recorded}\n  asked:    {asked}"
        )
    }
}

impl Recorded {
    /// A named model never answers for another. A script or a closure has no name: it stands in
    /// for any model in a test, but a dry run on it must not answer for the real one.
    fn answers(&self, asked: &Asked) -> bool {
        let is_named = |model: &str| model.contains('/');
        self.model == asked.model
            || !is_named(&asked.model)
            || !is_named(&self.model) && !asked.may_go_live
    }
}

fn common(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}
