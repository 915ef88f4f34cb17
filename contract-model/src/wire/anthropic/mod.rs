//! Anthropic's Messages.

mod event;
mod reply;
mod request;

use super::{Format, json};

/// The API requires a limit. This one leaves room for thinking, and the loop raises it for a reply
/// that is cut off.
const DEFAULT_LIMIT: u32 = 16_000;

pub(crate) const ANTHROPIC: Format = Format {
    write: |call| json::write(call, &request::Body::of(call)),
    draft: || Box::<reply::Received>::default(),
};
