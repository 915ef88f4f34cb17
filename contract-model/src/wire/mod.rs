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
pub(super) use anthropic::ANTHROPIC;
pub(super) use failure::{classify, seconds};
#[cfg(feature = "gemini")]
pub(super) use gemini::GEMINI;
pub(super) use openai::OPENAI;
pub(super) use quirks::Quirks;

use super::{ModelError, Reply, Request};
use contract_reader::Dialect;

/// One way of writing requests and reading replies.
pub(super) struct Format {
    /// Gives the body of the request.
    pub(super) write: fn(&Call<'_>) -> Result<Vec<u8>, ModelError>,
    /// Starts on a reply.
    pub(super) draft: fn() -> Box<dyn Draft>,
}

impl Format {
    /// The reply in a whole body.
    pub(super) fn read(&self, call: &Call<'_>, body: &[u8]) -> Result<Reply, ModelError> {
        let mut draft = (self.draft)();
        match draft.add_body(body)? {
            Step::Error => classify(200, body),
            Step::Grew(_) | Step::End => draft.finish(call),
        }
    }
}

/// The reply so far. A body and a stream fill the same draft, so they give the same reply.
pub(super) trait Draft: Send {
    fn add_body(&mut self, body: &[u8]) -> Result<Step, ModelError>;

    /// Takes one event's data, and appends to `text` what it adds to the answer.
    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Step, ModelError>;

    /// Whether the stream may close here, in a format that has no last event.
    fn may_end(&self) -> bool {
        false
    }

    fn finish(self: Box<Self>, call: &Call<'_>) -> Result<Reply, ModelError>;
}

/// What a body or an event did to a [`Draft`].
pub(super) enum Step {
    /// The reply grew by about so many bytes. None at all is a heartbeat, whatever its form.
    Grew(usize),
    /// Nothing more will come.
    End,
    /// It holds an error, for [`classify`] to read.
    Error,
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
