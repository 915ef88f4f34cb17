//! A decimal type of fixed size rounds what it cannot hold, and says nothing.

use super::Decoder;
use crate::Violation;
use crate::reader::fit::{Draft, Question};
use crate::reader::tape::Shown;

/// No type of fixed size has this many places, and any other takes an integer of this length.
const MANY_PLACES: usize = 100;

impl Decoder<'_> {
    /// Such a type does refuse an integer that is too long, so it is shown each long numeral as one.
    pub(super) fn mark_rounding(&mut self, draft: &mut Draft<'_>) {
        let long =
            draft.questions().filter(|(_, question)| matches!(question, Question::LongNumeral));
        let mut integers: Vec<_> =
            long.map(|(at, _)| (at, as_integer(draft.tape.value(at).text()))).collect();
        // If the type refuses the draft as it stands, that is reported in its own words.
        if integers.is_empty() || self.probe(draft, &[]).is_some() {
            return;
        }
        while let Some(error) = self.probe_with_strings(draft, &integers, Shown::Once) {
            let value = draft.tape.value(error.at());
            let (place, found) = (value.index..value.end(), value.excerpt());
            let rule = "has a number with more digits than its type can hold: round it";
            draft.reject(place.start, Violation::new(rule).with_found(found));
            integers.retain(|(at, _)| !place.contains(at));
            if integers.is_empty() || !self.may_retry() {
                break;
            }
        }
    }
}

/// An integer that takes as much room as `numeral`: `1250` for `12.50`, and `1000` for `0.001`.
fn as_integer(numeral: &str) -> String {
    let (mantissa, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches(['-', '0']);
    let shift = exponent.strip_prefix('-').map_or(0, |it| it.parse().unwrap_or(MANY_PLACES));
    let places = fraction.len().saturating_add(shift).min(MANY_PLACES);
    if digits.len() > places { digits.to_owned() } else { format!("1{}", "0".repeat(places)) }
}
