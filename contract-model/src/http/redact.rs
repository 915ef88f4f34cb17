//! How much of a provider's message an error may show.
//!
//! The user's text is all in the request, so it can be taken out by comparing. The model's is not,
//! so a message is shown only if its status says that the model had written nothing.

use serde_json::{Map, Value};

use crate::error::SHOWN;
use crate::message::{Media, MediaKind, MediaSource, Part, Turn};
use crate::{ErrorKind, ModelError, Request};

const GAP: &str = "…";

/// Words that are shown even if the request has them. They tell nothing of it, and a message means
/// little without them.
const COMMON_WORDS: [&str; 24] = [
    "a", "an", "and", "are", "be", "by", "cannot", "does", "for", "in", "is", "it", "must", "no",
    "not", "of", "on", "only", "or", "the", "this", "to", "too", "with",
];

/// Puts the safe part of the provider's message in place of our own general one.
pub(super) fn show_what_is_safe(
    mut error: ModelError,
    request: &Request,
    extra_body: &Map<String, Value>,
) -> ModelError {
    let details = &mut *error.0;
    let Some(complaint) = &details.complaint else { return error };
    let is_before_generation = match complaint.status {
        // A rejection inside a 200 may be about what the model wrote.
        _ if details.kind == ErrorKind::Rejected && details.status == Some(200) => false,
        400..500 => details.kind != ErrorKind::Transport,
        status => matches!(status, 501 | 503 | 529),
    };
    if is_before_generation {
        let shown = without_private_words(&complaint.message, &all_text(request, extra_body));
        if shown.contains(char::is_alphanumeric) {
            details.message = shown;
        }
    }
    error
}

/// `message` without any word that is in `private`, even as a part of a longer one:
/// `Bad value 'Ada Lovel...' for role` becomes `Bad value '…...' for role`.
fn without_private_words(message: &str, private: &str) -> String {
    // From one of these on, text may be encoded, as `\u00e9` or `%20` is, and defy comparing.
    let is_plain = |c: char| c.is_ascii() && !matches!(c, '{' | '\\' | '%' | '&');
    let end = message.find(|c| !is_plain(c)).unwrap_or(message.len()).min(SHOWN);
    let (mut rest, cut) = message.split_at(end);

    let mut shown = String::new();
    while let Some(start) = rest.find(|c: char| c.is_ascii_alphanumeric()) {
        let (between, word) = rest.split_at(start);
        let length = word.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(word.len());
        let (word, after) = word.split_at(length);
        let lower = word.to_ascii_lowercase();
        if COMMON_WORDS.contains(&&*lower) || !private.contains(&lower) {
            shown.extend([between, word]);
        } else if !shown.ends_with(GAP) {
            shown.extend([between, GAP]);
        }
        rest = after;
    }
    shown + rest + if cut.is_empty() { "" } else { GAP }
}

/// Everything of the user's or the model's that is in the request, in lower case.
fn all_text(request: &Request, extra_body: &Map<String, Value>) -> String {
    let mut all = request.system.to_string();
    for part in request.turns.iter().flat_map(Turn::parts) {
        match part {
            Part::Text(text) => all.extend(["\n", text]),
            Part::Media(media) => push_media(&mut all, media),
            Part::ToolCall(call) => all.extend(["\n", &call.arguments]),
            Part::ToolResult(result) => {
                all.extend(["\n", &result.content]);
                result.media.iter().for_each(|media| push_media(&mut all, media));
            }
            Part::Opaque(opaque) => all.extend(["\n", &opaque.block.to_string()]),
        }
    }
    for tool in &request.tools {
        all.extend(["\n", &tool.description, "\n", tool.parameters.notation()]);
    }
    extra_body.values().for_each(|value| push_strings(&mut all, value));
    all.make_ascii_lowercase();
    all
}

fn push_strings(all: &mut String, value: &Value) {
    match value {
        Value::String(text) => all.extend(["\n", text]),
        Value::Array(items) => items.iter().for_each(|item| push_strings(all, item)),
        Value::Object(fields) => fields.values().for_each(|field| push_strings(all, field)),
        _ => {}
    }
}

fn push_media(all: &mut String, media: &Media) {
    match (media.kind(), media.source()) {
        (MediaKind::Text(text), _) => all.extend(["\n", &text]),
        (_, MediaSource::Url(url)) => all.extend(["\n", url]),
        // A message has room only for one end of it, or for both around an ellipsis.
        (_, MediaSource::Base64(data)) => {
            let head = data.get(..SHOWN).unwrap_or(data);
            let tail = data.get(data.len().saturating_sub(SHOWN)..).unwrap_or_default();
            all.extend(["\n", head, "\n", tail]);
        }
    }
}
