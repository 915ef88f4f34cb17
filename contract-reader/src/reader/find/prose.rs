//! A number, a boolean or a variant that stands in prose with no JSON around it.

use super::ambiguous;
use crate::Violation;
use crate::reader::fit::{Draft, Guide};
use crate::reader::syntax::is_space;
use crate::reader::tape::{Form, Tape, number};
use crate::reader::words;

/// No scalar that can be told from prose is longer, and no label.
const MAX_LINE: usize = 400;

/// The scalar that has a line of `body` to itself, or ends one after a label, unless the prose
/// names another.
pub(super) fn scalar<'a>(guide: Guide<'_>, body: &'a str) -> Result<Option<Tape<'a>>, Violation> {
    let reading = |(form, text): (Form, &str)| {
        let tape = Tape::scalar(form, text);
        let mut fit = guide.fit_prose(tape.value(0));
        fit.is_sound().then(|| Draft::canonical(tape.value(0), &mut fit, guide.shape))
    };
    let lines = || body.lines().map(unmarked).filter(|line| !line.is_empty());
    let count = lines().count();
    let mut stated = lines().enumerate().filter_map(|(position, line)| {
        let line = Some(line).filter(|line| line.len() <= MAX_LINE)?;
        if let Some(value) = reading(word(line)) {
            return Some((position + 1, word(line), value));
        }
        // Before a label, the prose may be weighing that value against others.
        let labelled =
            word(after_label(line, count == 1).filter(|_| position == 0 || position + 1 == count)?);
        Some((0, labelled, reading(labelled)?))
    });
    let Some((rivals_from, (form, text), value)) = stated.next() else {
        // A lone word is the answer, though a wrong one.
        let lone = lines().next().map(word).filter(|(_, text)| !text.contains(is_space));
        return Ok(lone.filter(|_| count == 1).map(|(form, text)| Tape::scalar(form, text)));
    };
    let words = lines().skip(rivals_from).flat_map(|line| line.split([' ', '/', ':', '(', ')']));
    let mentions = words.map(|text| word(text.trim_end_matches([',', ';', '?'])));
    // These are too common in prose to be an answer.
    let is_common = |text: &str| matches!(text, "no" | "none");
    let mut rivals = mentions.filter(|(_, text)| !is_common(text)).filter_map(reading);
    if stated.any(|(.., other)| other != value) || rivals.any(|other| other != value) {
        return Err(ambiguous());
    }
    Ok(Some(Tape::scalar(form, text)))
}

/// A line less its fences and the tags at its ends.
fn unmarked(line: &str) -> &str {
    let mut line = line.trim_matches(is_space);
    if let Some(fenced) = line.strip_prefix("```") {
        let is_closed = fenced.ends_with("```");
        line =
            if is_closed { fenced.trim_start_matches("json ").trim_end_matches('`') } else { "" };
    }
    if let Some((_, rest)) = line.strip_prefix('<').and_then(|tag| tag.split_once('>')) {
        line = rest;
    }
    if let Some((rest, _)) = line.strip_suffix('>').and_then(|tag| tag.rsplit_once("</")) {
        line = rest;
    }
    line.trim_matches(is_space)
}

/// `text` less its emphasis, quotes and full stop.
fn word(text: &str) -> (Form, &str) {
    let is_dressing = |c| is_space(c) || "*#`'‘’“”".contains(c);
    let text = text.trim_matches(is_dressing);
    let text = text.strip_suffix(['.', '!', '。']).unwrap_or(text).trim_matches(is_dressing);
    let boxed = text.trim_matches('$').strip_prefix("\\boxed{").and_then(|t| t.strip_suffix('}'));
    let text = boxed.unwrap_or(text);
    let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    match (quoted.filter(|text| !text.contains(['"', '\\'])), text) {
        (Some(text), _) => (Form::String, text),
        (_, "null") => (Form::Null, text),
        (_, "true" | "false") => (Form::Boolean, text),
        _ if number::is_strict(text) => (Form::Number, text),
        _ => (Form::Bare, text),
    }
}

/// What follows `Label:` or `the answer is`, unless the words before it cast doubt on it. Any label
/// will do if the line `is_alone`. Among others, `Email: null` may be about something else.
fn after_label(line: &str, is_alone: bool) -> Option<&str> {
    let marks = [": ", ":** ", "::", " is "];
    let (mark, (label, value)) =
        marks.into_iter().find_map(|mark| Some((mark, line.rsplit_once(mark)?)))?;
    let last = label.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty())?;
    let names_answer = words::LABELS.has(last) || is_alone && mark != " is ";
    (names_answer && !words::DOUBTS.occur_in(label)).then_some(value)
}
