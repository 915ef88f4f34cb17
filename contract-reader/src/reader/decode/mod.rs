//! Gives a draft to the type's own `Deserialize` code, and learns from it what no schema says.

mod alias;
mod deserializer;
mod error;

pub(super) use error::Error;

use super::fit::{Draft, Mark};
use super::tape::{Shown, Value};
use crate::Violation;

/// How many more times one reply may be decoded, to find aliases and further faults.
const MAX_RETRIES: usize = 100;

/// Runs the type's `Deserialize` code, and keeps the value if there is one.
pub(super) type Decode<'a> = &'a mut dyn FnMut(Value<'_>) -> Result<(), Error>;

pub(super) struct Decoder<'a> {
    decode: Decode<'a>,
    retries: usize,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(decode: Decode<'a>) -> Self {
        Self { decode, retries: MAX_RETRIES }
    }

    pub(super) fn decode(&mut self, value: Value<'_>) -> Result<(), Error> {
        (self.decode)(value)
    }

    /// Whether the draft may be decoded once more.
    fn may_retry(&mut self) -> bool {
        self.retries = self.retries.saturating_sub(1);
        self.retries > 0
    }

    /// The error from decoding `draft` with these tokens shown otherwise. A later one overrides.
    fn probe(&mut self, draft: &mut Draft<'_>, changes: &[(usize, Shown)]) -> Option<Error> {
        let tokens = &mut draft.tape.tokens;
        let swap = |&(at, shown): &(usize, Shown)| std::mem::replace(&mut tokens[at].shown, shown);
        let original: Vec<_> = changes.iter().map(swap).collect();
        let error = self.decode(draft.tape.value(0)).err();
        for (&(at, _), shown) in changes.iter().zip(original).rev() {
            draft.tape.tokens[at].shown = shown;
        }
        error
    }

    /// Decodes a draft, and marks what the type objects to beyond the violations already marked.
    ///
    /// Serde stops at its first error, so the draft is decoded again without each faulty value.
    /// What then fails for lack of one is no new fault.
    pub(super) fn mark_objections(&mut self, draft: &mut Draft<'_>) {
        let faults = draft.marks.iter().filter(|(_, mark)| matches!(mark, Mark::Violation(_)));
        let mut hidden: Vec<_> = faults.map(|&(at, _)| (at, Shown::Never)).collect();
        while let Some(error) = self.probe(draft, &hidden) {
            let value = draft.tape.value(error.0.at.unwrap_or(0));
            let at = value.index;
            if !hidden.iter().any(|(inner, _)| (at..value.end()).contains(inner)) {
                let message = crate::excerpt(&error.to_string(), 200);
                let violation = Violation::new(error.rule())
                    .with_found(format!("{} ({message})", value.excerpt()));
                draft.marks.push((at, Mark::Violation(violation.into())));
            }
            hidden.push((at, Shown::Never));
            if at == 0 || !self.may_retry() {
                break;
            }
        }
    }
}
