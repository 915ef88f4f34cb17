//! What a recording has to replay, by request.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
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
pub(crate) struct Lookup {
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

    pub(super) fn has(&self, lookup: &Lookup) -> bool {
        self.unused.get(&lookup.key).is_some_and(|like| like.iter().any(|one| one.answers(lookup)))
    }

    pub(super) fn take(&mut self, lookup: &Lookup) -> Option<Recorded> {
        let like = self.unused.get_mut(&lookup.key)?;
        like.remove(like.iter().position(|one| one.answers(lookup))?)
    }

    /// Why nothing answers `lookup`.
    pub(super) fn explain_miss(&self, lookup: &Lookup) -> Miss {
        if let Some(like) = self.unused.get(&lookup.key) {
            return match like.front() {
                Some(other) => {
                    Miss::new(format!("it was recorded with {}, not {}", other.model, lookup.model))
                }
                None => Miss::new("it has been replayed as often as it was recorded"),
            };
        }
        let (request, after) = &lookup.key;
        let shared_start = |other: &str| common(request.bytes(), other.bytes());
        let shared_ends = |other: &str| {
            let start = shared_start(other);
            start + common(request.bytes().skip(start).rev(), other.bytes().skip(start).rev())
        };
        let keys = self.unused.keys();
        let nearest =
            keys.max_by_key(|(other, follows)| (follows == after, shared_ends(other), other));
        let Some((nearest, _)) = nearest else { return Miss::new("the recording is empty") };
        if nearest == request {
            return Miss::new("it was recorded only after other requests than this call's");
        }
        let context = shared_start(nearest).saturating_sub(40);
        let from = (0..=context).rfind(|&at| request.is_char_boundary(at)).unwrap_or(0);
        let [recorded, asked] = [nearest, request].map(|text| excerpt(&text[from..], 120));
        Miss {
            reason: format!(
                "it differs from the nearest one in {}; `Error::detail` shows where",
                differing_fields(nearest, request)
            ),
            excerpts: Some(format!("recorded: {recorded}\nasked:    {asked}")),
        }
    }
}

/// Why a recording has no reply to a request.
pub(super) struct Miss {
    pub(super) reason: String,
    /// Where the request differs from the nearest one. This is the user's text.
    pub(super) excerpts: Option<String>,
}

impl Miss {
    fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), excerpts: None }
    }
}

/// The fields in which two requests differ, such as "`system`, `turns`".
fn differing_fields(one: &str, other: &str) -> String {
    let fields = |json| serde_json::from_str::<BTreeMap<&str, &RawValue>>(json).unwrap_or_default();
    let (one, other) = (fields(one), fields(other));
    let names: BTreeSet<_> = one.keys().chain(other.keys()).collect();
    let differing = names.into_iter().filter(|name| {
        one.get(*name).map(|value| value.get()) != other.get(*name).map(|value| value.get())
    });
    differing.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

impl Recorded {
    /// A named model never answers for another. A script or a closure has no name: it stands in
    /// for any model in a test, but a dry run on it must not answer for the real one.
    fn answers(&self, lookup: &Lookup) -> bool {
        let is_named = |model: &str| model.contains('/');
        self.model == lookup.model
            || !is_named(&lookup.model)
            || !is_named(&self.model) && !lookup.may_go_live
    }
}

fn common(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}
