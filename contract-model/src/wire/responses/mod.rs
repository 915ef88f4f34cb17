//! `OpenAI`'s Responses, without state on the server.
//!
//! In a reply of ours, an opaque part is either a whole item that goes back as it came, or the
//! [`Labels`] of the text or call after it.

mod event;
mod reply;
mod request;

use serde::{Deserialize, Serialize};

use super::{Format, Outgoing, json};

pub(super) const FORMAT: Format = Format {
    write: |outgoing| json::write(outgoing, &request::Body::of(outgoing)?),
    decoder: || Box::<reply::ResponsesDecoder>::default(),
};

/// The `max_output_tokens` that is sent. Less than 16 is refused.
fn limit(outgoing: &Outgoing<'_>) -> Option<u32> {
    outgoing.max_tokens().map(|limit| limit.max(16))
}

/// The key of an opaque part that holds [`Labels`].
const LABELS: &str = "labels";

/// What a message or a call must go back with, and a [`Part`](crate::message::Part) has no room for.
#[derive(Default, Deserialize, Serialize)]
struct Labels {
    /// By this the server knows the item that followed its reasoning.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    phase: Option<String>,
}
