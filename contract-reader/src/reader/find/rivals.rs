//! Whether a candidate that does not fit still casts doubt on one that does.

use std::collections::HashMap;

use super::candidate::Candidate;
use super::wrapper::is_schema;
use crate::reader::tape::{Form, Tape, Value};
use crate::reader::words::is_placeholder;

/// The answer, as other candidates are compared with it.
pub(super) struct Likeness<'t> {
    tape: &'t Tape<'t>,
    candidate: &'t Candidate,
    /// It was taken as a list of one, so that anything like it may be another item.
    is_item: bool,
    /// The form of a list's first item.
    item: Option<Form>,
    /// The canonical value of each key, of the answer or else of its first item, and of its wrapper.
    entries: HashMap<&'t str, String>,
}

impl<'t> Likeness<'t> {
    pub(super) fn new(candidate: &'t Candidate, answer: Value<'t>, is_item: bool) -> Self {
        let tape = answer.tape;
        let first = answer.items().next().filter(|_| answer.form() == Form::List);
        let objects = [first.unwrap_or(answer), tape.value(candidate.tokens.start)];
        let entries =
            objects.into_iter().filter(|v| v.form() == Form::Object).flat_map(Value::entries);
        let entries = entries.map(|(key, value)| (key.text(), value.canonical())).collect();
        Self { tape, candidate, is_item, item: first.map(Value::form), entries }
    }

    /// An attempt at the same thing that comes later may be a correction. One that comes earlier is
    /// taken for an example or a draft, unless the two stand side by side as a list's items do.
    pub(super) fn is_rivalled_by(&self, other: &Candidate, is_previous: bool) -> bool {
        if other.is_cut_off() {
            return true;
        }
        let is_later = other.span.start > self.candidate.span.start;
        let is_beside = is_previous && {
            let gap = &self.tape.source[other.span.end..self.candidate.span.start];
            !gap.contains(char::is_alphabetic)
        };
        (self.is_item || is_later || is_beside) && self.is_contradicted_by(other)
    }

    fn is_contradicted_by(&self, other: &Candidate) -> bool {
        let mut tokens = other.tokens.clone().map(|index| self.tape.value(index));
        let Some(root) = tokens.next() else { return false };
        let is_data = |value: Value<'_>| match value.form() {
            Form::Bare => false,
            _ => !is_placeholder(value.text()) || value.is_container(),
        };
        if other.flaw.is_some() {
            // Its containers never closed, so there is only the run of its tokens to go by.
            return match tokens.clone().next() {
                Some(first) if root.form() == Form::List && !first.is_container() => {
                    self.item == Some(first.form())
                }
                _ => tokens
                    .clone()
                    .zip(tokens.skip(1))
                    .any(|(key, value)| self.entries.contains_key(key.text()) && is_data(value)),
            };
        }
        let first = root.items().next().filter(|_| root.form() == Form::List);
        let object = first.unwrap_or(root);
        if object.form() != Form::Object {
            return first.is_some_and(|first| is_data(first) && self.item == Some(first.form()));
        }
        !is_schema(object)
            && object.entries().any(|(key, value)| {
                self.entries.get(key.text()).is_some_and(|own| {
                    is_data(value) && (self.is_item || first.is_some() || *own != value.canonical())
                })
            })
    }
}
