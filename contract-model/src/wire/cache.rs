//! Which part of a prompt `OpenAI` is to cache, in both of its formats.
//!
//! Left alone it caches the whole prompt, and charges a quarter more for writing it. That pays while
//! tools may be called, since the next round starts with this prompt. Otherwise the last message is
//! a one-off, so only what comes before it is marked.

use serde::Serialize;

use super::{Api, Outgoing};

/// The value of both `prompt_cache_options` and `prompt_cache_breakpoint`.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Explicit {
    mode: &'static str,
}

/// What to send in those fields, if they are to be sent.
pub(super) fn explicit(outgoing: &Outgoing<'_>) -> Option<Explicit> {
    let is_known = outgoing.api == Api::Responses || outgoing.quirks.cache_breakpoints;
    let is_wanted =
        is_known && outgoing.allows("prompt_cache_options") && !outgoing.may_call_tools();
    is_wanted.then_some(Explicit { mode: "explicit" })
}

/// Whether this one of `count` messages is the last to be cached. The model's messages cannot be
/// marked, so it is the user's last but one: the third from the end, since roles alternate.
pub(super) fn ends_prefix(index: usize, count: usize) -> bool {
    index + 3 == count
}
