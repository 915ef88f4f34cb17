//! The providers' JSON formats. Nothing here does I/O.
//!
//! Each format writes an [`Outgoing`] request as a body, and has a [`Decoder`] for the response.
//! Without a client only Chat Completions is built, for [`Request::to_openai`](crate::Request).

#[cfg(feature = "http")]
mod anthropic;
mod cache;
mod chat;
mod conversation;
mod failure;
#[cfg(feature = "http")]
mod gemini;
mod json;
mod media;
mod outgoing;
mod quirks;
#[cfg(feature = "http")]
mod responses;
mod stop;
mod usage;

#[cfg(feature = "http")]
pub(crate) use failure::{read_error, seconds};
pub(crate) use outgoing::Outgoing;
pub(crate) use quirks::Quirks;
#[cfg(feature = "http")]
pub(crate) use quirks::{CallIds, EffortField, Pdfs};

use crate::{ModelError, Reply};

/// A way of writing requests and reading replies.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only a client picks a format"))]
pub(crate) enum Api {
    /// `OpenAI`'s Chat Completions, which most servers speak.
    Chat,
    /// `OpenAI`'s Responses.
    Responses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
}

/// All that a client needs of an [`Api`].
#[cfg(feature = "http")]
#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// Gives the body of a request.
    pub(crate) write: fn(&Outgoing<'_>) -> Result<Vec<u8>, crate::InvalidRequest>,
    pub(crate) decoder: fn() -> Box<dyn Decoder>,
}

#[cfg(feature = "http")]
impl Api {
    /// Its format, or the cargo feature that it lacks. A format that is off is never linked.
    pub(crate) fn format(self) -> Result<Format, &'static str> {
        match self {
            Self::Chat if cfg!(feature = "openai") => Ok(chat::FORMAT),
            Self::Responses if cfg!(feature = "openai") => Ok(responses::FORMAT),
            Self::Chat | Self::Responses => Err("openai"),
            Self::Anthropic if cfg!(feature = "anthropic") => Ok(anthropic::FORMAT),
            Self::Anthropic => Err("anthropic"),
            Self::Gemini if cfg!(feature = "gemini") => Ok(gemini::FORMAT),
            Self::Gemini => Err("gemini"),
        }
    }
}

/// The reply so far. A body and a stream fill the same decoder, so they give the same reply.
pub(crate) trait Decoder: Send {
    fn add_body(&mut self, body: &[u8]) -> Result<Progress, ModelError>;

    /// Takes one event's data, and appends to `text` what it adds to the answer.
    #[cfg(feature = "http")]
    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Progress, ModelError>;

    /// Whether the reply is whole if the stream closes here, without a last event.
    #[cfg(feature = "http")]
    fn may_end(&self) -> bool {
        false
    }

    /// If the server paused, the token that asks it for the rest, which this decoder then takes too.
    #[cfg(feature = "http")]
    fn take_continuation(&mut self) -> Option<String> {
        None
    }

    fn finish(self: Box<Self>, outgoing: &Outgoing<'_>) -> Result<Reply, ModelError>;
}

/// What a body or an event did to a [`Decoder`].
#[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only a stream is measured"))]
pub(crate) enum Progress {
    /// The reply grew by about so many bytes. None at all is a heartbeat, whatever its form.
    Grew(usize),
    /// Nothing more will come.
    End,
    /// It holds an error, for [`failure::read_error`].
    Error,
}
