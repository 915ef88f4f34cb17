//! What a call site hands to the contracts inside it. All the rules for nesting are here.

mod feed;

use std::sync::Arc;

pub use feed::RetryReason;
pub(crate) use feed::{Feed, Follower, News};

use crate::options::Choice;
use crate::report::Log;
use crate::{Policy, Recording};

tokio::task_local! {
    static CURRENT: Arc<Scope>;
}

#[derive(Clone, Default)]
pub(crate) struct Scope {
    // These reach the next contract only.
    pub(crate) using: Option<Choice>,
    pub(crate) policy: Option<Box<Policy>>,
    pub(crate) feed: Option<Arc<Feed>>,
    pub(crate) collectors: Vec<Arc<Log>>,
    pub(crate) parent: Option<Arc<Log>>,
    // These reach everything inside.
    pub(crate) inherited: Option<Choice>,
    pub(crate) script: Option<Choice>,
    pub(crate) recording: Option<Recording>,
}

impl Scope {
    pub(crate) fn current() -> Option<Arc<Self>> {
        CURRENT.try_with(Arc::clone).ok()
    }

    pub(crate) fn enter<R>(self: Arc<Self>, work: impl FnOnce() -> R) -> R {
        CURRENT.sync_scope(self, work)
    }

    pub(crate) fn using(model: Choice) -> Self {
        let script = model.is_script().then(|| model.clone());
        Self { using: Some(model), script, ..Self::default() }
    }

    /// This scope, placed inside `outer`.
    pub(crate) fn inside(self, outer: &Self) -> Self {
        let mut collectors = self.collectors;
        for collector in &outer.collectors {
            if !collectors.iter().any(|known| Arc::ptr_eq(known, collector)) {
                collectors.push(collector.clone());
            }
        }
        Self {
            using: self.using.or_else(|| outer.using.clone()),
            policy: match (self.policy, &outer.policy) {
                (Some(inner), Some(outer)) => Some(Box::new(inner.or(outer))),
                (inner, outer) => inner.or_else(|| outer.clone()),
            },
            feed: self.feed.or_else(|| outer.feed.clone()),
            collectors,
            parent: self.parent.or_else(|| outer.parent.clone()),
            inherited: self.inherited.or_else(|| outer.inherited.clone()),
            script: outer.script.clone().or(self.script),
            // The outermost covers everything, but nothing inside a replay may go live.
            recording: (outer.recording.iter().chain(&self.recording))
                .min_by_key(|recording| recording.may_go_live())
                .cloned(),
        }
    }

    /// Registers a contract that starts in this scope, and gives the scope of its own code.
    pub(crate) fn open(&self, log: &Arc<Log>) -> Self {
        for reader in self.parent.iter().chain(&self.collectors) {
            reader.adopt(log);
        }
        Self {
            parent: Some(log.clone()),
            inherited: self.using.as_ref().or(self.inherited.as_ref()).cloned(),
            script: self.script.clone(),
            recording: self.recording.clone(),
            ..Self::default()
        }
    }

    /// The model that replaces the next contract's `model` and `remedy_model`, if any does.
    pub(crate) fn imposed_model(&self) -> Option<&Choice> {
        self.script.as_ref().or(self.using.as_ref())
    }
}
