//! Whether a number, a string, a count or a constant meets its constraints.

use std::cmp::Ordering;
use std::iter::repeat_n;

use serde_json::{Number, Value};

use super::node::{Bound, Count, Format, Literals, Numeric, Text};

impl Numeric {
    /// Whether any number will do.
    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        let Self { integer, min, max, multiples_of, excluded, numeral: _ } = self;
        !integer && min.is_none() && max.is_none() && multiples_of.is_empty() && excluded.is_empty()
    }

    /// Whether `number` meets every constraint, that of being whole among them.
    #[inline]
    pub(crate) fn admits(&self, number: &Number) -> bool {
        (!self.integer || is_whole(number))
            && self.within(|limit| compare(number, limit))
            && (self.multiples_of.is_empty() || self.divides(&number.to_string()))
    }

    /// Like [`admits`](Self::admits), for the text of an integer that needs more than 64 bits.
    pub(crate) fn admits_wide(&self, literal: &str) -> bool {
        self.within(|limit| compare_wide(literal, limit)) && self.divides(literal)
    }

    #[inline]
    fn within(&self, compare_to: impl Fn(&Number) -> Ordering) -> bool {
        let holds = |bound: &Bound, inside| match compare_to(&bound.limit) {
            Ordering::Equal => !bound.exclusive,
            side => side == inside,
        };
        self.min.as_ref().is_none_or(|min| holds(min, Ordering::Greater))
            && self.max.as_ref().is_none_or(|max| holds(max, Ordering::Less))
            && self.excluded.iter().all(|excluded| compare_to(excluded).is_ne())
    }

    /// In decimal, since in binary 19.99 is no multiple of 0.01.
    fn divides(&self, literal: &str) -> bool {
        let (digits, exponent) = decimal(literal);
        self.multiples_of.iter().all(|step| {
            let (step, step_exponent) = decimal(&step.to_string());
            let (Ok(step), Ok(zeros)) =
                (step.parse::<u128>(), usize::try_from(exponent - step_exponent))
            else {
                return digits.is_empty();
            };
            let digits = digits.bytes().map(|digit| digit % b'0').chain(repeat_n(0, zeros));
            digits.fold(0, |rest, digit| (rest * 10 + u128::from(digit)) % step) == 0
        })
    }
}

/// A number's digits less their trailing zeros, and the power of ten that they are multiplied by.
fn decimal(literal: &str) -> (String, i128) {
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let whole = whole.trim_start_matches('-');
    let mut digits = [whole, fraction].concat();
    digits.truncate(digits.trim_end_matches('0').len());
    let exponent = i128::from(exponent.parse::<i32>().unwrap_or(0));
    let shift = whole.len() as i128 - digits.len() as i128;
    (digits, exponent + shift)
}

pub(super) fn is_whole(number: &Number) -> bool {
    !number.is_f64() || float(number).fract() == 0.0
}

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or(f64::NAN)
}

/// Exact, also between a float and an integer that no float can hold.
#[inline]
pub(super) fn compare(a: &Number, b: &Number) -> Ordering {
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => compare_with_float(a, b),
    }
}

fn compare_with_float(a: &Number, b: &Number) -> Ordering {
    #[expect(clippy::cast_possible_truncation, reason = "it saturates, far beyond 64 bits")]
    let split = |number: &Number| match number.as_i128() {
        Some(whole) => (whole, 0.0),
        None => (float(number) as i128, float(number).fract()),
    };
    // Rounding to a float keeps order, so it can hide a difference only where it gives a tie.
    let order = match float(a).partial_cmp(&float(b)) {
        Some(Ordering::Equal) if a.is_f64() != b.is_f64() => split(a).partial_cmp(&split(b)),
        order => order,
    };
    order.unwrap_or(Ordering::Equal)
}

fn compare_wide(literal: &str, limit: &Number) -> Ordering {
    // A limit with a fraction is far smaller than the literal, so rounding it changes nothing.
    let limit = if limit.is_f64() { format!("{:.0}", float(limit)) } else { limit.to_string() };
    let by_size = (literal.len(), literal).cmp(&(limit.len(), &limit));
    match (literal.starts_with('-'), limit.starts_with('-')) {
        (false, false) => by_size,
        (true, true) => by_size.reverse(),
        (false, true) => Ordering::Greater,
        (true, false) => Ordering::Less,
    }
}

impl Text {
    /// Whether any string will do.
    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        let Self { length: Count { min, max }, patterns, format, excluded, is_numeral: _ } = self;
        *min == 0 && max.is_none() && patterns.is_empty() && format.is_none() && excluded.is_empty()
    }

    #[inline]
    pub(crate) fn admits(&self, text: &str) -> bool {
        // A character takes one to four bytes, which mostly settles it without counting.
        let Count { min, max } = self.length;
        let surely_fits = text.len().div_ceil(4) >= min && max.is_none_or(|max| text.len() <= max);
        (surely_fits || self.length.admits(text.chars().count()))
            && self.patterns.iter().all(|pattern| pattern.matches(text))
            && self.format.as_ref().is_none_or(|format| format.admits(text))
            && self.excluded.iter().all(|excluded| excluded != text)
    }
}

impl Format {
    #[inline]
    pub(crate) fn admits(&self, text: &str) -> bool {
        self.check.is_none_or(|check| check(text))
    }
}

impl Count {
    #[inline]
    pub(crate) fn admits(&self, count: usize) -> bool {
        count >= self.min && self.max.is_none_or(|max| count <= max)
    }
}

impl Literals {
    pub(crate) fn contains(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.strings.contains_key(text),
            _ => self.values.iter().any(|literal| same(&literal.value, value)),
        }
    }
}

/// Equality as JSON Schema has it: 1 is 1.0, and the order of keys does not count.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => compare(a, b).is_eq(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
