//! Gemini's `generateContent`.
//!
//! A signature belongs to one part. In a reply of ours it is an opaque part just before that one.

mod reply;
mod request;

use super::{Format, json};

const SIGNATURE: &str = "thoughtSignature";

pub(crate) const GEMINI: Format = Format {
    write: |call| json::write(call, &request::Body::of(call)),
    draft: || Box::<reply::Received>::default(),
};
