//! Structs and maps.

use std::collections::HashMap;

use super::{Change, Fault, Fitter, Question, names, scalar};
use crate::reader::repair::RepairKind;
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Field, NodeId, Object, Others};

/// The latest value of each key that is no field.
type Seen<'t> = HashMap<&'t str, Value<'t>>;

impl Fitter<'_> {
    pub(super) fn object(&mut self, value: Value<'_>, node: NodeId, object: &Object) {
        // Nearly every struct comes with its fields as declared, and needs no bookkeeping.
        let mut entries = value.entries();
        let (mut declared, mut size) = (0, 0);
        let mut next = entries.next();
        if object.keys.is_none() {
            for field in &object.fields {
                let Some((_, member)) = next.filter(|(key, _)| key.is(&field.name)) else {
                    break;
                };
                size += usize::from(self.field(member, field, node));
                (declared, next) = (declared + 1, entries.next());
            }
        }
        if next.is_some() || object.fields[declared..].iter().any(|field| field.required) {
            size += self.other_entries(value, node, object, declared);
        }
        self.caveats(value, Some(object));
        self.count(value, size, object.size, "keys");
    }

    /// Fits the entries after the first `declared`, and says how many of them stay.
    fn other_entries(
        &mut self,
        value: Value<'_>,
        node: NodeId,
        object: &Object,
        declared: usize,
    ) -> usize {
        let mut entries = value.entries();
        let mut given = vec![None; object.fields.len()];
        for (slot, (_, member)) in given[..declared].iter_mut().zip(&mut entries) {
            *slot = Some(member);
        }
        let (mut seen, mut size) = (Seen::new(), 0);
        for (key, member) in entries {
            if let Some(keys) = object.keys
                && !self.fits_exactly(key, keys)
            {
                let rule = format!("each key must be {}", self.guide.shape.describe(keys));
                self.fault(value, Fault::Key(rule.into(), key.excerpt()));
            }
            let stays = if let Some(position) = self.position(key, node, object) {
                !self.is_repeat(given[position].replace(member), member)
                    && self.field(member, &object.fields[position], node)
            } else {
                if seen.capacity() == 0 {
                    seen.reserve(value.len() - declared);
                }
                // What looks like an entry of a flattened map may be the alias of a field.
                if declared < object.fields.len() && object.others.held().is_some() {
                    self.note(member, Change::Ask(Question::UnknownKey(node)));
                }
                !self.is_repeat(seen.insert(key.text(), member), member)
                    && self.entry(value, key, node, object)
            };
            size += usize::from(stays);
        }
        let mut is_foreign = !seen.is_empty()
            && object.others == Others::Ignored
            && self.guide.shape.node(node).conditions.is_empty();
        for (field, given) in object.fields.iter().zip(&given) {
            is_foreign &= given.is_none() && !field.required;
            if field.required && given.is_none() {
                self.fault(value, Fault::Missing(field.name.clone(), field.node));
            }
        }
        if is_foreign && !object.fields.is_empty() && object.patterned.is_empty() {
            self.fault(value, Fault::Expected(node));
        }
        size
    }

    /// The position of the field that `key` stands for.
    fn position(&mut self, key: Value<'_>, node: NodeId, object: &Object) -> Option<usize> {
        let text = key.text();
        let exact = names::exact_field(object, text);
        if exact.is_none()
            && let Some(name) = self.guide.alias(node, text)
            && let Some(position) = names::exact_field(object, name)
        {
            self.note(key, Change::Alias(name.to_owned()));
            return Some(position);
        }
        let position = exact.or_else(|| names::loose_field(object, text))?;
        if exact.is_none() || key.form() != Form::String {
            let name = object.fields[position].name.clone();
            self.note(key, Change::Replace(RepairKind::KeyName, Form::String, name));
        }
        Some(position)
    }

    /// Fits a field's value, and says whether it stays.
    #[inline(always)]
    fn field(&mut self, value: Value<'_>, field: &Field, object: NodeId) -> bool {
        let may_be_absent = !field.required
            && (value.form() == Form::Null
                || value.form() == Form::Bare && scalar::null(value).is_some());
        if !may_be_absent {
            if !field.required && self.lists_optional {
                self.note(value, Change::Ask(Question::Swallowed(object)));
            }
            self.value(value, field.node);
        } else if !self.attempt(|fitter| fitter.value(value, field.node)) {
            self.note(value, Change::Omit(Some(RepairKind::NullAsAbsent)));
            return false;
        }
        true
    }

    /// Fits the entry of a key that is no field, and says whether it stays.
    fn entry(&mut self, parent: Value<'_>, key: Value<'_>, node: NodeId, object: &Object) -> bool {
        let value = key.tape.value(key.end());
        self.undoubted_key(parent, key);
        if object.patterned.iter().any(|(pattern, _)| pattern.is_undecided(key.text())) {
            let rule = "has a key that is too long or too intricate to be matched";
            self.fault(parent, Fault::Key(rule.into(), key.excerpt()));
        }
        let mut nodes = names::patterned(object, key.text());
        match (nodes.next(), object.others) {
            (Some(first), _) | (None, Others::Hold(first)) => {
                self.value(value, first);
                if let Some(other) = nodes.find(|&id| !self.fits_exactly(value, id)) {
                    self.fault(value, Fault::Expected(other));
                }
            }
            (None, Others::Denied) => {
                let rule = "must have no key that its type does not list";
                self.fault(parent, Fault::Key(rule.into(), key.excerpt()));
                self.ignore(value, node);
            }
            (None, Others::Ignored) => {
                // It stays for a type that keeps what its schema does not list, such as `Value`.
                let is_hidden_field = self.guide.alias(node, key.text()).is_some();
                self.ignore(value, node);
                if is_hidden_field || !self.attempt(|fitter| fitter.any(value)) {
                    self.note(value, Change::Omit(None));
                    return false;
                }
            }
        }
        true
    }

    fn ignore(&mut self, value: Value<'_>, object: NodeId) {
        self.note(value, Change::Ask(Question::UnknownKey(object)));
        self.note(value, Change::Ignore);
    }

    fn undoubted_key(&mut self, parent: Value<'_>, key: Value<'_>) {
        if let Form::Doubtful(doubt) = key.form() {
            self.fault(parent, Fault::Key(key.advice(doubt).into(), key.excerpt()));
        }
    }

    /// Leaves `value` out if its key has had an `earlier` one.
    fn is_repeat(&mut self, earlier: Option<Value<'_>>, value: Value<'_>) -> bool {
        let Some(earlier) = earlier else { return false };
        let agrees = earlier.canonical() == value.canonical();
        if !agrees {
            self.fault(value, Fault::Rule("the key is given twice: give it once".into()));
        }
        self.note(value, Change::Omit(agrees.then_some(RepairKind::DuplicateKey)));
        true
    }

    /// A value with no type to guide it.
    pub(super) fn any(&mut self, value: Value<'_>) {
        match value.form() {
            Form::List => value.items().for_each(|item| self.any(item)),
            Form::Object => {
                self.caveats(value, None);
                let mut seen = Seen::with_capacity(value.len());
                for (key, member) in value.entries() {
                    self.undoubted_key(value, key);
                    if !self.is_repeat(seen.insert(key.text(), member), member) {
                        self.any(member);
                    }
                }
            }
            Form::Doubtful(doubt) => self.fault(value, Fault::Rule(value.advice(doubt).into())),
            Form::Bare if !self.replace(value, scalar::untyped(value, self.is_prose)) => {
                self.fault(value, Fault::Rule("expected a JSON value".into()));
            }
            _ => {}
        }
    }
}
