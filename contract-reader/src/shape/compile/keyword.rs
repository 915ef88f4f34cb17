//! The keywords that rule values out. Any other is an annotation, unless it is a slip for one of these.

use serde_json::Value;

use super::format;
use super::source::{count, entries, items};
use crate::shape::types::Types;

/// What a keyword's value must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeywordForm {
    Any,
    Boolean,
    Number,
    /// A number, or draft 4's switch.
    Exclusive,
    Positive,
    Count,
    String,
    Pattern,
    Reference,
    Type,
    Array,
    /// Names, or draft 3's switch on a property.
    Required,
    Schema,
    Schemas,
    /// A schema, or draft 7's tuple.
    Items,
    SchemaByName,
    SchemaByPattern,
    /// For each name, other names or a schema.
    Dependencies,
}

/// Each keyword, with the type whose values it constrains if it is about one type.
const RULES: &[(&str, KeywordForm, Types)] = &[
    ("type", KeywordForm::Type, Types::NONE),
    ("enum", KeywordForm::Array, Types::NONE),
    ("const", KeywordForm::Any, Types::NONE),
    ("nullable", KeywordForm::Boolean, Types::NONE),
    ("$ref", KeywordForm::Reference, Types::NONE),
    ("$dynamicRef", KeywordForm::Reference, Types::NONE),
    ("$recursiveRef", KeywordForm::Reference, Types::NONE),
    ("allOf", KeywordForm::Schemas, Types::NONE),
    ("anyOf", KeywordForm::Schemas, Types::NONE),
    ("oneOf", KeywordForm::Schemas, Types::NONE),
    ("not", KeywordForm::Schema, Types::NONE),
    ("if", KeywordForm::Schema, Types::NONE),
    ("then", KeywordForm::Schema, Types::NONE),
    ("else", KeywordForm::Schema, Types::NONE),
    ("minimum", KeywordForm::Number, Types::NUMBER),
    ("maximum", KeywordForm::Number, Types::NUMBER),
    ("exclusiveMinimum", KeywordForm::Exclusive, Types::NUMBER),
    ("exclusiveMaximum", KeywordForm::Exclusive, Types::NUMBER),
    ("multipleOf", KeywordForm::Positive, Types::NUMBER),
    ("minLength", KeywordForm::Count, Types::STRING),
    ("maxLength", KeywordForm::Count, Types::STRING),
    ("pattern", KeywordForm::Pattern, Types::STRING),
    ("format", KeywordForm::String, Types::STRING),
    ("items", KeywordForm::Items, Types::ARRAY),
    ("prefixItems", KeywordForm::Schemas, Types::ARRAY),
    ("additionalItems", KeywordForm::Schema, Types::ARRAY),
    ("unevaluatedItems", KeywordForm::Schema, Types::ARRAY),
    ("minItems", KeywordForm::Count, Types::ARRAY),
    ("maxItems", KeywordForm::Count, Types::ARRAY),
    ("uniqueItems", KeywordForm::Boolean, Types::ARRAY),
    ("contains", KeywordForm::Schema, Types::ARRAY),
    ("minContains", KeywordForm::Count, Types::ARRAY),
    ("maxContains", KeywordForm::Count, Types::ARRAY),
    ("properties", KeywordForm::SchemaByName, Types::OBJECT),
    ("patternProperties", KeywordForm::SchemaByPattern, Types::OBJECT),
    ("additionalProperties", KeywordForm::Schema, Types::OBJECT),
    ("unevaluatedProperties", KeywordForm::Schema, Types::OBJECT),
    ("propertyNames", KeywordForm::Schema, Types::OBJECT),
    ("required", KeywordForm::Required, Types::OBJECT),
    ("minProperties", KeywordForm::Count, Types::OBJECT),
    ("maxProperties", KeywordForm::Count, Types::OBJECT),
    ("dependencies", KeywordForm::Dependencies, Types::OBJECT),
    ("dependentRequired", KeywordForm::Dependencies, Types::OBJECT),
    ("dependentSchemas", KeywordForm::Dependencies, Types::OBJECT),
];

pub(super) const DEPENDENCIES: [&str; 3] =
    ["dependencies", "dependentRequired", "dependentSchemas"];

/// Rules of draft 3 that are not enforced, and so must not pass for annotations.
const OBSOLETE: [(&str, KeywordForm); 3] = [
    ("divisibleBy", KeywordForm::Positive),
    ("disallow", KeywordForm::Type),
    ("extends", KeywordForm::Items),
];

/// Words of their own, though they are one letter from a keyword.
const WORDS: [&str; 4] = ["cost", "note", "id", "is"];

/// `None` for an annotation.
pub(super) fn form(keyword: &str) -> Option<KeywordForm> {
    RULES.iter().find(|rule| rule.0 == keyword).map(|rule| rule.1)
}

/// Why a keyword that is no rule cannot be taken for an annotation of `schema`.
pub(super) fn objection(keyword: &str, schema: &Value) -> Option<String> {
    let value = &schema[keyword];
    if OBSOLETE.iter().any(|&(name, form)| name == keyword && form.takes(value)) {
        return Some("is a rule of draft 3, which cannot be enforced".into());
    }
    if WORDS.contains(&keyword) {
        return None;
    }
    // `"maxlength": 3` is a slip. `"types": "see the manual"` is not, since `type` takes no such value.
    let could_be = |form: KeywordForm| match form {
        KeywordForm::Reference => value.as_str().is_some_and(|uri| uri.starts_with('#')),
        KeywordForm::Required => value.is_array() && form.takes(value),
        _ => form.takes(value),
    };
    let candidates = RULES.iter().filter(|rule| could_be(rule.1) && schema.get(rule.0).is_none());
    let (_, meant) = candidates.filter_map(|rule| Some((slips(keyword, rule.0)?, rule.0))).min()?;
    Some(format!("is not a keyword; write `{meant}`, or start it with `x-` if it is a note"))
}

/// How many letters of `word` are wrong, if it could be meant for `keyword`. Another style, as in
/// `min_length`, counts for nothing.
fn slips(word: &str, keyword: &str) -> Option<usize> {
    // Whoever writes `_format` or `@type` sets it apart on purpose.
    let initial = |text: &str| text.chars().next().map(|c| c.to_ascii_lowercase());
    let initials = [keyword, keyword.trim_start_matches('$')].map(initial);
    if !initials.contains(&initial(word)) || word.len() > 2 * keyword.len() {
        return None;
    }
    let plain = |text: &str| text.to_ascii_lowercase().replace(['_', '-', ' ', '$'], "");
    let singular = |text: &str| plain(text).replace("ies", "y");
    if singular(word) == singular(keyword) {
        return Some(0);
    }
    let most = if keyword.len() < 9 { 1 } else { 2 };
    Some(strsim::osa_distance(&plain(word), &plain(keyword))).filter(|&slips| slips <= most)
}

impl KeywordForm {
    /// Whether `value` has this form. The schemas in it are checked on their own.
    pub(super) fn takes(self, value: &Value) -> bool {
        let is_schema = |value: &Value| value.is_object() || value.is_boolean();
        let is_names =
            |value: &Value| value.is_array() && items(value).iter().all(Value::is_string);
        match self {
            Self::Any => true,
            Self::Boolean => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::Exclusive => value.is_number() || value.is_boolean(),
            Self::Positive => value.as_f64().is_some_and(|number| number > 0.0),
            Self::Count => count(value).is_some(),
            Self::String | Self::Pattern | Self::Reference => value.is_string(),
            Self::Type => Types::parse(value).is_some(),
            Self::Array => value.is_array(),
            Self::Required => is_names(value) || value.is_boolean(),
            Self::Schema => is_schema(value),
            Self::Schemas => !items(value).is_empty(),
            Self::Items => {
                is_schema(value) || value.is_array() && items(value).iter().all(is_schema)
            }
            Self::SchemaByName | Self::SchemaByPattern => value.is_object(),
            Self::Dependencies => {
                value.is_object() && entries(value).all(|(_, it)| is_names(it) || is_schema(it))
            }
        }
    }

    /// Its form in words.
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Boolean => "true or false",
            Self::Number | Self::Exclusive => "a number",
            Self::Positive => "a positive number",
            Self::Count => "a whole number, 0 or more",
            Self::String | Self::Pattern | Self::Reference => "a string",
            Self::Type => "a JSON type's name, or an array of them",
            Self::Array => "an array",
            Self::Required => "an array of names",
            Self::Schema | Self::Items => "a schema: an object or a boolean",
            Self::Schemas => "an array of one or more schemas",
            Self::SchemaByName | Self::SchemaByPattern => "an object of schemas",
            Self::Dependencies => "an object of schemas, or of arrays of names",
        }
    }

    /// The schemas in a value of this form.
    pub(super) fn schemas(self, value: &Value) -> Vec<&Value> {
        let members = entries(value).map(|(_, member)| member);
        match self {
            Self::Schemas | Self::Items if value.is_array() => items(value).iter().collect(),
            Self::Schema | Self::Items => vec![value],
            Self::SchemaByName | Self::SchemaByPattern => members.collect(),
            Self::Dependencies => members.filter(|member| !member.is_array()).collect(),
            _ => Vec::new(),
        }
    }
}

/// The types whose values any keyword of `schema` constrains.
pub(super) fn constrained_types(schema: &Value) -> Types {
    let constrained = |(keyword, value): (&str, &Value)| match (keyword, value) {
        ("format", Value::String(name)) => format::constrained_type(name),
        ("required", Value::Bool(_)) => Types::NONE,
        _ => RULES.iter().find(|rule| rule.0 == keyword).map_or(Types::NONE, |rule| rule.2),
    };
    entries(schema).map(constrained).fold(Types::NONE, |all, types| all | types)
}
