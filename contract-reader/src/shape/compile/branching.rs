//! Splits a list of parts into a list for each branch of a union.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::conditions::Clause;
use super::source::{At, dependencies, items};
use super::{Compiler, Origin, Part, Parts};
use crate::shape::SchemaError;
use crate::shape::node::{Condition, Kind, Likeness, Node, Selection, Union};

static NULL: LazyLock<Value> = LazyLock::new(|| json!({"type": "null"}));

/// A keyword that offers a choice, by the schema that has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Branching<'a> {
    AnyOf(At<'a>),
    OneOf(At<'a>),
    /// Null, or else what the schema says.
    Nullable(At<'a>),
    /// What fits `if` and `then`, or what does not fit `if` and fits `else`.
    If(At<'a>),
}

/// What becomes of several unions that apply to one value, as in `allOf: [A | B, C | D]`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// One union of every combination: `A & C | A & D | B & C | B & D`. It reads best.
    Combine,
    /// Where those would be too many: `A | B`, on condition that the value fits `C | D`.
    CheckApart,
}

/// The schemas among `parts` that have rules of their own.
fn rules<'a>(parts: &[Part<'a>]) -> impl Iterator<Item = &'a Value> {
    parts.iter().filter_map(|part| match *part {
        Part::Rules(At(schema)) => Some(schema),
        _ => None,
    })
}

fn has_unevaluated(parts: &[Part<'_>], keyword: &str) -> bool {
    rules(parts).any(|schema| schema.get(keyword).is_some_and(|rule| rule != true))
}

/// Whether what one of `parts` allows depends on what the others evaluate.
fn are_entangled(parts: &[Part<'_>]) -> bool {
    has_unevaluated(parts, "unevaluatedProperties") || has_unevaluated(parts, "unevaluatedItems")
}

impl<'a> Compiler<'a> {
    /// An `unevaluated` keyword must see the keys that a `then` declares, so beside one, an `if`
    /// is merged as a union and not checked as a condition.
    pub(super) fn expose_evaluators(
        &self,
        parts: &[Part<'a>],
    ) -> Result<Vec<Part<'a>>, SchemaError> {
        if !are_entangled(parts) {
            return Ok(parts.to_vec());
        }
        let declares =
            |(_, rule): (_, &Value)| rule.get("properties").is_some() || rule.get("$ref").is_some();
        let refuse = |schema, problem| Err(self.source.error(schema, problem));
        let expose = |&part: &Part<'a>| match part {
            Part::Clause(Clause::If(schema)) => Ok(Part::Branching(Branching::If(schema))),
            Part::Clause(Clause::Contains(At(schema)))
                if has_unevaluated(parts, "unevaluatedItems") =>
            {
                refuse(&schema["contains"], "cannot be enforced beside `unevaluatedItems`")
            }
            Part::Clause(Clause::Dependencies(At(schema)))
                if dependencies(schema).any(declares) =>
            {
                refuse(
                    schema,
                    "has dependent schemas, which cannot be enforced beside `unevaluatedProperties`",
                )
            }
            _ => Ok(part),
        };
        parts.iter().map(expose).collect()
    }

    /// The node of `parts`, which are rules and branchings.
    pub(super) fn split_or_merge(&mut self, parts: &[Part<'a>]) -> Result<Node, SchemaError> {
        let first = parts.iter().enumerate().find_map(|(index, part)| match *part {
            Part::Branching(branching) => Some((index, branching)),
            _ => None,
        });
        let Some((index, branching)) = first else {
            return self.merge(&rules(parts).collect::<Vec<_>>());
        };
        let checks_apart = self.strategy == Strategy::CheckApart && !are_entangled(parts);
        let (mut after, mut conditions) = (Vec::new(), Vec::new());
        for &part in &parts[index + 1..] {
            if checks_apart && matches!(part, Part::Branching(_)) {
                let alone = Parts { list: vec![part], ..Parts::default() };
                conditions.push(Condition::Also(self.intern(alone)?));
            } else {
                after.push(part);
            }
        }

        let mut branches = Vec::new();
        for mut branch in self.branches(branching) {
            branch.list = [&parts[..index], &branch.list, &after].concat();
            branches.push(self.intern(branch)?);
        }
        let union = Union::new(branches, self.selection(branching));
        Ok(Node { conditions, ..Kind::Union(union).into() })
    }

    /// What each branch adds to the parts around it.
    fn branches(&self, branching: Branching<'a>) -> Vec<Parts<'a>> {
        let listed = |list: &'a Value| items(list).iter().map(|it| self.parts_of(&[it])).collect();
        match branching {
            Branching::AnyOf(At(schema)) => listed(&schema["anyOf"]),
            Branching::OneOf(At(schema)) => listed(&schema["oneOf"]),
            Branching::Nullable(At(schema)) => {
                let mut some = Parts::default();
                self.gather_rules(schema, &mut some);
                vec![some, self.parts_of(&[&NULL])]
            }
            Branching::If(At(schema)) => {
                let passed: Vec<_> =
                    ["if", "then"].iter().filter_map(|key| schema.get(key)).collect();
                let mut failed = self.parts_of(schema.get("else").as_slice());
                failed.list.push(Part::Clause(Clause::Else(At(schema))));
                vec![self.parts_of(&passed), failed]
            }
        }
    }

    fn selection(&self, branching: Branching<'a>) -> Selection {
        match branching {
            Branching::OneOf(_) => Selection::Exclusive,
            Branching::AnyOf(At(schema)) if self.source.origin(schema) == Origin::Derived => {
                let is_option = matches!(items(&schema["anyOf"]), [_, last] if *last == *NULL);
                if is_option { Selection::Any } else { Selection::Untagged(Likeness::Close) }
            }
            _ => Selection::Any,
        }
    }
}
