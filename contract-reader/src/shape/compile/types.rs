//! Sets of JSON types.

use std::ops::{BitAnd, BitOr};

use serde_json::Value;

use super::source::{constants, entries};
use crate::shape::rules::is_whole;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Types(u8);

impl Types {
    pub(super) const NONE: Self = Self(0);
    pub(super) const NULL: Self = Self(1);
    pub(super) const BOOLEAN: Self = Self(2);
    pub(super) const INTEGER: Self = Self(4);
    pub(super) const FRACTION: Self = Self(8);
    pub(super) const NUMBER: Self = Self(4 | 8);
    pub(super) const STRING: Self = Self(16);
    pub(super) const ARRAY: Self = Self(32);
    pub(super) const OBJECT: Self = Self(64);
    pub(super) const ALL: Self = Self(127);
    pub(super) const NOT_NULL: Self = Self(126);

    /// Reads the value of `type`.
    pub(super) fn parse(value: &Value) -> Option<Self> {
        if let Value::Array(names) = value {
            return names.iter().try_fold(Self::NONE, |all, name| Some(all | Self::parse(name)?));
        }
        Some(match value.as_str()? {
            "null" => Self::NULL,
            "boolean" => Self::BOOLEAN,
            "integer" => Self::INTEGER,
            "number" => Self::NUMBER,
            "string" => Self::STRING,
            "array" => Self::ARRAY,
            "object" => Self::OBJECT,
            _ => return None,
        })
    }

    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if is_whole(number) => Self::INTEGER,
            Value::Number(_) => Self::FRACTION,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    /// The type whose values a keyword constrains, if it is about one type.
    pub(super) fn constrained_by(keyword: &str, value: &Value) -> Self {
        match keyword {
            "format" if value.as_str().and_then(super::format::numeric_range).is_some() => {
                Self::NUMBER
            }
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                Self::NUMBER
            }
            "minLength" | "maxLength" | "pattern" | "format" => Self::STRING,
            "items" | "prefixItems" | "additionalItems" | "minItems" | "maxItems"
            | "uniqueItems" => Self::ARRAY,
            "properties"
            | "patternProperties"
            | "additionalProperties"
            | "required"
            | "unevaluatedProperties"
            | "propertyNames"
            | "minProperties"
            | "maxProperties" => Self::OBJECT,
            _ => Self::NONE,
        }
    }

    /// The types whose values any keyword of `schemas` constrains.
    pub(super) fn constrained_in<'a>(schemas: impl Iterator<Item = &'a Value>) -> Self {
        let keywords = schemas.flat_map(entries);
        keywords.fold(Self::NONE, |all, (key, value)| all | Self::constrained_by(key, value))
    }

    /// The types that a value may have under all of `schemas`.
    pub(super) fn allowed_by<'a>(schemas: &(impl Iterator<Item = &'a Value> + Clone)) -> Self {
        let declared = schemas.clone().filter_map(|schema| Self::parse(&schema["type"]));
        declared.reduce(|a, b| a & b).unwrap_or_else(|| {
            // Whoever writes `properties` and no `type` wants an object, not just any number or string.
            let constrained = Self::constrained_in(schemas.clone());
            let is_listed = schemas.clone().any(|schema| constants(schema).is_some());
            if constrained == Self::NONE || is_listed { Self::ALL } else { constrained }
        })
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
