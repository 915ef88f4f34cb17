//! Gemini's `generateContent`.
//!
//! A signature belongs to one part. In a reply of ours it is an opaque part just before that one.

mod chunk;
mod reply;
mod request;

use super::{Format, json};

const SIGNATURE: &str = "thoughtSignature";

pub(super) const FORMAT: Format = Format {
    write: |outgoing| json::write(outgoing, &request::Body::of(outgoing)?),
    decoder: || Box::<reply::GeminiDecoder>::default(),
};
