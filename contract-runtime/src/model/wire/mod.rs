//! The providers' JSON formats. Nothing here does I/O.

// Without a client, only the conversions for `Model::from_fn` are reached.
#![cfg_attr(not(feature = "openai"), allow(dead_code, unused_imports))]

#[cfg(feature = "anthropic")]
mod anthropic;
mod failure;
#[cfg(feature = "gemini")]
mod gemini;
mod json;
mod openai;
mod pieces;
mod quirks;

use serde_json::value::RawValue;

#[cfg(feature = "anthropic")]
pub(super) use anthropic::Anthropic;
pub(super) use failure::{classify, seconds};
#[cfg(feature = "gemini")]
pub(super) use gemini::Gemini;
pub(super) use openai::OpenAi;
pub(super) use quirks::Quirks;

use super::{ModelError, Reply, Request};
use crate::shape::Dialect;

/// One way of writing requests and reading replies.
pub(super) trait Format: Sync {
    /// The body of the request.
    fn write(&self, call: &Call<'_>) -> Result<Vec<u8>, ModelError>;

    /// The reply in a whole body.
    fn read(&self, call: &Call<'_>, body: &[u8]) -> Result<Reply, ModelError>;

    /// Starts on a streamed reply.
    fn assemble(&self) -> Box<dyn Assembly>;
}

/// A reply that arrives as server-sent events.
pub(super) trait Assembly: Send {
    /// Takes one event's data, and appends to `text` what it adds to the answer.
    fn take(&mut self, data: &[u8], text: &mut String) -> Result<Step, ModelError>;

    /// Whether the stream's terminal marker has come.
    fn is_whole(&self) -> bool;

    fn finish(self: Box<Self>, call: &Call<'_>) -> Result<Reply, ModelError>;
}

/// What an event did to an [`Assembly`].
pub(super) enum Step {
    /// The reply grew by about so many bytes. None at all is a heartbeat, whatever its form.
    Grew(usize),
    /// Nothing more will come.
    End,
}

/// A request, and how this server wants it.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) request: &'a Request,
    /// The provider's prefix, which owns the opaque parts of its replies.
    pub(super) provider: &'a str,
    pub(super) model: &'a str,
    pub(super) dialect: Dialect,
    pub(super) quirks: Quirks,
    pub(super) is_listened_to: bool,
}

impl<'a> Call<'a> {
    pub(super) fn streams(&self) -> bool {
        self.is_listened_to && !self.quirks.has(Quirks::NO_STREAM)
    }

    /// The schema for native structured output. With one, some servers never call a tool.
    pub(super) fn schema(&self) -> Option<&'a RawValue> {
        let Request { shape, tools, forbid_calls, .. } = self.request;
        let is_wanted = !self.quirks.has(Quirks::NO_SCHEMA) && (tools.is_empty() || *forbid_calls);
        shape.as_ref().filter(|_| is_wanted)?.native(self.dialect)
    }

    /// The system turn, unless it is empty or goes in the first user turn.
    fn system(&self) -> Option<&'a str> {
        let system = &*self.request.system;
        (!self.quirks.has(Quirks::NO_SYSTEM_TURN) && !system.trim().is_empty()).then_some(system)
    }

    fn forbids_calls(&self) -> bool {
        self.request.forbid_calls && !self.request.tools.is_empty()
    }
}
