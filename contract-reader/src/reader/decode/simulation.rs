//! What serde's derived code would do with a value, worked out from the shape without running it.

use std::collections::HashMap;

use crate::Shape;
use crate::reader::fit::{admits_number, equals_constant, named_branch, names};
use crate::reader::tape::number::is_plain_integer;
use crate::reader::tape::{Form, Shown, Value};
use crate::shape::node::{Bound, Kind, Node, NodeId, Numeric, Object, Others, Text, Union};

/// How serde's attempt at making a type of a value would go.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    /// It is not known to fail.
    pub(super) may_succeed: bool,
    /// How many values it visits at worst, which is when a type's own code refuses the last.
    pub(super) steps: usize,
}

/// For the values of one tape.
pub(super) struct Simulation<'s> {
    shape: &'s Shape,
    /// A faulty draft is decoded without its faulty values, so none of them ends an attempt early.
    is_sound: bool,
    /// Named types are taken to check their own rules.
    trusts_names: bool,
    known: HashMap<(usize, NodeId), Prospect>,
}

impl<'s> Simulation<'s> {
    pub(super) fn new(shape: &'s Shape, is_sound: bool) -> Self {
        Self { shape, is_sound, trusts_names: true, known: HashMap::new() }
    }

    /// For a sound draft, if no named type checked its own rules.
    pub(super) fn distrustful(shape: &'s Shape) -> Self {
        Self { trusts_names: false, ..Self::new(shape, true) }
    }

    pub(super) fn attempt(&mut self, value: Value<'_>, id: NodeId) -> Prospect {
        if value.is_container()
            && let Some(&known) = self.known.get(&(value.index, id))
        {
            return known;
        }
        let node = self.shape.node(id);
        let is_trusted = self.trusts_names && node.name.is_some();
        let attempt = match (&node.kind, value.form()) {
            (Kind::Union(union), _) => self.union(value, union),
            (Kind::Object(object), Form::Object) => self.object(value, object),
            (Kind::List(list), Form::List) => {
                let mut attempt =
                    self.members(value.items().enumerate().map(|(i, it)| (it, list.item(i))));
                // Tuples and arrays have their length in the type.
                let is_fixed = list.length.max == Some(list.length.min) || is_trusted;
                attempt.may_succeed &= !is_fixed || list.length.admits(value.len());
                attempt
            }
            _ => Prospect { may_succeed: may_take_scalar(value, node, is_trusted), steps: 1 },
        };
        if value.is_container() {
            self.known.insert((value.index, id), attempt);
        }
        attempt
    }

    /// An untagged enum copies the value, and then tries each variant on the copy.
    fn union(&mut self, value: Value<'_>, union: &Union) -> Prospect {
        let is_tagged = union.tag.is_some() && !union.is_untagged();
        if is_tagged
            && self.is_sound
            && let Some(branch) = named_branch(value, union)
        {
            return self.attempt(value, branch);
        }
        let mut all = Prospect { may_succeed: false, steps: value.end() - value.index };
        for &branch in &union.branches {
            let Prospect { may_succeed, steps } = self.attempt(value, branch);
            all.may_succeed |= may_succeed;
            // Of a tagged enum's variants, only one is tried.
            all.steps =
                if is_tagged { all.steps.max(steps) } else { all.steps.saturating_add(steps) };
        }
        all
    }

    /// A struct reads its fields in the order given, and only then misses one.
    fn object(&mut self, value: Value<'_>, object: &Object) -> Prospect {
        let (mut members, mut required, mut is_denied) = (Vec::new(), 0, false);
        for (key, member) in value.entries() {
            let field = names::exact_field(object, key.text()).map(|index| &object.fields[index]);
            if key.shown() == Shown::Decoy && (field.is_some() || object.others != Others::Ignored)
            {
                return Prospect { may_succeed: false, steps: 1 };
            }
            if member.shown() == Shown::Never {
                continue;
            }
            required += usize::from(field.is_some_and(|field| field.required));
            match field.map(|field| field.node).or_else(|| object.member(key.text())) {
                Some(node) => members.push((member, node)),
                None => is_denied |= object.others == Others::Denied,
            }
        }
        let Prospect { may_succeed, steps } = self.members(members.into_iter());
        let is_whole = required == object.fields.iter().filter(|field| field.required).count();
        Prospect {
            may_succeed: may_succeed && is_whole && !is_denied,
            steps: steps.saturating_add(value.len()),
        }
    }

    fn members<'t>(&mut self, members: impl Iterator<Item = (Value<'t>, NodeId)>) -> Prospect {
        let mut all = Prospect { may_succeed: true, steps: 1 };
        for (member, node) in members {
            let Prospect { may_succeed, steps } = self.attempt(member, node);
            all.steps = all.steps.saturating_add(steps);
            all.may_succeed &= may_succeed;
            if !may_succeed && self.is_sound {
                break;
            }
        }
        all
    }
}

/// A named type, such as a `Version`, may check its own rules. A `#[schemars(range(max = 5))]` on a
/// plain field is checked by us alone, so serde takes a 7 there.
fn may_take_scalar(value: Value<'_>, node: &Node, is_trusted: bool) -> bool {
    let text = value.text();
    match (&node.kind, value.form()) {
        (Kind::Any, _) | (Kind::Null, Form::Null) | (Kind::Boolean, Form::Boolean) => true,
        (Kind::Literals(literals), _) => equals_constant(value, literals),
        (Kind::Number(numeric), Form::Number) if value.shown() == Shown::Quoted => {
            numeric.numeral.is_some()
        }
        (Kind::Number(numeric), Form::Number) => {
            (!numeric.integer || is_plain_integer(text))
                && (admits_number(numeric, text)
                    || !is_trusted && admits_number(&own_range(numeric), text))
        }
        (Kind::String(rules), form) if form == Form::String || value.shown() == Shown::Quoted => {
            rules.admits(text) || !is_trusted && !is_parsed(rules)
        }
        _ => false,
    }
}

/// What a number's Rust type enforces: the range of a `u8`, and that a `NonZero` is not zero.
fn own_range(numeric: &Numeric) -> Numeric {
    let is_own =
        |bound: &Bound| bound.implied || bound.limit.as_u64() == Some(1) && !bound.exclusive;
    Numeric {
        integer: numeric.integer,
        min: numeric.min.clone().filter(is_own),
        max: numeric.max.clone().filter(|bound| bound.implied),
        excluded: numeric.excluded.clone(),
        ..Numeric::default()
    }
}

/// Whether these are the rules of a type that parses its string: a date, a decimal or a `char`.
fn is_parsed(rules: &Text) -> bool {
    // No type has the format `email`. An attribute gives it to a `String`.
    rules.format.as_ref().is_some_and(|format| format.name != "email")
        || rules.is_numeral
        || (rules.length.min, rules.length.max) == (1, Some(1))
}
