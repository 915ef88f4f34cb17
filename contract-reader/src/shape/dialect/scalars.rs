//! Numbers, strings and constants, with those of their constraints that a subset can express.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex_automata::meta::Regex;
use serde_json::{Value, json};

use super::subset::Subset;
use crate::shape::node::{Bound, Count, Literals, Numeric, Text};

impl Subset {
    pub(super) fn number(&self, numeric: &Numeric) -> Value {
        let is_small = |bound: &&Bound| bound.limit.as_f64().map(f64::abs) < Some(self.max_bound);
        let mut schema = json!({"type": if numeric.integer { "integer" } else { "number" }});
        let sides = [
            (&numeric.min, "minimum", "exclusiveMinimum"),
            (&numeric.max, "maximum", "exclusiveMaximum"),
        ];
        for (bound, inclusive, exclusive) in sides {
            let Some(bound) = bound.as_ref().filter(is_small).filter(|it| it.is_notable()) else {
                continue;
            };
            let keyword =
                if bound.exclusive && self.has(exclusive) { exclusive } else { inclusive };
            self.narrow(&mut schema, keyword, Some(bound.limit.clone()));
        }
        self.narrow(&mut schema, "multipleOf", numeric.multiples_of.first().cloned());
        schema
    }

    pub(super) fn string(&self, text: &Text) -> Value {
        let mut schema = json!({"type": "string"});
        self.count(&mut schema, ["minLength", "maxLength"], text.length);
        let mut sources = text.patterns.iter().map(|pattern| pattern.source.as_str());
        let mut pattern = sources.clone().find_map(portable);
        if pattern.is_none() && self.any_pattern {
            pattern = sources.next_back().map(String::from);
        }
        self.narrow(&mut schema, "pattern", pattern);
        if let Some(format) = &text.format
            && self.formats.split(' ').any(|known| known == format.name)
        {
            schema["format"] = format.name.as_str().into();
        }
        schema
    }

    /// One schema for each type among the constants. `None` if one is an array or an object.
    pub(super) fn literals(&self, literals: &Literals) -> Option<Vec<Value>> {
        let mut by_type = IndexMap::<_, Vec<_>>::new();
        for value in literals.values.iter().map(|literal| &literal.value) {
            let name = match value {
                Value::Null => "null",
                Value::Bool(_) => "boolean",
                Value::Number(number) if number.is_f64() => "number",
                Value::Number(_) => "integer",
                Value::String(_) => "string",
                Value::Array(_) | Value::Object(_) => return None,
            };
            by_type.entry(name).or_default().push(value);
        }
        let schemas = by_type.into_iter().map(|(name, values)| {
            let is_listed = name == "string" || (self.any_enum && name != "null");
            if is_listed { json!({"type": name, "enum": values}) } else { json!({"type": name}) }
        });
        Some(schemas.collect())
    }

    pub(super) fn count(&self, schema: &mut Value, [min, max]: [&str; 2], count: Count) {
        self.narrow(schema, min, Some(count.min.min(self.max_count)).filter(|&min| min > 0));
        self.narrow(
            schema,
            max,
            count.max.filter(|max| (count.min..=self.max_count).contains(max)),
        );
    }

    fn narrow(&self, schema: &mut Value, keyword: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value
            && self.has(keyword)
        {
            schema[keyword] = value.into();
        }
    }
}

/// A pattern in a form that every provider reads alike, if it is that simple: anchored, with short
/// repeats, and unable to match a quote or a backslash, since grammars match it against raw JSON.
fn portable(source: &str) -> Option<String> {
    static SIMPLE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let set = r"\[-?([A-Z]-[A-Z]|[a-z]-[a-z]|[0-9]-[0-9]|[A-Za-z0-9 _.,:@#%/+]|\\d)+-?\]";
        let atom = format!(r"([A-Za-z0-9 _,:@#%/=-]|\\[d.+]|{set})");
        let repeat = r"([?*+]|\{[0-9]{1,2}(,[0-9]{0,2})?\})?";
        let run = format!("({atom}{repeat})+");
        Regex::new(&format!(r"^\^({atom}{repeat}|\({run}(\|{run})*\)[?*+]?)+\$$")).ok()
    });
    if !SIMPLE.as_ref()?.is_match(source) {
        return None;
    }
    // llama.cpp knows no `\d`.
    let pieces = source.split_inclusive(['[', ']']);
    Some(pieces.map(|p| p.replace(r"\d", if p.ends_with(']') { "0-9" } else { "[0-9]" })).collect())
}
