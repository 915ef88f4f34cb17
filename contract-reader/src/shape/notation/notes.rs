//! Constraints in words, and a schema's text made safe to stand in the notation.

use serde_json::Value;

use crate::shape::node::{Bound, Count, Numeric, Text};
use crate::shape::pattern::Pattern;

/// `with_range` spells out even the range of a wide Rust integer.
pub(super) fn numeric(numeric: &Numeric, with_range: bool) -> Vec<String> {
    let shown = |bound: &&Bound| bound.is_notable() || (with_range && numeric.integer);
    let side = |bound: &Bound, sign| {
        format!("{sign}{} {}", if bound.exclusive { "" } else { "=" }, bound.limit)
    };
    let mut notes = match (numeric.min.as_ref().filter(shown), numeric.max.as_ref().filter(shown)) {
        (Some(min), Some(max)) if !min.exclusive && !max.exclusive => {
            vec![format!("{} to {}", min.limit, max.limit)]
        }
        (min, max) => {
            min.map(|b| side(b, '>')).into_iter().chain(max.map(|b| side(b, '<'))).collect()
        }
    };
    notes.extend(numeric.multiples_of.iter().map(|step| format!("multiple of {step}")));
    notes.extend(numeric.excluded.iter().map(|number| format!("not {number}")));
    notes
}

pub(super) fn text(text: &Text) -> Vec<String> {
    let format = text.format.iter().map(|format| match format.name.as_str() {
        "date" => "YYYY-MM-DD".into(),
        "date-time" => "RFC 3339 date-time".into(),
        "time" => "hh:mm:ss with Z or an offset".into(),
        "partial-date-time" => "YYYY-MM-DDThh:mm:ss".into(),
        "partial-time" => "hh:mm:ss".into(),
        "duration" => "ISO 8601 duration".into(),
        name => one_line(name),
    });
    let excluded = text.excluded.iter().map(|text| format!("not {}", string(text)));
    let patterns = text.patterns.iter().map(pattern);
    format.chain(count(text.length, "character")).chain(patterns).chain(excluded).collect()
}

pub(super) fn count(Count { min, max }: Count, unit: &str) -> Option<String> {
    let amount = match max {
        None if min == 0 => return None,
        None => format!("at least {min}"),
        Some(max) if min == max => format!("exactly {max}"),
        Some(max) if min == 0 => format!("at most {max}"),
        Some(max) => format!("{min} to {max}"),
    };
    Some(format!("{amount} {unit}{}", if max.unwrap_or(min) == 1 { "" } else { "s" }))
}

pub(super) fn pattern(pattern: &Pattern) -> String {
    let mut source = String::new();
    let mut is_escaped = false;
    for c in pattern.source.chars() {
        if c == '/' && !is_escaped {
            source.push('\\');
        }
        is_escaped = c == '\\' && !is_escaped;
        source.push(c);
    }
    format!("matching /{}/", one_line(&source))
}

pub(super) fn string(text: &str) -> String {
    json(&text.into())
}

pub(super) fn json(value: &Value) -> String {
    one_line(&value.to_string())
}

/// The words of a doc, on one line.
pub(super) fn comment(doc: &str) -> String {
    let words = doc.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Escapes what could end a line, in the way that JSON and regular expressions share.
fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') {
            line.extend([format!("\\u{:04x}", u32::from(c))]);
        } else {
            line.push(c);
        }
    }
    line
}
