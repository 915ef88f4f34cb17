//! Chat Completions, as `OpenAI` and its compatibles speak it.

mod chunk;
mod reply;
mod request;
mod shortening;

use serde_json::Value;

use super::{Call, Format, Quirks, json};
use crate::{ModelError, Reply, Request};
use contract_reader::Dialect;

pub(crate) const OPENAI: Format = Format {
    write: |call| json::write(call, &request::Body::of(call)?),
    draft: || Box::<reply::Received>::default(),
};

impl Request {
    /// The body of a Chat Completions request to `model`, for a client of your own.
    ///
    /// It fails if the request has media that the format cannot carry.
    pub fn to_openai(&self, model: &str) -> Result<Value, ModelError> {
        Ok(serde_json::to_value(request::Body::of(&own_call(self, model))?)?)
    }
}

impl Reply {
    /// Reads the body of a Chat Completions response. An error in it, or a lack of choices, is a
    /// [`ModelError`] of the class that the built-in client would give it.
    pub fn from_openai(body: &Value) -> Result<Self, ModelError> {
        OPENAI.read(&own_call(&Request::default(), ""), body.to_string().as_bytes())
    }
}

/// A call that a user's own client makes.
fn own_call<'a>(request: &'a Request, model: &'a str) -> Call<'a> {
    Call {
        request,
        provider: "from_fn",
        model,
        dialect: Dialect::OpenAiStrict,
        quirks: Quirks::NONE,
        is_listened_to: false,
    }
}
