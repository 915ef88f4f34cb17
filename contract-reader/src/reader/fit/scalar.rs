//! Scalars that are not what their node says, but can mean only one thing.

use serde_json::Number;

use super::{Change, Fitter, names, parse};
use crate::reader::repair::RepairKind;
use crate::reader::tape::number::{self, Decimal, Parsed};
use crate::reader::tape::{Caveat, Form, Value};
use crate::reader::words::{self, Words};
use crate::shape::node::{Kind, Literals, Numeric, Text};

/// What a scalar becomes.
type Coerced = (RepairKind, Form, String);

#[inline(always)]
pub(super) fn admits_string(text: &Text, string: Value<'_>) -> bool {
    text.is_free() || text.admits(string.text())
}

/// Whether a JSON number fits as it is written.
#[inline]
pub(in crate::reader) fn admits(numeric: &Numeric, text: &str) -> bool {
    match Parsed::new(text) {
        Some(Parsed::Float(_)) if numeric.integer => {
            number::is_plain_integer(text) && numeric.admits_wide(text)
        }
        Some(Parsed::Unsigned(number)) => numeric.admits(&number.into()),
        Some(Parsed::Signed(number)) => numeric.admits(&number.into()),
        Some(Parsed::Float(_)) if numeric.is_free() => true,
        Some(Parsed::Float(number)) => Number::from_f64(number).is_some_and(|n| numeric.admits(&n)),
        None => false,
    }
}

fn is_one_of(value: Value<'_>, words: Words) -> bool {
    matches!(value.form(), Form::String | Form::Bare) && words.has(value.text().trim())
}

pub(super) fn null(value: Value<'_>) -> Option<Coerced> {
    is_one_of(value, words::NULL).then(|| (RepairKind::Literal, Form::Null, "null".into()))
}

fn boolean(value: Value<'_>) -> Option<Coerced> {
    let meanings = [("true", words::TRUE), ("false", words::FALSE)];
    let (word, _) = meanings.into_iter().find(|&(_, words)| is_one_of(value, words))?;
    Some((RepairKind::Literal, Form::Boolean, word.into()))
}

/// A keyword of some language, which is never a string without quotes.
fn keyword(value: Value<'_>) -> Option<Coerced> {
    null(value)
        .or_else(|| boolean(value).filter(|(.., word)| word.eq_ignore_ascii_case(value.text())))
}

pub(super) fn number(value: Value<'_>, is_whole: bool) -> Option<Coerced> {
    let text = match value.form() {
        Form::Number => value.text().to_owned(),
        // Without quotes, `010` may be octal, and the `005` of `[1,005]` a part of a number.
        Form::Bare if value.text().len() > 2 => number::respell(value.text(), is_whole)?,
        Form::String | Form::Bare => number::respell(unpadded(value.text()), is_whole)?,
        _ => return None,
    };
    let text = if is_whole { Decimal::new(&text).to_integer()? } else { text };
    Some((RepairKind::Number, Form::Number, text))
}

/// Digits less their leading zeros. Any other text stays as it is.
fn unpadded(text: &str) -> &str {
    let zeros = text.len() - text.trim_start_matches('0').len();
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits { &text[zeros.min(text.len().saturating_sub(1))..] } else { text }
}

fn string(value: Value<'_>) -> Option<Coerced> {
    let kind = match value.form() {
        Form::Number => RepairKind::NumberAsString,
        Form::Bare if is_text(value) => RepairKind::Unquoted,
        _ => return None,
    };
    Some((kind, Form::String, value.text().into()))
}

/// Whether a bare word can only be text: not `None`, `NaN`, `?`, or the `string` of a notation.
fn is_text(bare: Value<'_>) -> bool {
    let text = bare.text();
    bare.caveat() == Caveat::None
        && keyword(bare).is_none()
        && text.contains(char::is_alphanumeric)
        && !words::TYPES.has(text)
        && !text.parse::<f64>().is_ok_and(|number| !number.is_finite())
}

/// The form that a bare word has where any value will do.
pub(super) fn untyped(value: Value<'_>, is_prose: bool) -> Option<Coerced> {
    // What starts as a number may be one, though not one that can be read.
    let is_text = !is_prose && value.text().starts_with(char::is_alphabetic);
    keyword(value).or_else(|| number(value, false)).or_else(|| string(value).filter(|_| is_text))
}

/// The one constant that `value` is in some spelling.
fn constant(value: Value<'_>, literals: &Literals) -> Option<Coerced> {
    let named = names::find(value.text(), &literals.strings, &literals.styles);
    let named = named.filter(|_| value.form() != Form::Null && !value.is_container());
    let named = named.map(|(name, _)| (RepairKind::VariantName, Form::String, name.clone()));
    let others = others(literals).filter_map(|other| match other {
        serde_json::Value::Null => null(value),
        serde_json::Value::Bool(wanted) => boolean(value).filter(|b| b.2 == wanted.to_string()),
        serde_json::Value::Number(wanted) => {
            let (kind, form, found) = number(value, !wanted.is_f64())?;
            let wanted = wanted.to_string();
            (Decimal::new(&found) == Decimal::new(&wanted)).then_some((kind, form, wanted))
        }
        _ => None,
    });
    let mut readings = named.into_iter().chain(others);
    readings.next().filter(|_| readings.next().is_none())
}

/// Whether `value` is one of the constants, and serde would take it as it is written.
fn is_constant(value: Value<'_>, literals: &Literals) -> bool {
    if value.form() == Form::String {
        return if literals.values.len() <= names::FEW {
            literals.values.iter().any(|literal| literal.value == value.text())
        } else {
            literals.strings.contains_key(value.text())
        };
    }
    if !value.is_container() {
        return value.form() != Form::Bare
            && others(literals).map(ToString::to_string).any(|other| other == value.text());
    }
    let containers = others(literals).filter(|other| other.is_array() || other.is_object());
    let mut tapes = containers.filter_map(|other| parse(other.to_string(), usize::MAX));
    tapes.any(|tape| tape.value(0).canonical() == value.canonical())
}

/// Whether `value` is one of the constants to JSON Schema, to which `1.0` is `1`.
pub(in crate::reader) fn equals_constant(value: Value<'_>, literals: &Literals) -> bool {
    if value.form() != Form::Number {
        return is_constant(value, literals);
    }
    let found = Decimal::new(value.text());
    others(literals).any(|other| other.is_number() && Decimal::new(&other.to_string()) == found)
}

/// The constants that are no strings. An enum has none, and is not searched for them.
fn others(literals: &Literals) -> impl Iterator<Item = &serde_json::Value> {
    let others = literals.values.iter().map(|literal| &literal.value).filter(|v| !v.is_string());
    others.take(literals.values.len() - literals.strings.len())
}

impl Fitter<'_> {
    /// Whether `value` is, or can be made, a scalar of this kind.
    pub(super) fn scalar(&mut self, value: Value<'_>, kind: &Kind) -> bool {
        let is_telling = |text: &Text| text.format.is_some() || !text.patterns.is_empty();
        let coerced = match kind {
            Kind::Literals(literals) if is_constant(value, literals) => return true,
            Kind::Literals(literals) => constant(value, literals),
            Kind::Null => null(value),
            Kind::Boolean => boolean(value),
            Kind::Number(numeric) => {
                number(value, numeric.integer).filter(|(.., text)| admits(numeric, text))
            }
            Kind::String(text) if !self.is_prose || is_telling(text) => {
                string(value).filter(|(.., string)| text.admits(string))
            }
            _ => None,
        };
        self.replace(value, coerced)
    }

    pub(super) fn replace(&mut self, value: Value<'_>, coerced: Option<Coerced>) -> bool {
        let Some((kind, form, text)) = coerced else { return false };
        self.note(value, Change::Replace(kind, form, text));
        true
    }
}
