//! Decimal types, which get a number's digits as they were written.

use super::{Change, Fault, Fitter, Question, scalar};
use crate::reader::repair::RepairKind;
use crate::reader::tape::number::Parsed;
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Kind, NodeId, Numeric, Union};

/// A decimal of fixed size holds a numeral of this length exactly, unless it has an exponent.
const SHORT: usize = 28;

impl Fitter<'_> {
    /// Fits a decimal, whose branches are a numeral in a string, a number, and perhaps null.
    pub(super) fn decimal(&mut self, value: Value<'_>, node: NodeId, union: &Union) {
        if let [string, number, ..] = union.branches[..]
            && let (Kind::String(text), Kind::Number(numeric)) = (self.guide.kind(string), self.guide.kind(number))
            && value.form() == Form::String
            && text.admits(value.text())
            // Quotes are no way round a `minimum`.
            && scalar::admits(numeric, value.text())
        {
            return self.ask_if_long(value, value.text());
        }
        let mut others = union.branches.iter().skip(1);
        if !others.any(|&branch| self.attempt(|fitter| fitter.value(value, branch))) {
            self.fault(value, Fault::Expected(node));
        }
    }

    /// Whether `numeric` is a decimal type's, and `value` is a number that it allows.
    pub(super) fn numeral(&mut self, value: Value<'_>, numeric: &Numeric) -> bool {
        let Some(numeral) = &numeric.numeral else { return false };
        let Some((.., digits)) = scalar::number(value, numeric.integer) else { return false };
        if !scalar::admits(numeric, &digits) {
            return false;
        }
        // In an untagged enum a string could be taken by another variant, and `5` needs no quotes.
        let is_safe_as_number = self.enums > 0
            && matches!(Parsed::new(&digits), Some(Parsed::Unsigned(_) | Parsed::Signed(_)));
        let mantissa = digits.split(['e', 'E']).next().unwrap_or_default();
        if !is_safe_as_number && numeral.matches(mantissa) {
            self.ask_if_long(value, &digits);
            self.note(value, Change::Quote);
        }
        if value.form() != Form::Number || value.text() != digits {
            self.note(value, Change::Replace(RepairKind::Number, Form::Number, digits));
        }
        true
    }

    fn ask_if_long(&mut self, value: Value<'_>, numeral: &str) {
        if numeral.len() > SHORT || numeral.contains(['e', 'E']) {
            self.note(value, Change::Ask(Question::LongNumeral));
        }
    }
}
