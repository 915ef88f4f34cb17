//! The exchanges of one `ask!`, each of which follows the one before.

use std::borrow::Cow;
use std::sync::Arc;

use super::format::Entry;
use super::index::{Key, Lookup, Miss, Recorded, ToolState};
use super::{Recording, failure};
use crate::lock;
use crate::model::{Reply, Request};
use crate::report::Failure;
use crate::tools::ToolOutcome;

pub(crate) struct Transcript {
    recording: Recording,
    exchanges: Vec<(Key, Recorded)>,
    /// Whether the latest reply was paid for earlier.
    is_replayed: bool,
    /// The `ask!` got its answer, or none that was valid.
    has_ended: bool,
}

impl Transcript {
    pub(crate) fn new(recording: Recording) -> Self {
        Self { recording, exchanges: Vec::new(), is_replayed: false, has_ended: false }
    }

    pub(crate) fn is_replayed(&self) -> bool {
        self.is_replayed
    }

    /// `request` as the next of this transcript.
    pub(crate) fn lookup(&self, request: &Request, model: &str) -> Lookup {
        let json = serde_json::to_string(request).unwrap_or_default();
        let key = (json, self.exchanges.last().map(|(_, latest)| latest.id.clone()));
        Lookup { key, model: model.into(), may_go_live: self.recording.may_go_live() }
    }

    /// The recorded reply and the model that gave it, or `None` if the request is to go live.
    pub(crate) fn replay(&mut self, lookup: &Lookup) -> Result<Option<&Recorded>, Failure> {
        let mut index = self.recording.index();
        let recorded = index.take(lookup);
        self.is_replayed = recorded.is_some();
        match recorded {
            Some(recorded) => {
                self.exchanges.push((lookup.key.clone(), recorded));
                Ok(self.exchanges.last().map(|(_, latest)| latest))
            }
            None if lookup.may_go_live => Ok(None),
            None => {
                let Miss { reason, excerpts } = index.explain_miss(lookup);
                let reason = format!("no reply to this request: {reason}");
                Err(Failure { detail: excerpts, ..failure(self.recording.path(), &reason) })
            }
        }
    }

    pub(crate) fn record(
        &mut self,
        Lookup { key, model, .. }: Lookup,
        request: &Request,
        reply: &Arc<Reply>,
    ) -> Result<(), Failure> {
        let id = self.recording.index().new_id(&key);
        self.recording.append(&Entry::Exchange {
            id: Cow::Borrowed(&id),
            after: key.1.as_deref().map(Cow::Borrowed),
            model: Cow::Borrowed(&model),
            request,
            reply: Cow::Borrowed(reply),
        })?;
        self.exchanges.push((key, Recorded { id, model, reply: reply.clone() }));
        Ok(())
    }

    /// Whether a failure only repeats that of an earlier run, which started no tool after it.
    /// Another answer could make that tool's request a new one, and so run it again.
    pub(crate) fn may_start_over(&self) -> bool {
        self.is_replayed && !self.recording.index().settled.contains(self.latest())
    }

    pub(crate) fn can_answer(&self, lookup: &Lookup) -> bool {
        lookup.may_go_live || self.recording.index().has(lookup)
    }

    pub(crate) fn accept(&mut self) {
        self.has_ended = true;
    }

    pub(crate) fn give_up(&mut self) {
        self.has_ended = true;
        lock(&self.recording.failures).push(self.latest().to_owned());
    }

    /// How far an earlier try got with this call of the latest reply.
    pub(crate) fn tool_state(&self, call: usize) -> Option<ToolState> {
        self.recording.index().tools.get(self.latest())?.get(&call).cloned()
    }

    /// Must succeed before the tool runs.
    pub(crate) fn start_tool(&self, call: usize, name: &str) -> Result<(), Failure> {
        if !self.recording.may_go_live() {
            let reason = format!("no result for a call of `{name}`, and a replay runs no tool");
            return Err(failure(self.recording.path(), &reason));
        }
        let after_failures = std::mem::take(&mut *lock(&self.recording.failures));
        let (exchange, name) = (self.latest().into(), name.into());
        self.note(Entry::ToolStarted { exchange, call, name, after_failures })
    }

    pub(crate) fn end_tool(&self, call: usize, outcome: &ToolOutcome) -> Result<(), Failure> {
        let (exchange, outcome) = (self.latest().into(), Cow::Borrowed(outcome));
        self.note(Entry::ToolEnded { exchange, call, outcome })
    }

    fn note(&self, entry: Entry<'_, &serde_json::value::RawValue>) -> Result<(), Failure> {
        self.recording.append(&entry)?;
        self.recording.index().add(entry);
        Ok(())
    }

    fn latest(&self) -> &str {
        self.exchanges.last().map_or("", |(_, latest)| &latest.id)
    }
}

/// An `ask!` that was cut short gives its exchanges back, so that a retry in this process goes on
/// from them, as one in the next would.
impl Drop for Transcript {
    fn drop(&mut self) {
        let mut index = self.recording.index();
        for (key, recorded) in self.exchanges.drain(..) {
            if self.has_ended {
                index.tools.remove(&*recorded.id);
            } else if self.recording.may_go_live() {
                index.give_back(key, recorded);
            }
        }
    }
}
