//! Chat Completions, as `OpenAI` and its compatibles speak it.

mod reply;
mod request;

use serde_json::Value;

use super::{Assembly, Call, Format, Quirks, json};
use crate::model::{ModelError, Reply, Request};
use crate::shape::Dialect;

pub(in crate::model) struct OpenAi;

impl Format for OpenAi {
    fn write(&self, call: &Call<'_>) -> Result<Vec<u8>, ModelError> {
        json::write(call, &request::Body::of(call)?)
    }

    fn read(&self, call: &Call<'_>, body: &[u8]) -> Result<Reply, ModelError> {
        let mut draft = reply::Draft::default();
        draft.add(body, None)?;
        let reply = draft.into_reply(call.provider)?;
        reply::check_prompt_was_read(call, reply)
    }

    fn assemble(&self) -> Box<dyn Assembly> {
        Box::<reply::Draft>::default()
    }
}

/// Who owns the opaque parts of replies that a user's own client fetched.
const OWN_CLIENT: &str = "from_fn";

impl Request {
    /// The body of a Chat Completions request to `model`, for a client of your own.
    ///
    /// It fails if the request has media that the format cannot carry.
    pub fn to_openai(&self, model: &str) -> Result<Value, ModelError> {
        let call = Call {
            request: self,
            provider: OWN_CLIENT,
            model,
            dialect: Dialect::OpenAiStrict,
            quirks: Quirks::NONE,
            is_listened_to: false,
        };
        Ok(serde_json::to_value(request::Body::of(&call)?)?)
    }
}

impl Reply {
    /// Reads the body of a Chat Completions response. An error in it, or a lack of choices, is a
    /// [`ModelError`] of the class that the built-in client would give it.
    pub fn from_openai(body: &Value) -> Result<Self, ModelError> {
        let mut draft = reply::Draft::default();
        draft.add(body.to_string().as_bytes(), None)?;
        draft.into_reply(OWN_CLIENT)
    }
}
