//! Replies that decoding under a schema has ruined, though the server reports no error.

use contract_reader::Dialect;

use crate::Stop;
use crate::http::endpoint::Answer;
use crate::wire::Outgoing;

/// No layout has so much whitespace in a row.
const RUNAWAY_WHITESPACE: usize = 200;

/// Whether the request should go again without its schema.
pub(super) fn by_schema(answer: &Answer, outgoing: &Outgoing<'_>) -> bool {
    if outgoing.schema().is_none() {
        return false;
    }
    let text = answer.reply.text();
    let has_grammar = answer.is_from_llama_cpp || outgoing.dialect == Some(Dialect::Grammar);
    ran_on_in_whitespace(&text, &answer.reply.stop) || (has_grammar && has_clipped_integer(&text))
}

/// A schema allows whitespace everywhere, so a model that may not write what it wants writes that.
fn ran_on_in_whitespace(text: &str, stop: &Stop) -> bool {
    if text.len() - text.trim_end().len() < RUNAWAY_WHITESPACE {
        return false;
    }
    *stop != Stop::Done || serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()
}

/// llama.cpp's grammars end an integer at 15 or 16 digits, silently. Digits in a string or after a
/// decimal point are no integer.
fn has_clipped_integer(json: &str) -> bool {
    let mut outside_strings = String::new();
    let (mut chars, mut is_in_string) = (json.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '"' => is_in_string = !is_in_string,
            '\\' => _ = chars.next(),
            _ if is_in_string => {}
            _ => outside_strings.push(c),
        }
    }
    outside_strings.split([':', ',', '[']).any(|value| {
        let digits = value.trim_start().trim_start_matches('-').bytes();
        matches!(digits.take_while(u8::is_ascii_digit).count(), 15 | 16)
    })
}
