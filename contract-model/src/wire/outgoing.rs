//! A request on its way to one server.

use contract_reader::Dialect;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Api, Quirks};
use crate::{Adaptation, Effort, Request};

/// A request, and how this server wants it. Formats read the request's options through its
/// methods, which apply the adaptations.
#[derive(Clone, Copy)]
pub(crate) struct Outgoing<'a> {
    pub(crate) request: &'a Request,
    pub(crate) api: Api,
    /// Who owns the opaque parts of its replies, and alone gets them back.
    pub(crate) provider: &'a str,
    pub(crate) model: &'a str,
    /// `None` if native structured output is off.
    pub(crate) dialect: Option<Dialect>,
    pub(crate) quirks: &'a Quirks,
    pub(crate) adaptations: &'a [Adaptation],
    pub(crate) is_listened_to: bool,
    /// The token limit in the user's `extra_body`, which goes in place of ours.
    pub(crate) extra_limit: Option<u32>,
    /// The token that asks for the rest of a paused reply.
    #[cfg(feature = "http")]
    pub(crate) continuation: Option<&'a str>,
}

/// Anthropic requires a limit. This one leaves room for thinking, and the loop raises it for a reply
/// that is cut off.
const ANTHROPIC_LIMIT: u32 = 16_000;
/// Anthropic wants a reply that may be longer than this streamed, lest the connection go idle.
const LONGEST_UNSTREAMED: u32 = 21_333;

impl<'a> Outgoing<'a> {
    pub(crate) fn has(&self, adaptation: &Adaptation) -> bool {
        self.adaptations.contains(adaptation)
    }

    /// Whether the server has not refused this optional field.
    pub(crate) fn allows(&self, field: &str) -> bool {
        !self.adaptations.iter().any(|it| matches!(it, Adaptation::Without(name) if name == field))
    }

    pub(crate) fn streams(&self) -> bool {
        let is_long = self.api == Api::Anthropic && self.max_tokens() > Some(LONGEST_UNSTREAMED);
        (self.is_listened_to || is_long) && !self.has(&Adaptation::NoStream)
    }

    /// The schema for native structured output. With one, some servers never call a tool.
    pub(crate) fn schema(&self) -> Option<&'a RawValue> {
        if self.may_call_tools() || self.has(&Adaptation::NoSchema) {
            return None;
        }
        self.request.shape.as_ref()?.native(self.dialect?)
    }

    pub(crate) fn max_tokens(&self) -> Option<u32> {
        let lowered = self.adaptations.iter().find_map(|it| match it {
            Adaptation::TokenLimit(limit) => Some(*limit),
            _ => None,
        });
        let required = (self.api == Api::Anthropic).then_some(ANTHROPIC_LIMIT);
        lowered.or(self.request.max_tokens).or(required)
    }

    pub(crate) fn effort(&self) -> Option<Effort> {
        if self.has(&Adaptation::NoEffort) {
            return None;
        }
        let nearest = self.adaptations.iter().find_map(|it| match it {
            Adaptation::NearestEffort(effort) => Some(*effort),
            _ => None,
        });
        nearest.or(self.request.effort)
    }

    /// The effort as tokens to think for, if the model takes it so.
    #[cfg(feature = "http")]
    pub(super) fn thinking_budget(&self) -> Option<u32> {
        if !self.has(&Adaptation::ThinkingBudget) {
            return None;
        }
        let budget = match self.effort()? {
            Effort::None => 0,
            Effort::Low => 2048,
            Effort::Medium => 6144,
            Effort::High => 12_000,
            // The most that every model with a budget takes.
            Effort::XHigh | Effort::Max => 24_576,
        };
        // Thinking counts against the limit, and the answer needs room too.
        Some(self.max_tokens().map_or(budget, |limit| budget.min(limit - limit / 4)))
    }

    /// The sampling options that go as they are, under this server's names.
    pub(crate) fn plain_options(&self) -> impl Iterator<Item = (&'static str, serde_json::Value)> {
        let options = self.request.plain_options(self.api).map(|(name, value)| {
            let renamed = self.quirks.renamed.iter().find(|(usual, _)| *usual == name);
            (renamed.map_or(name, |(_, own)| *own), value)
        });
        options.filter(|(name, _)| self.allows(name))
    }

    /// The system turn, unless it is empty or goes in the first user turn.
    pub(super) fn system(&self) -> Option<&'a str> {
        let system = &*self.request.system;
        let is_sent = !self.has(&Adaptation::NoSystemTurn) && !system.trim().is_empty();
        is_sent.then_some(system)
    }

    pub(super) fn may_call_tools(&self) -> bool {
        !self.request.forbid_calls && !self.request.tools.is_empty()
    }

    pub(super) fn forbids_calls(&self) -> bool {
        self.request.forbid_calls && !self.request.tools.is_empty()
    }
}

/// [`Outgoing::plain_options`], to be flattened into a body.
pub(super) struct PlainOptions<'a>(pub(super) Outgoing<'a>);

impl Serialize for PlainOptions<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.plain_options())
    }
}
