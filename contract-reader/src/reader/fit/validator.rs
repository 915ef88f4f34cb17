//! Whether JSON Schema allows a value as it stands.
//!
//! Fitting asks what a value was meant to be. A test such as `not`, `if` or `oneOf` needs the
//! standard's own answer, with no repair and none of our departures from it.

use std::collections::{HashMap, HashSet};

use super::{named_branch, names, scalar};
use crate::Shape;
use crate::reader::tape::number::Decimal;
use crate::reader::tape::{Form, Shown, Value};
use crate::shape::node::{Condition, Kind, NodeId, Object, Others, Selection, Union};
use crate::shape::types::Types;

/// For the values of one tape.
pub(super) struct Validator<'s> {
    shape: &'s Shape,
    /// By token and node, so that tests within tests do not take exponential time.
    known: HashMap<(usize, NodeId), bool>,
    /// A pattern could not be matched in time, so no answer so far can be trusted.
    pub(super) is_undecided: bool,
}

fn type_of(value: Value<'_>) -> Types {
    match value.form() {
        Form::Null => Types::NULL,
        Form::Boolean => Types::BOOLEAN,
        Form::Number => Types::NUMBER,
        Form::List => Types::ARRAY,
        Form::Object => Types::OBJECT,
        _ => Types::STRING,
    }
}

impl<'s> Validator<'s> {
    pub(super) fn new(shape: &'s Shape) -> Self {
        Self { shape, known: HashMap::new(), is_undecided: false }
    }

    pub(super) fn allows(&mut self, value: Value<'_>, id: NodeId) -> bool {
        let node = self.shape.node(id);
        let branches_out = matches!(node.kind, Kind::Union(_)) || !node.conditions.is_empty();
        let is_costly = branches_out || value.is_container();
        if is_costly && let Some(&known) = self.known.get(&(value.index, id)) {
            return known;
        }
        let is_allowed = (node.implicit.meets(type_of(value))
            || self.is_of_kind(value, &node.kind))
            && node.conditions.iter().all(|&condition| self.meets(value, condition));
        if is_costly {
            self.known.insert((value.index, id), is_allowed);
        }
        is_allowed
    }

    pub(super) fn meets(&mut self, value: Value<'_>, condition: Condition) -> bool {
        match condition {
            Condition::Also(id) => self.allows(value, id),
            Condition::Not(id) => !self.allows(value, id),
            Condition::If { test, then, otherwise } => {
                let consequence = if self.allows(value, test) { then } else { otherwise };
                consequence.is_none_or(|id| self.allows(value, id))
            }
            Condition::Contains { item, count } => {
                value.form() != Form::List
                    || count.admits(value.items().filter(|&it| self.allows(it, item)).count())
            }
        }
    }

    pub(super) fn is_of_kind(&mut self, value: Value<'_>, kind: &Kind) -> bool {
        match (kind, value.form()) {
            (Kind::Any, _) | (Kind::Null, Form::Null) | (Kind::Boolean, Form::Boolean) => true,
            (Kind::Number(numeric), Form::Number) if numeric.integer => {
                let whole = Decimal::new(value.text()).to_integer();
                whole.is_some_and(|digits| scalar::admits(numeric, &digits))
            }
            (Kind::Number(numeric), Form::Number) => scalar::admits(numeric, value.text()),
            (Kind::String(text), _) if type_of(value) == Types::STRING => {
                self.is_undecided |= text.patterns.iter().any(|it| it.is_undecided(value.text()));
                text.admits(value.text())
            }
            (Kind::Literals(literals), _) => scalar::equals_constant(value, literals),
            (Kind::List(list), Form::List) => {
                let mut seen = HashSet::new();
                list.length.admits(value.len())
                    && value.items().enumerate().all(|(i, item)| self.allows(item, list.item(i)))
                    && (!list.unique || value.items().all(|item| seen.insert(item.canonical())))
            }
            (Kind::Object(object), Form::Object) => self.is_object(value, object),
            (Kind::Union(union), _) => self.is_in_union(value, union),
            _ => false,
        }
    }

    fn is_object(&mut self, value: Value<'_>, object: &Object) -> bool {
        let (mut size, mut required) = (0, 0);
        for (key, member) in value.entries().filter(|(_, member)| member.shown() != Shown::Never) {
            size += 1;
            if object.keys.is_some_and(|keys| !self.allows(key, keys)) {
                return false;
            }
            let is_allowed = if let Some(position) = names::exact_field(object, key.text()) {
                required += usize::from(object.fields[position].required);
                self.allows(member, object.fields[position].node)
            } else {
                self.is_entry(key.text(), member, object)
            };
            if !is_allowed {
                return false;
            }
        }
        object.size.admits(size)
            && required == object.fields.iter().filter(|it| it.required).count()
    }

    /// For a key that is no field.
    fn is_entry(&mut self, key: &str, value: Value<'_>, object: &Object) -> bool {
        self.is_undecided |= object.patterned.iter().any(|(pattern, _)| pattern.is_undecided(key));
        let mut patterned = names::patterned(object, key).peekable();
        match object.others {
            _ if patterned.peek().is_some() => patterned.all(|id| self.allows(value, id)),
            Others::Hold(id) => self.allows(value, id),
            Others::Ignored => true,
            Others::Denied => false,
        }
    }

    fn is_in_union(&mut self, value: Value<'_>, union: &Union) -> bool {
        if union.tag.is_some() && value.form() == Form::Object {
            return named_branch(value, union).is_some_and(|id| self.allows(value, id));
        }
        let mut fitting = union.branches.iter().filter(|&&id| self.allows(value, id));
        let must_be_alone = matches!(union.selection, Selection::Exclusive | Selection::Disjoint);
        fitting.next().is_some() && !(must_be_alone && fitting.next().is_some())
    }
}
