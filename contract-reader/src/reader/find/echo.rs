//! Data in a reply that provably comes from the prompt, and so says nothing about the answer.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::candidate::{Candidate, Content};
use super::setting::Setting;
use super::{Scanner, label, scalar};
use crate::reader::fit::{Guide, names, place};
use crate::reader::sent::unspaced;
use crate::reader::tape::{Form, Value};
use crate::reader::words;

/// How often the prompt is searched for one reply, so that the time stays linear.
const MAX_SEARCHES: usize = 32;

pub(super) struct Echoes<'a> {
    scan: &'a Scanner<'a>,
    guide: Guide<'a>,
    /// The name of each field anywhere in the type, less its case and separators.
    fields: OnceCell<HashSet<String>>,
    searches: usize,
}

impl<'a> Echoes<'a> {
    pub(super) fn new(scan: &'a Scanner<'a>, guide: Guide<'a>) -> Self {
        Self { scan, guide, fields: OnceCell::new(), searches: 0 }
    }

    pub(super) fn is_field(&self, word: &str) -> bool {
        let essence = |name| names::essence(name).collect::<String>();
        let fields =
            self.fields.get_or_init(|| self.guide.shape.field_names().map(essence).collect());
        fields.contains(&essence(word))
    }

    /// Whether it gives the type and no value: a JSON Schema, or an outline such as
    /// `{name: string, age: <age>}`, whose every word is a field or a type.
    pub(super) fn describes_type(&self, candidate: &Candidate) -> bool {
        let text = self.text(candidate);
        let is_known =
            |word| self.is_field(word) || words::TYPES.has(word) || words::TYPE_PARTS.has(word);
        let has_slot = || {
            words_in(text).any(|word| words::TYPES.has(word) && !self.is_field(word))
                || [":<", ":\"<", ":...", ":\"...\""]
                    .iter()
                    .any(|slot| unspaced(text).contains(slot))
        };
        candidate.value(&self.scan.tape).is_some_and(is_schema)
            || words_in(text).all(is_known) && has_slot()
    }

    /// Whether the type's notation or the input holds it.
    pub(super) fn is_copy(&mut self, candidate: &Candidate) -> bool {
        self.is_sent(self.text(candidate))
    }

    /// Whether it is a record from the prompt, in prose that does not call it the answer. It may then
    /// be an example that a refusal shows: `There is no text. A record looks like this: {…}`.
    pub(super) fn may_be_quoted(&mut self, candidate: &Candidate) -> bool {
        let Setting { before, after } = self.scan.setting(candidate);
        let is_alone =
            scalar::may_follow(self.guide, before) && scalar::content(after).trim().is_empty();
        !is_alone
            && self.scan.candidates.len() == 1
            && matches!(candidate.content(&self.scan.tape), Content::Records)
            && self.is_copy(candidate)
    }

    /// Whether it is a copy, and what leads up to it says so: a known label such as `Input:`, or
    /// the same words that lead up to it in the prompt.
    pub(super) fn is_declared_copy(&mut self, candidate: &Candidate) -> bool {
        let before = label::undressed(self.scan.setting(candidate).before);
        let Some(lead) = label::last_sentence(before) else { return false };
        let lead_words: Vec<_> = words_in(lead).collect();
        let is_known = |word: &&str| {
            [words::COPIES, words::FILLERS, words::COPULAS].iter().any(|it| it.has(word))
        };
        if lead_words.iter().any(|word| words::COPIES.has(word)) && lead_words.iter().all(is_known)
        {
            return self.is_copy(candidate);
        }
        // `Answer:` leads up to an example's answer in the prompt, and to the real one here.
        let names_answer = lead_words.iter().any(|word| label::names_answer(self.guide, word));
        // `Page 1: […]` may be copied word for word, and still be half of the answer.
        let is_list = place::narrow(self.guide, self.guide.shape.root(), Form::List).is_some();
        !lead_words.is_empty()
            && !names_answer
            && !is_list
            && self.is_sent(&[lead, self.text(candidate)].concat())
            && !self.is_last_copied()
    }

    /// Whether the reply ends in a copy too, as when it hands back `Buyer: {…}` and `Seller: {…}`.
    fn is_last_copied(&mut self) -> bool {
        self.searches >= MAX_SEARCHES
            || self.scan.candidates.last().is_some_and(|last| self.is_copy(last))
    }

    fn is_sent(&mut self, text: &str) -> bool {
        self.searches += 1;
        self.searches <= MAX_SEARCHES
            && (unspaced(self.guide.shape.notation()).contains(&unspaced(text))
                || self.scan.sent.has_text(text))
    }

    fn text(&self, candidate: &Candidate) -> &'a str {
        &self.scan.tape.source[candidate.span.clone()]
    }
}

pub(super) fn words_in(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether `value` is a JSON Schema. `{"type": "object", "properties": {"age": 30}}` is none.
pub(super) fn is_schema(value: Value<'_>) -> bool {
    let is_object = |value: Value<'_>| value.form() == Form::Object;
    let is_keyword = |(key, value): (Value<'_>, Value<'_>)| match key.text() {
        "properties" => is_object(value) && value.entries().all(|(_, schema)| is_object(schema)),
        "items" => is_object(value),
        key => words::KEYWORDS.has(key),
    };
    let names_type = |(key, value): (Value<'_>, Value<'_>)| match key.text() {
        "type" => words::TYPES.has(value.text()),
        key => matches!(key, "$schema" | "$defs" | "anyOf" | "oneOf"),
    };
    is_object(value) && value.entries().all(is_keyword) && value.entries().any(names_type)
}
