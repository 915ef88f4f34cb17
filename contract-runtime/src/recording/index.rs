//! What a recording held when it was opened, by request.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use serde_json::value::RawValue;

use super::format::{Entry, compact};
use super::{Asked, ToolState};
use crate::excerpt;
use crate::model::Reply;

/// A request as compact JSON, and the exchange that it follows.
pub(super) type Key = (String, Option<Arc<str>>);

#[derive(Default)]
pub(super) struct Index {
    /// Each is replayed once, in the order recorded.
    unused: HashMap<Key, VecDeque<Recorded>>,
    pub(super) ids: HashSet<Arc<str>>,
    pub(super) tools: HashMap<(Arc<str>, usize), ToolState>,
}

pub(super) struct Recorded {
    pub(super) id: Arc<str>,
    pub(super) model: Arc<str>,
    pub(super) reply: Reply,
}

impl Index {
    pub(super) fn add(&mut self, entry: Entry<'_, &RawValue>) {
        match entry {
            Entry::Exchange { id, after, model, request, reply } => {
                let id: Arc<str> = id.into();
                self.ids.insert(id.clone());
                let like = self.unused.entry((compact(request.get()), after.map(Arc::from)));
                like.or_insert_with(|| VecDeque::with_capacity(1)).push_back(Recorded {
                    id,
                    model: model.into(),
                    reply: reply.into_owned(),
                });
            }
            Entry::ToolStarted { exchange, call, .. } => {
                self.tools.insert((exchange.into(), call), ToolState::Started);
            }
            Entry::ToolEnded { exchange, call, outcome } => {
                self.tools.insert((exchange.into(), call), ToolState::Ended(outcome.into_owned()));
            }
        }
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
    /// One named model never answers for another. A script, a closure or no model at all matches any.
    fn answers(&self, asked: &Asked) -> bool {
        *self.model == *asked.model || !self.model.contains('/') || !asked.model.contains('/')
    }
}

fn common(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}
