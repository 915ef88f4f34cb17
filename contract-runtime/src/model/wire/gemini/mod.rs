//! Gemini's `generateContent`.
//!
//! A signature belongs to one part. In a reply of ours it is an opaque part just before that one.

mod reply;
mod request;

use super::{Assembly, Call, Format, json};
use crate::model::{ModelError, Reply};

const SIGNATURE: &str = "thoughtSignature";

pub(in crate::model) struct Gemini;

impl Format for Gemini {
    fn write(&self, call: &Call<'_>) -> Result<Vec<u8>, ModelError> {
        json::write(call, &request::Body::of(call))
    }

    fn read(&self, call: &Call<'_>, body: &[u8]) -> Result<Reply, ModelError> {
        let mut draft = reply::Draft::default();
        draft.add(body, None)?;
        draft.into_reply(call)
    }

    fn assemble(&self) -> Box<dyn Assembly> {
        Box::<reply::Draft>::default()
    }
}
