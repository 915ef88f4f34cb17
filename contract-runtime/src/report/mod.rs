//! What happened in a call, and what many calls add up to.

mod failure;
mod log;
mod spending;
mod statistics;
mod table;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

pub use failure::Failure;
pub(crate) use log::Log;
#[doc(hidden)]
pub use log::{Phase, Timer};
pub use spending::Spending;
pub use statistics::{Statistics, Summary};

use crate::model::{Adaptation, Reply, Request, Usage};
use crate::prompt::{Role, ToolCall, ToolResult, Turn};
use crate::{Prompt, Repair, Violations};

/// All that happened in one call of a contract. It holds the prompts and replies.
///
/// It comes from [`with_report`](crate::CallExt::with_report) and from
/// [`Error::report`](crate::Error::report).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The contract's name. It is empty for a future that held several contracts, or none.
    pub name: Cow<'static, str>,
    /// The module that declares it, which tells contracts of one name apart. It is empty for the
    /// builder's.
    pub module: &'static str,
    /// Each request to a model, in the order sent.
    pub attempts: Vec<Attempt>,
    /// Each tool call that a model asked for and the loop took up.
    pub tool_calls: Vec<ToolRun>,
    /// What `pre` found wrong with the arguments.
    pub pre_violations: Violations,
    /// The arguments before and after `pre_remedy`.
    pub input_repair: Option<InputRepair>,
    /// The last failure, even if `graceful` or the body made up for it.
    pub failure: Option<Failure>,
    /// Where the time went.
    pub time: Times,
    /// The contracts that this one called, in the order that they started.
    pub children: Vec<Report>,
    #[serde(skip)]
    pub(crate) history: History,
}

/// The last `ask!` to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub(crate) turns: Vec<Turn>,
    /// The attempt whose answer it took.
    pub(crate) accepted: Option<usize>,
}

impl Report {
    /// The tokens that were spent, by failed attempts and inner contracts too. Replays spend none.
    pub fn usage(&self) -> Usage {
        let own = self.attempts.iter().map(Attempt::usage);
        own.chain(self.children.iter().map(Self::usage)).sum()
    }

    /// What those tokens cost, on the models that have [`Prices`](crate::model::Prices).
    pub fn cost(&self) -> f64 {
        self.by_model().values().fold(0.0, |cost, spending| cost + spending.cost)
    }

    /// The same, for each model that was sent a request.
    pub fn by_model(&self) -> BTreeMap<Arc<str>, Spending> {
        let mut models = BTreeMap::new();
        let mut reports = vec![self];
        while let Some(report) = reports.pop() {
            spending::add(&mut models, &report.attempts);
            reports.extend(&report.children);
        }
        models
    }

    /// The model's last answer, whether or not it passed.
    pub fn last_answer(&self) -> Option<Cow<'_, str>> {
        self.attempts.iter().rev().filter_map(Attempt::answer).find(|answer| !answer.is_empty())
    }

    /// The last `ask!` as a conversation that can go on: what was sent, the tool turns and the
    /// accepted answer, without examples or remedies.
    pub fn conversation(&self) -> Prompt {
        let History { turns, accepted } = &self.history;
        let answer = accepted.and_then(|attempt| self.attempts.get(attempt)?.as_turn());
        turns.iter().cloned().chain(answer).collect()
    }
}

/// One request to a model, and what came of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// Which of the call's `ask!`s sent it, from 0, in the order that they started. `None` for
    /// `pre_remedy`.
    pub ask: Option<usize>,
    /// Why it was sent.
    pub purpose: Purpose,
    /// The pause before it.
    pub pause: Duration,
    /// What was sent.
    pub request: Arc<Request>,
    /// The model that was asked last, unless the call ended first.
    pub model: Option<Arc<str>>,
    /// What came back, if anything did.
    pub reply: Option<Arc<Reply>>,
    /// Whether the reply came from a recording, and so cost nothing.
    pub replayed: bool,
    pub(crate) usage: Usage,
    /// What it cost, if it went live on a model that has [`Prices`](crate::model::Prices).
    pub cost: Option<f64>,
    /// How often the transport had to send it again.
    pub resends: u32,
    /// How long the reply took, with the transport's waits.
    pub elapsed: Duration,
    /// If the reply was a patch, the whole answer with the patch merged in.
    pub patched: Option<Arc<str>>,
    /// What the reader put right.
    pub repairs: Vec<Repair>,
    /// Why the answer was not accepted.
    pub violations: Violations,
}

impl Attempt {
    pub(crate) fn new(
        ask: Option<usize>,
        purpose: Purpose,
        pause: Duration,
        request: Arc<Request>,
    ) -> Self {
        Self {
            ask,
            purpose,
            pause,
            request,
            model: None,
            reply: None,
            replayed: false,
            usage: Usage::default(),
            cost: None,
            resends: 0,
            elapsed: Duration::ZERO,
            patched: None,
            repairs: Vec::new(),
            violations: Violations::new(),
        }
    }

    /// The tokens that it spent. A replay spends none. A request that was dropped, timed out or
    /// broke off is estimated.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// What had to change in the request before the server took it.
    pub fn adaptations(&self) -> &[Adaptation] {
        self.reply.as_ref().map_or(&[], |reply| &reply.adaptations)
    }

    /// The answer that it gave: the reply's text, or the result of its patch.
    pub fn answer(&self) -> Option<Cow<'_, str>> {
        match &self.patched {
            Some(patched) => Some(Cow::Borrowed(patched)),
            None => self.reply.as_ref().map(|reply| reply.text()),
        }
    }

    fn as_turn(&self) -> Option<Turn> {
        // Signed reasoning holds only after the turns that led to it, which a remedy's are not.
        let reply = self.reply.as_ref()?;
        let parts = match self.purpose {
            Purpose::Answer if reply.tool_calls().next().is_none() => reply.parts.clone(),
            _ => vec![self.answer()?.into_owned().into()],
        };
        Some(Turn::new(Role::Assistant, parts))
    }
}

/// Why a request was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Purpose {
    /// For the first answer. After a round of tool calls, that is still what is wanted.
    Answer,
    /// For a whole new answer, after a rejected one.
    #[doc(alias = "re-ask", alias = "retry")]
    Remedy,
    /// For changes to a rejected answer.
    Patch,
    /// For a fresh answer, after the model repeated a rejected one.
    Stall,
    /// For the answer that a token limit cut off.
    CutOff,
    /// For a proper tool call, after one that could not be run.
    ToolCall,
}

/// One tool call, and what came of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolRun {
    /// What the model asked for.
    pub call: ToolCall,
    /// What the model was told. `None` if the call never finished, so that its outcome is unknown.
    pub result: Option<ToolResult>,
    /// Whether the tool was started: not for bad arguments, an unknown name or a recorded call.
    pub ran: bool,
    /// How long it took.
    pub elapsed: Duration,
    /// It has started and not ended, and must not run twice.
    #[serde(skip)]
    pub(crate) is_in_doubt: bool,
}

impl ToolRun {
    pub(crate) fn new(call: ToolCall) -> Self {
        Self { call, result: None, ran: false, elapsed: Duration::ZERO, is_in_doubt: false }
    }

    pub(crate) fn end(&mut self, result: ToolResult) {
        self.result = Some(result);
        self.is_in_doubt = false;
    }
}

/// The arguments as a JSON object, before and after the model repaired them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InputRepair {
    /// As the caller gave them.
    pub before: String,
    /// As `act` and the body got them. `None` if no repair passed.
    pub after: Option<String>,
}

/// Where a call's time went. Each includes the inner contracts that ran during it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Times {
    /// The whole call.
    pub total: Duration,
    /// In `pre`.
    pub pre: Duration,
    /// In `act`.
    pub act: Duration,
    /// Waiting for replies.
    pub model: Duration,
    /// In rounds of tool calls.
    pub tools: Duration,
    /// In `post`.
    pub post: Duration,
}

impl std::ops::AddAssign for Times {
    fn add_assign(&mut self, other: Self) {
        self.total += other.total;
        self.pre += other.pre;
        self.act += other.act;
        self.model += other.model;
        self.tools += other.tools;
        self.post += other.post;
    }
}
