//! Merges the constraints on numbers, strings and constants.

use std::cmp::Ordering;

use serde_json::Value;

use super::conditions::excluded_by;
use super::source::{count, distinct, items};
use super::{Compiler, Origin, format, weigh};
use crate::shape::SchemaError;
use crate::shape::node::{Bound, Count, Format, Kind, Literal, Literals, Numeric, Text};
use crate::shape::rules::compare;
use crate::shape::types::Types;

impl<'a> Compiler<'a> {
    pub(super) fn numeric(
        &mut self,
        rules: &[&'a Value],
        integer: bool,
    ) -> Result<Numeric, SchemaError> {
        let mut numeric = Numeric { integer, numeral: self.numeral(rules), ..Numeric::default() };
        // These come first, so that a `minimum` which only repeats one of them leaves it implied.
        for [min, max] in strings(rules, "format").filter_map(format::numeric_range) {
            tighten(&mut numeric.min, min, Ordering::Greater);
            tighten(&mut numeric.max, max, Ordering::Less);
        }
        for schema in rules {
            let sides = [
                (&mut numeric.min, "minimum", "exclusiveMinimum", Ordering::Greater),
                (&mut numeric.max, "maximum", "exclusiveMaximum", Ordering::Less),
            ];
            for (side, inclusive, exclusive, inward) in sides {
                let bound = |keyword: &str, exclusive| {
                    let limit = schema[keyword].as_number()?.clone();
                    Some(Bound { limit, exclusive, implied: false })
                };
                // In draft 4 the exclusive keyword is a switch on the inclusive one.
                tighten(side, bound(inclusive, schema[exclusive] == true), inward);
                tighten(side, bound(exclusive, true), inward);
            }
            numeric.multiples_of.extend(schema["multipleOf"].as_number().cloned());
        }
        numeric.excluded = self.copy(excluded(rules), |value| value.as_number().cloned())?;
        Ok(numeric)
    }

    pub(super) fn text(&mut self, rules: &[&'a Value]) -> Result<Text, SchemaError> {
        let format = self.format(rules)?;
        let sources =
            self.copy(rules.iter().filter_map(|schema| schema.get("pattern")), Value::as_str)?;
        Ok(Text {
            length: counted(rules, "minLength", "maxLength"),
            patterns: distinct(sources.into_iter())
                .filter_map(|p| self.source.patterns.get(p).cloned())
                .collect(),
            format,
            is_numeral: self.numeral(rules).is_some(),
            excluded: self.copy(excluded(rules), |value| value.as_str().map(str::to_owned))?,
        })
    }

    /// The format that is enforced, or else one that only tells the model what is meant.
    fn format(&mut self, rules: &[&'a Value]) -> Result<Option<Format>, SchemaError> {
        let (mut enforced, mut annotation) = (None::<Format>, None);
        for &schema in rules {
            let Some(value @ Value::String(name)) = schema.get("format") else { continue };
            self.spend(weigh(value)?)?;
            let origin = self.source.origin(schema);
            let format = Format { name: name.clone(), check: format::string_check(name, origin) };
            if format.check.is_some() {
                if enforced.is_some_and(|earlier| earlier.name != *name) {
                    return Err(self
                        .source
                        .error(value, "conflicts with another format of that value"));
                }
                // Of two that agree the last counts, which is the stricter one of a run-time schema.
                enforced = Some(format);
            } else if origin == Origin::Derived || format::numeric_range(name).is_none() {
                annotation = Some(format);
            }
        }
        Ok(enforced.or(annotation))
    }

    /// Those of `listed` that meet all of `rules`. Null gets a kind of its own, as in an `Option`.
    pub(super) fn literals(
        &mut self,
        rules: &[&'a Value],
        listed: &'a [Value],
        types: Types,
    ) -> Result<Vec<Kind>, SchemaError> {
        let (numeric, text) = (self.numeric(rules, false)?, self.text(rules)?);
        let mut values: Vec<_> =
            listed.iter().filter(|value| types.meets(Types::of(value))).collect();
        self.spend(values.len() * (numeric.excluded.len() + text.excluded.len()))?;
        values.retain(|value| match value {
            Value::Number(number) => numeric.admits(number),
            Value::String(string) => text.admits(string),
            _ => true,
        });
        let literal = |value: &Value| Some(Literal { value: value.clone(), doc: None });
        let lists = rules.iter().flat_map(|schema| {
            [schema.get("const").map(std::slice::from_ref), schema.get("enum").map(items)]
        });
        for list in lists.flatten().filter(|&list| !std::ptr::eq(list, listed)) {
            let others: Literals = self.copy(list, literal)?.into_iter().collect();
            self.spend(values.iter().filter(|value| !value.is_string()).count() * list.len())?;
            values.retain(|value| others.contains(value));
        }
        let null = values.iter().any(|value| value.is_null()).then_some(Kind::Null);
        values.retain(|value| !value.is_null());
        let literals: Literals = self.copy(values, literal)?.into_iter().collect();
        let literals = (!literals.values.is_empty()).then_some(Kind::Literals(literals));
        Ok(literals.into_iter().chain(null).collect())
    }

    /// Takes values out of the schema, at a cost in steps, since many nodes may each take them.
    pub(super) fn copy<'v, T>(
        &mut self,
        values: impl IntoIterator<Item = &'v Value>,
        convert: impl Fn(&'v Value) -> Option<T>,
    ) -> Result<Vec<T>, SchemaError> {
        let mut copies = Vec::new();
        for value in values {
            self.spend(weigh(value)?)?;
            copies.extend(convert(value));
        }
        Ok(copies)
    }
}

/// The constants that `not` rules out.
pub(super) fn excluded<'a>(rules: &[&'a Value]) -> impl Iterator<Item = &'a Value> {
    rules.iter().filter_map(|schema| excluded_by(schema)).flatten()
}

/// The tightest of the counts that two keywords give.
pub(super) fn counted(rules: &[&Value], min: &str, max: &str) -> Count {
    Count {
        min: rules.iter().filter_map(|schema| count(&schema[min])).max().unwrap_or(0),
        max: rules.iter().filter_map(|schema| count(&schema[max])).min(),
    }
}

fn strings<'a>(rules: &[&'a Value], keyword: &str) -> impl Iterator<Item = &'a str> {
    rules.iter().filter_map(move |schema| schema[keyword].as_str())
}

fn tighten(side: &mut Option<Bound>, new: Option<Bound>, inward: Ordering) {
    let Some(new) = new else { return };
    let tighter = side.as_ref().is_none_or(|old| match compare(&new.limit, &old.limit) {
        Ordering::Equal => new.exclusive,
        order => order == inward,
    });
    if tighter {
        *side = Some(new);
    }
}
