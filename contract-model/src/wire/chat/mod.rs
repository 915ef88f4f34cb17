//! Chat Completions, as `OpenAI` and its compatibles speak it.

mod chunk;
mod message;
mod reply;
mod request;
mod shortening;

use contract_reader::Dialect;
use serde_json::Value;

use super::{Api, Decoder, Outgoing, Progress, Quirks, failure};
use crate::reply::RawJson;
use crate::{InvalidRequest, ModelError, Reply, Request};

/// The key of an opaque part that holds the `extra_content` of the call after it.
const CALL_EXTRA: &str = "call_extra_content";

#[cfg(feature = "http")]
pub(super) const FORMAT: super::Format = super::Format {
    write: |outgoing| super::json::write(outgoing, &request::Body::of(outgoing)?),
    decoder: || Box::<reply::ChatDecoder>::default(),
};

impl Request {
    /// The body of a Chat Completions request to `model`, for a client of your own.
    ///
    /// It fails if the request has media that the format cannot carry.
    pub fn to_openai(&self, model: &str) -> Result<Value, InvalidRequest> {
        let body = request::Body::of(&for_own_client(self, model))?;
        serde_json::to_value(body).map_err(|error| InvalidRequest(error.to_string()))
    }
}

impl Reply {
    /// Reads the body of a Chat Completions response. An error in it, or a lack of choices, is a
    /// [`ModelError`] of the class that the built-in client would give it.
    pub fn from_openai(body: &Value) -> Result<Self, ModelError> {
        let body = body.to_string().into_bytes();
        let mut decoder = Box::<reply::ChatDecoder>::default();
        let reply = match decoder.add_body(&body)? {
            Progress::Error => failure::read_error(200, &body)?,
            _ => decoder.finish(&for_own_client(&Request::default(), ""))?,
        };
        Ok(Self { raw: RawJson(Some(body.into())), ..reply })
    }
}

fn for_own_client<'a>(request: &'a Request, model: &'a str) -> Outgoing<'a> {
    Outgoing {
        request,
        api: Api::Chat,
        provider: "from_fn",
        model,
        dialect: Some(Dialect::OpenAiStrict),
        quirks: &Quirks::NONE,
        adaptations: &[],
        is_listened_to: false,
        extra_limit: None,
        #[cfg(feature = "http")]
        continuation: None,
    }
}
