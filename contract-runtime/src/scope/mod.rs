//! What a call site hands to the contracts inside it. All the rules for nesting are here.

mod deadline;
mod feed;

use std::sync::Arc;

pub(crate) use deadline::Deadline;
pub use feed::RetryReason;
pub(crate) use feed::{Feed, PartialSink, Update};

use crate::options::ModelRef;
use crate::report::Log;
use crate::{Budget, Policy, Recording};

tokio::task_local! {
    static CURRENT: Arc<Scope>;
}

#[derive(Clone, Default)]
pub(crate) struct Scope {
    // These reach the next contract only.
    pub(crate) using: Option<ModelRef>,
    pub(crate) policy: Option<Box<Policy>>,
    pub(crate) feed: Option<Arc<Feed>>,
    pub(crate) collectors: Vec<Arc<Log>>,
    pub(crate) parent: Option<Arc<Log>>,
    // These reach everything inside.
    pub(crate) inherited: Option<ModelRef>,
    pub(crate) script: Option<ModelRef>,
    pub(crate) recording: Option<Recording>,
    pub(crate) budgets: Vec<Budget>,
    /// That of a call site's `timeout`, once its contract has started.
    pub(crate) deadline: Option<Deadline>,
}

impl Scope {
    pub(crate) fn current() -> Option<Arc<Self>> {
        CURRENT.try_with(Arc::clone).ok()
    }

    pub(crate) fn enter<R>(self: Arc<Self>, work: impl FnOnce() -> R) -> R {
        CURRENT.sync_scope(self, work)
    }

    pub(crate) fn using(model: ModelRef) -> Self {
        let script = if model.is_script() { Some(model.clone()) } else { None };
        Self { using: Some(model), script, ..Self::default() }
    }

    pub(crate) fn within(budget: Budget) -> Self {
        Self { budgets: vec![budget], ..Self::default() }
    }

    /// For a stream that is made now. It keeps what is set around it, wherever it is drained.
    pub(crate) fn streaming(feed: Arc<Feed>) -> Self {
        let own = Self { feed: Some(feed), ..Self::default() };
        match Self::current() {
            Some(around) => own.inside(&around),
            None => own,
        }
    }

    /// Gathers the contracts that start inside it in `log`.
    pub(crate) fn collecting(log: &Arc<Log>) -> Self {
        Self { collectors: vec![log.clone()], ..Self::default() }
    }

    /// This scope, placed inside `outer`.
    pub(crate) fn inside(self, outer: &Self) -> Self {
        let mut collectors = self.collectors;
        for collector in &outer.collectors {
            if !collectors.iter().any(|known| Arc::ptr_eq(known, collector)) {
                collectors.push(collector.clone());
            }
        }
        let mut budgets = self.budgets;
        for budget in &outer.budgets {
            if !budgets.contains(budget) {
                budgets.push(budget.clone());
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
            budgets,
            parent: self.parent.or_else(|| outer.parent.clone()),
            inherited: self.inherited.or_else(|| outer.inherited.clone()),
            script: outer.script.clone().or(self.script),
            // The outermost covers everything, but nothing inside a replay may go live.
            recording: (outer.recording.iter().chain(&self.recording))
                .min_by_key(|recording| recording.may_go_live())
                .cloned(),
            deadline: Deadline::earlier(self.deadline, outer.deadline),
        }
    }

    /// When a call that starts now in this scope must end.
    pub(crate) fn call_deadline(&self) -> Option<Deadline> {
        let timeout = self.policy.as_ref().and_then(|policy| policy.time_limit());
        let deadline = Deadline::earlier(self.deadline, timeout.map(Deadline::after));
        Deadline::earlier(deadline, self.budget_deadline())
    }

    pub(crate) fn budget_deadline(&self) -> Option<Deadline> {
        self.budgets.iter().filter_map(Budget::deadline).min().map(Deadline::of_budget)
    }

    /// Whether anyone could read the report of a call that is dropped in this scope.
    pub(crate) fn is_observed(&self) -> bool {
        self.parent.is_some() || !self.collectors.is_empty()
    }

    /// Registers a contract that starts in this scope, and gives the scope of its own code.
    pub(crate) fn open(&self, log: &Arc<Log>, deadline: Option<Deadline>) -> Self {
        for collector in self.parent.iter().chain(&self.collectors) {
            collector.adopt(log);
        }
        Self {
            parent: Some(log.clone()),
            inherited: self.using.as_ref().or(self.inherited.as_ref()).cloned(),
            script: self.script.clone(),
            recording: self.recording.clone(),
            budgets: self.budgets.clone(),
            deadline,
            ..Self::default()
        }
    }

    /// The model that replaces the next contract's `model` and `remedy_model`, if any does.
    pub(crate) fn imposed_model(&self) -> Option<&ModelRef> {
        self.script.as_ref().or(self.using.as_ref())
    }
}
