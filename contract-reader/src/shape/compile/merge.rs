//! Merges the rules of several schemas into one node.

use serde_json::Value;

use super::conditions::allows_nothing;
use super::source::constants;
use super::{Compiler, Origin, keyword, scalars};
use crate::shape::SchemaError;
use crate::shape::node::{Condition, Kind, Node, Numeric, Selection, Union};
use crate::shape::pattern::Pattern;
use crate::shape::types::Types;

/// The types that `type` allows in all of `schemas`. `None` if none of them has one.
fn declared_types<'v>(schemas: impl Iterator<Item = &'v Value>) -> Option<Types> {
    schemas.filter_map(|schema| Types::parse(&schema["type"])).reduce(|a, b| a & b)
}

fn constrained_types<'v>(schemas: impl Iterator<Item = &'v Value>) -> Types {
    schemas.map(keyword::constrained_types).fold(Types::NONE, |a, b| a | b)
}

/// The types that `schemas` ask for. Whoever writes `properties` and no `type` wants an object,
/// not just any number or string.
fn intended_types<'v>(schemas: &(impl Iterator<Item = &'v Value> + Clone)) -> Types {
    declared_types(schemas.clone()).unwrap_or_else(|| {
        let constrained = constrained_types(schemas.clone());
        let is_listed = schemas.clone().any(|schema| constants(schema).is_some());
        if constrained == Types::NONE || is_listed { Types::ALL } else { constrained }
    })
}

impl<'a> Compiler<'a> {
    /// The values that meet the own constraints of every one of `rules`.
    pub(super) fn merge(&mut self, rules: &[&'a Value]) -> Result<Node, SchemaError> {
        if rules.iter().any(|schema| allows_nothing(schema)) {
            return Ok(Kind::Never.into());
        }
        // Each document on its own, or the Rust type's `type` would void the other's keywords.
        let intended = |origin| intended_types(&self.source.written_in(origin, rules));
        let mut types = intended(Origin::Derived) & intended(Origin::RunTime);
        let mut allowed = declared_types(rules.iter().copied()).unwrap_or(Types::ALL);
        if scalars::excluded(rules).any(Value::is_null) {
            types = types.without(Types::NULL);
            allowed = allowed.without(Types::NULL);
        }
        let constrained = constrained_types(rules.iter().copied());

        if let Some(listed) = rules.iter().find_map(|schema| constants(schema)) {
            let kinds = self.literals(rules, listed, types)?;
            let mut node = self.either(kinds);
            // The list was not sifted by the rules for arrays and objects.
            let listed_types = listed.iter().map(Types::of).fold(Types::NONE, |a, b| a | b);
            let unchecked = types & listed_types & constrained & (Types::ARRAY | Types::OBJECT);
            if unchecked != Types::NONE {
                let kinds = self.kinds(rules, unchecked)?;
                let rest = Node { implicit: Types::ALL.without(unchecked), ..self.either(kinds) };
                let id = self.add(Kind::Never);
                self.nodes[id.0] = rest;
                node.conditions.push(Condition::Also(id));
            }
            return Ok(node);
        }
        let excludes = scalars::excluded(rules).next().is_some();
        let is_typed = rules.iter().any(|schema| schema.get("type").is_some());
        if !is_typed && !excludes && constrained == Types::NONE {
            return Ok(Kind::Any.into());
        }

        let kinds = self.kinds(rules, types)?;
        let is_decimal = matches!(
            kinds[..],
            [Kind::String(_), Kind::Number(Numeric { numeral: Some(_), .. }), ..]
        );
        let mut node = self.either(kinds);
        node.implicit = allowed.without(types);
        if is_decimal && let Kind::Union(union) = &mut node.kind {
            union.selection = Selection::Decimal;
        }
        Ok(node)
    }

    /// A kind for each of `types`.
    fn kinds(&mut self, rules: &[&'a Value], types: Types) -> Result<Vec<Kind>, SchemaError> {
        let mut kinds = Vec::new();
        if types.meets(Types::OBJECT) {
            kinds.push(Kind::Object(self.object(rules)?));
        }
        if types.meets(Types::ARRAY) {
            kinds.push(Kind::List(self.list(rules)?));
        }
        if types.meets(Types::STRING) {
            kinds.push(Kind::String(self.text(rules)?));
        }
        if types.meets(Types::NUMBER) {
            kinds.push(Kind::Number(self.numeric(rules, !types.meets(Types::FRACTION))?));
        }
        if types.meets(Types::BOOLEAN) {
            kinds.push(Kind::Boolean);
        }
        if types.meets(Types::NULL) {
            kinds.push(Kind::Null);
        }
        Ok(kinds)
    }

    fn either(&mut self, mut kinds: Vec<Kind>) -> Node {
        if kinds.len() < 2 {
            return kinds.pop().unwrap_or(Kind::Never).into();
        }
        let branches = kinds.into_iter().map(|kind| self.add(kind)).collect();
        Kind::Union(Union::new(branches, Selection::Any)).into()
    }

    /// The pattern of a decimal type: one that takes a number, and the same number in quotes. It
    /// does that to get at the digits, which a float would change.
    pub(super) fn numeral(&self, rules: &[&'a Value]) -> Option<Pattern> {
        let is_numeral = |pattern: &&Pattern| {
            let others = ["", "a", "1a", "a1", "1.2.3"];
            pattern.matches("10.25") && !others.into_iter().any(|text| pattern.matches(text))
        };
        self.source.written_in(Origin::Derived, rules).find_map(|schema| {
            let types = Types::parse(&schema["type"])?.without(Types::NULL);
            if types != Types::STRING | Types::NUMBER {
                return None;
            }
            self.source.patterns.get(schema["pattern"].as_str()?).filter(is_numeral).cloned()
        })
    }
}
