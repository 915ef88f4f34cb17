//! What every format makes of an end that is not plainly good.

use super::{Outgoing, json};
use crate::{Stop, Usage};

/// A reason that is on no list of ours. Errors show it, so it is kept only if it is a code.
pub(super) fn unknown(reason: &str) -> Stop {
    Stop::Unknown(if json::is_code(reason) { reason } else { "unreadable" }.to_owned())
}

/// For a whole reply that gives no reason, which leaves only its count of tokens to go by.
pub(super) fn reaches_limit(usage: Usage, outgoing: &Outgoing<'_>) -> bool {
    let limit = outgoing.extra_limit.or(outgoing.max_tokens());
    limit.is_some_and(|limit| usage.output >= u64::from(limit))
}

/// For a reply that is said to end in tool calls, and has none. If the model could call a tool, the
/// server has lost the call, and the text is only its preamble.
pub(super) fn without_promised_call(outgoing: &Outgoing<'_>) -> Stop {
    if outgoing.may_call_tools() {
        Stop::BadToolCall("the server could not read the call".into())
    } else {
        Stop::Done
    }
}

/// Notes a stream's `later` reason. Only one of the `finished` reasons gives way, since a gateway may
/// end every stream with `stop`, even after `length`.
pub(super) fn update(reason: &mut Option<String>, later: Option<String>, finished: &[&str]) {
    if later.is_some() && reason.as_deref().is_none_or(|reason| finished.contains(&reason)) {
        *reason = later;
    }
}
