//! Anthropic's Messages.

mod event;
mod reply;
mod request;

use super::{Format, json};

pub(super) const FORMAT: Format = Format {
    write: |outgoing| json::write(outgoing, &request::Body::of(outgoing)?),
    decoder: || Box::<reply::AnthropicDecoder>::default(),
};
