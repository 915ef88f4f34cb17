//! A number, a boolean or a variant with no JSON around it.
//!
//! It must have the reply to itself, or end the reply after a known [`label`]. Prose after it could
//! take it back, and an unknown label could make it something else: `Fehler: 404`.

use super::{ambiguous, label};
use crate::Violation;
use crate::reader::fit::{Draft, Guide};
use crate::reader::reasoning;
use crate::reader::syntax::is_space;
use crate::reader::tape::{Form, Tape, number};
use crate::shape::node::Kind;

/// The most bytes of a scalar with its label.
const MAX_STATEMENT: usize = 400;

/// The scalar that `body` states, if it fits.
pub(super) fn stated<'a>(guide: Guide<'_>, body: &'a str) -> Result<Option<Tape<'a>>, Violation> {
    if !is_possible(guide) {
        return Ok(None);
    }
    let body = content(body);
    let line = body.rfind('\n').map_or(0, |at| at + 1);
    let tail = body
        .char_indices()
        .rev()
        .take_while(|&(at, _)| at >= line && body.len() - at <= MAX_STATEMENT);
    let starts: Vec<_> = tail.map(|(at, _)| at).filter(|&at| may_start(&body[..at])).collect();
    for start in starts.into_iter().rev() {
        let (before, text) = body.split_at(start);
        let Some(value) = reading(guide, text) else { continue };
        if !may_follow(guide, before) {
            continue;
        }
        // `Answer: 5`, and further down `Answer: 7`.
        if on_lines(guide, &body[..line]).any(|other| other != value) {
            return Err(ambiguous());
        }
        return Ok(Some(word(text)));
    }
    Ok(None)
}

fn is_possible(guide: Guide<'_>) -> bool {
    !matches!(guide.kind(guide.shape.root()), Kind::Object(_) | Kind::List(_))
}

/// A reply of one word, which is the answer though it does not fit.
pub(super) fn lone(body: &str) -> Option<Tape<'_>> {
    let text = content(body).trim_start_matches("```json").trim_matches(label::is_dressing);
    let is_word = !text.is_empty() && !text.contains(is_space) && text.len() <= MAX_STATEMENT;
    is_word.then(|| word(text))
}

/// Whether a scalar may come after `before`.
pub(super) fn may_follow(guide: Guide<'_>, before: &str) -> bool {
    let before = before.trim_start_matches(is_space);
    reasoning::unframed(label::undressed(before)).is_empty() || label::introduces(guide, before)
}

/// `text` less the frames, the fence and the tag that end it.
pub(super) fn content(text: &str) -> &str {
    let unfenced = |text| str::trim_end_matches(text, |c| is_space(c) || c == '`' || c == '~');
    let text = unfenced(reasoning::unframed(text));
    match text.strip_suffix('>').and_then(|tag| tag.rsplit_once("</")) {
        Some((rest, name)) if name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
            unfenced(rest)
        }
        _ => text,
    }
}

/// Whether a scalar can start after `before`: the `5` of `-5` and of `1,5` cannot.
fn may_start(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| is_space(c) || ":：>是为は".contains(c))
}

/// The value of each line that is a scalar which fits, alone or after a known label.
pub(super) fn on_lines(guide: Guide<'_>, text: &str) -> impl Iterator<Item = String> {
    let text = if is_possible(guide) { text } else { "" };
    let lines = text.lines().filter(|line| line.len() <= MAX_STATEMENT);
    lines.filter_map(move |line| match line.split_inclusive([':', '：']).next()? {
        head if label::introduces(guide, head) => reading(guide, &line[head.len()..]),
        _ => reading(guide, line),
    })
}

/// What `text` reads as, in a form that is equal for equal values.
fn reading(guide: Guide<'_>, text: &str) -> Option<String> {
    let tape = word(text);
    let mut fit = guide.fit_prose(tape.value(0));
    fit.is_sound().then(|| Draft::canonical(tape.value(0), &mut fit, guide.shape))
}

/// `text` less its emphasis, quotes, full stop and `\boxed{}`.
fn word(text: &str) -> Tape<'_> {
    let is_dressing = |c| label::is_dressing(c) || "'‘’“”".contains(c);
    let text = text.trim_matches(is_dressing);
    let text = match text.strip_suffix('!') {
        // `5!` may be a factorial.
        Some(rest) if !rest.ends_with(char::is_numeric) => rest,
        _ => text.strip_suffix(['.', '。']).unwrap_or(text),
    };
    let text = text.trim_matches(is_dressing);
    let boxed = text.trim_matches('$').strip_prefix("\\boxed{").and_then(|it| it.strip_suffix('}'));
    let text = boxed.unwrap_or(text);
    let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    match (quoted, text) {
        (Some(inside), _) if !inside.contains(|c| matches!(c, '"' | '\\' | ..' ')) => {
            Tape::scalar(Form::String, inside)
        }
        (_, "null") => Tape::scalar(Form::Null, text),
        (_, "true" | "false") => Tape::scalar(Form::Boolean, text),
        _ if number::is_strict(text) => Tape::scalar(Form::Number, text),
        _ => Tape::scalar(Form::Bare, text),
    }
}
