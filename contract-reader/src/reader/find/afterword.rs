//! Data without brackets in the prose after an answer, which may correct it or add to it.
//!
//! Prose before an answer is working that the answer settles, so it is not looked at.

use std::collections::HashSet;

use super::Scanner;
use super::choose::Pick;
use super::echo::{self, Echoes};
use super::label::is_dressing;
use crate::reader::tape::{Form, Value, number};

/// A quoted string, a number or a boolean, in a form that is equal for equal values.
#[derive(PartialEq, Eq, Hash)]
enum Literal<'t> {
    Text(&'t str),
    /// The bits of its `f64`, so that `2.50` is `2.5`.
    Number(u64),
}

impl<'t> Literal<'t> {
    fn new(text: &'t str) -> Self {
        match text.parse::<f64>() {
            Ok(number) => Self::Number(number.to_bits()),
            Err(_) => Self::Text(text),
        }
    }
}

/// Whether the prose after `pick` gives a field or an item a value that the answer does not hold.
pub(super) fn amends(scan: &Scanner<'_>, pick: &Pick<'_>, echoes: &Echoes<'_>) -> bool {
    if scan.setting(pick.candidate).after.is_empty() {
        return false;
    }
    let mut stated = Vec::new();
    for line in prose_after(scan, pick).into_iter().flat_map(str::lines) {
        stated.extend(field_values(line, echoes));
        if pick.value.form() == Form::List {
            stated.extend(further_items(line, pick.value));
        }
    }
    if stated.is_empty() {
        return false;
    }
    let tokens = pick.candidate.tokens.clone().map(|index| scan.tape.value(index));
    let held: HashSet<_> = tokens.map(|token| Literal::new(token.text())).collect();
    stated.into_iter().any(|text| !held.contains(&Literal::new(text)))
}

/// The stretches of text after `pick` that are in no object, list or reasoning.
fn prose_after<'t>(scan: &'t Scanner<'_>, pick: &Pick<'_>) -> Vec<&'t str> {
    let mut from = pick.candidate.span.end;
    let containers =
        scan.candidates.iter().filter(|it| scan.tape.value(it.tokens.start).is_container());
    let gaps = containers.map(|it| &it.span).chain(&scan.thoughts);
    let mut gaps: Vec<_> = gaps.filter(|gap| gap.start >= from).collect();
    gaps.sort_by_key(|gap| gap.start);
    let mut stretches = Vec::new();
    for gap in gaps {
        // A broken candidate may reach past the start of the next gap.
        stretches.extend(scan.tape.source.get(from..gap.start));
        from = from.max(gap.end);
    }
    stretches.push(&scan.tape.source[from..]);
    stretches
}

/// The `43` of `Pardon, age: 43` and of `age = 43`. In `age: from the text`, there is no literal.
fn field_values<'t>(line: &'t str, echoes: &Echoes<'_>) -> impl Iterator<Item = &'t str> {
    let pieces = || line.split([':', '：', '=']);
    pieces().zip(pieces().skip(1)).filter_map(|(head, tail)| {
        let head = head.trim_end_matches(|c| is_dressing(c) || c == '"' || c == '\'');
        let key = echo::words_in(head).next_back()?;
        if head.ends_with(key) && echoes.is_field(key) { literal(tail) } else { None }
    })
}

/// The literal that `text` starts with.
fn literal(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(is_dressing);
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"').map(|(inside, _)| inside);
    }
    let word = text.split(is_dressing).next()?.trim_end_matches(['.', ',', ';', ')', '。']);
    (number::is_strict(word) || matches!(word, "true" | "false")).then_some(word)
}

/// The items of a line that has nothing else but a label: `Also: 13, 21` after a list of numbers.
fn further_items<'t>(line: &'t str, list: Value<'_>) -> Vec<&'t str> {
    let Some(first) = list.items().next() else { return Vec::new() };
    let unlabelled = line.split_once([':', '：']).map_or(line, |(_, rest)| rest);
    let item = |piece: &'t str| {
        let piece = piece.trim_matches(is_dressing).trim_end_matches(['.', '。']);
        match first.form() {
            Form::String => piece.strip_prefix('"')?.strip_suffix('"'),
            Form::Number if number::is_strict(piece) => Some(piece),
            _ => None,
        }
    };
    let items: Vec<_> = unlabelled.split(',').map(item).collect::<Option<_>>().unwrap_or_default();
    // `Count: 3` agrees with a list of three.
    let is_count = matches!(items[..], [only] if only.parse() == Ok(list.len()));
    if is_count && unlabelled.len() < line.len() { Vec::new() } else { items }
}
