//! Whether other data in a reply casts doubt on its answer.
//!
//! It does, whether it fits or not, and whether it comes before or after: it may be the real
//! answer, a correction or a second page. Three things are let pass: a repeat of the answer, an
//! [`echo`](super::echo) of the prompt, and a mention of something unlike the answer.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use super::Scanner;
use super::candidate::{Candidate, Content};
use super::choose::Pick;
use super::echo::Echoes;
use super::setting::Lead;
use crate::reader::fit::{Fit, Guide, place};
use crate::reader::tape::{Form, Value};

/// The answer, as other candidates are compared with it.
pub(super) struct Rivals<'a> {
    scan: &'a Scanner<'a>,
    guide: Guide<'a>,
    echoes: Echoes<'a>,
    answer: &'a Candidate,
    reading: Option<String>,
    is_list: bool,
    /// It starts a line or follows a label.
    is_set_off: bool,
    /// Each of its entries: the key, and the canonical value.
    entries: HashSet<(&'a str, String)>,
    /// The form of the first item of each list in it.
    item_forms: HashSet<Discriminant<Form>>,
}

/// Whether `other` casts doubt on a scalar that the reply states. Working such as `[1, 2] has two
/// items` does not.
pub(super) fn rivals_scalar(scan: &Scanner<'_>, other: &Candidate) -> bool {
    match other.content(&scan.tape) {
        Content::Text => false,
        Content::Records => true,
        _ => other.is_cut_off() || is_alone(scan, other),
    }
}

fn is_alone(scan: &Scanner<'_>, candidate: &Candidate) -> bool {
    let setting = scan.setting(candidate);
    setting.lead() == Lead::Line && (setting.ends_line() || candidate.flaw.is_some())
}

impl<'a> Rivals<'a> {
    pub(super) fn new<'t: 'a>(
        scan: &'a Scanner<'a>,
        guide: Guide<'a>,
        pick: &mut Pick<'t>,
        echoes: Echoes<'a>,
    ) -> Self {
        let Pick { candidate: answer, value, .. } = *pick;
        let is_item = pick.is_item();
        let mut entries = HashSet::new();
        if value.form() == Form::Object && !is_item {
            entries.extend(value.entries().map(|(key, value)| (key.text(), value.canonical())));
        }
        let tokens = answer.tokens.clone().map(|index| scan.tape.value(index));
        let item_forms = tokens.filter_map(first_item).map(|it| discriminant(&it.form())).collect();
        let is_list = is_item || value.form() == Form::List;
        Self {
            scan,
            guide,
            echoes,
            answer,
            reading: pick.reading(guide),
            is_list,
            is_set_off: scan.setting(answer).lead().sets_off(),
            entries,
            item_forms,
        }
    }

    pub(super) fn first(mut self) -> Option<&'a Candidate> {
        let answer = self.answer;
        let mut others = self.scan.candidates.iter().filter(|other| other.span != answer.span);
        others.find(|other| self.is_rival(other))
    }

    fn is_rival(&mut self, other: &Candidate) -> bool {
        if other.is_cut_off() {
            return true;
        }
        let mut pick = Pick::new(self.scan, other, self.guide).ok();
        if let Some(pick) = &mut pick
            && self.is_repeat(pick)
        {
            return false;
        }
        let fit = pick.map(|pick| pick.fit).filter(Fit::is_sound);
        if !self.could_belong(other, fit.as_ref().is_some_and(Fit::is_exact)) {
            return false;
        }
        if fit.is_some() {
            // An answer may well equal an example or quote the input, so being a copy is not enough.
            let is_earlier = other.span.start < self.answer.span.start;
            return !(is_earlier && self.echoes.is_declared_copy(other));
        }
        if self.echoes.describes_type(other) {
            return false;
        }
        // If the answer is copied from the input too, the two may be its first and second page.
        !self.echoes.is_copy(other) || self.echoes.is_copy(self.answer)
    }

    /// Whether it says the answer again, or in a sentence a part of it: `I kept {"name": "Ann"}.`
    fn is_repeat(&self, other: &mut Pick<'_>) -> bool {
        if self.reading.is_some() && self.reading == other.reading(self.guide) {
            return true;
        }
        let mut entries = other.value.entries();
        other.value.form() == Form::Object
            && other.value.len() > 0
            && !self.scan.setting(other.candidate).lead().sets_off()
            && entries.all(|(key, value)| self.entries.contains(&(key.text(), value.canonical())))
    }

    /// Whether it could be the answer or a part of it, and is not just something that the prose
    /// mentions.
    fn could_belong(&self, other: &Candidate, fits_exactly: bool) -> bool {
        let setting = self.scan.setting(other);
        match other.content(&self.scan.tape) {
            // Any object could, but that of `Looked up with {"table": "staff"} and found:`.
            Content::Records => {
                let is_in_passing =
                    matches!(setting.lead(), Lead::Words | Lead::Name | Lead::Operator);
                !is_in_passing || !self.is_set_off || self.shares_key(other)
            }
            // A quotation could not, unless it holds JSON or has a line beside a list of strings.
            Content::Text => {
                let text = self.scan.tape.value(other.tokens.start).text();
                let is_item = self.is_list && self.has_items_of(Form::String);
                text.trim_start().starts_with(['{', '[']) || is_item && is_alone(self.scan, other)
            }
            // The rest are lists of scalars, and `{}`.
            _ if is_alone(self.scan, other) => true,
            // `row["name"]` and `string[]` could not.
            _ if setting.lead() == Lead::Name => false,
            // `The list is [].` could, and `I would give [] if there were none` could not.
            Content::Plain { items: 0 } => fits_exactly && setting.ends_sentence(),
            // `[1]` is a citation, unless the answer is a list of numbers.
            Content::Plain { items: 1 } => {
                self.is_list && (fits_exactly || self.has_items_of(Form::Number))
            }
            // `Group A: [1, 2.5]`
            _ if self.is_list && setting.lead().sets_off() && setting.ends_line() => true,
            // `I found ["Mixed"], so: []`, and `A is ["1"] and B is [2, 3, 4].`
            _ if self.is_list && (self.item_forms.is_empty() || !self.is_set_off) => true,
            // `It splits into ["a", "b"]` could only if the answer has a list of strings.
            _ => {
                let mut items = other.tokens.clone().skip(1).map(|at| self.scan.tape.value(at));
                fits_exactly || items.any(|item| self.has_items_of(item.form()))
            }
        }
    }

    fn has_items_of(&self, form: Form) -> bool {
        self.item_forms.contains(&discriminant(&form))
    }

    /// Whether any key in `other` is one that the type has. A broken candidate has tokens only as
    /// far as the break, so this goes by the word before each colon.
    fn shares_key(&self, other: &Candidate) -> bool {
        let text = &self.scan.tape.source[other.span.clone()];
        let before_colons =
            text.split_inclusive([':', '：']).filter(|it| it.ends_with([':', '：']));
        let mut keys = before_colons.filter_map(|piece| super::echo::words_in(piece).next_back());
        keys.any(|key| {
            self.echoes.is_field(key)
                || place::member(self.guide, self.guide.shape.root(), key).is_some()
        })
    }
}

fn first_item(value: Value<'_>) -> Option<Value<'_>> {
    if value.form() == Form::List { value.items().next() } else { None }
}
