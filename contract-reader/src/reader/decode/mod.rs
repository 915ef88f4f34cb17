//! Gives a draft to the type's own `Deserialize` code, and learns from it what no schema says.
//!
//! That code cannot be looked into, so it is probed: it is shown the draft with an entry hidden,
//! doubled or replaced, and its errors give the answer. Each module settles one kind of
//! [`Question`](super::fit::Question).

mod alias;
mod decoy;
mod deserializer;
mod digits;
mod error;
mod overheard;
mod simulation;
mod swallowed;
mod variant;

pub(super) use error::Error;
use overheard::Overheard;

use super::fit::{Alias, Draft, Guide};
use super::tape::{Form, Shown, Value};
use crate::{Shape, Violation};

/// How many more times one reply may be decoded, to find aliases and further faults.
const MAX_RETRIES: usize = 100;
/// How many different optional fields of one reply may be tested for being [`swallowed`].
const MAX_SUSPECTS: usize = 1000;

/// Runs the type's `Deserialize` code, and keeps the value if there is one.
pub(super) type Decode<'a> = &'a mut dyn FnMut(Value<'_>) -> Result<(), Error>;

pub(super) struct Decoder<'a> {
    decode: Decode<'a>,
    shape: &'a Shape,
    retries: usize,
    suspects: usize,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(decode: Decode<'a>, shape: &'a Shape) -> Self {
        Self { decode, shape, retries: MAX_RETRIES, suspects: MAX_SUSPECTS }
    }

    /// Decodes a value that needs no draft, and says whether that settles it.
    pub(super) fn takes(&mut self, value: Value<'_>) -> bool {
        if !swallowed::may_be_flattened(self.shape) {
            return (self.decode)(value).is_ok();
        }
        let (result, overheard) = Overheard::during(|| (self.decode)(value));
        result.is_ok() && overheard.is_empty()
    }

    /// Marks all that the type has against `draft`. If that is nothing, the last decoding was of the
    /// draft as it stands. An alias ends the search, since the value must be fitted again with it.
    pub(super) fn examine(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) -> Option<Alias> {
        if !self.steer(draft) {
            return None;
        }
        if let Some(alias) = self.find_alias(draft, guide) {
            return Some(alias);
        }
        if draft.is_sound() {
            self.mark_rounding(draft);
            self.mark_unchecked(draft);
            self.mark_swallowed(draft, guide);
        }
        self.mark_objections(draft);
        None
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
        let error = (self.decode)(draft.tape.value(0)).err();
        for (&(at, _), shown) in changes.iter().zip(original).rev() {
            draft.tape.tokens[at].shown = shown;
        }
        error
    }

    /// The error from decoding `draft` with strings in place of some scalars.
    fn probe_with_strings(
        &mut self,
        draft: &mut Draft<'_>,
        strings: &[(usize, String)],
        shown: Shown,
    ) -> Option<Error> {
        let tape = &mut draft.tape;
        let (tokens, cooked) = (tape.tokens.len(), tape.cooked.len());
        // Each original waits at the end of the tape.
        for (offset, (at, text)) in strings.iter().enumerate() {
            tape.push_text(Form::String, text);
            tape.tokens.swap(*at, tokens + offset);
            tape.tokens[*at].shown = shown;
        }
        let error = (self.decode)(tape.value(0)).err();
        for (offset, (at, _)) in strings.iter().enumerate().rev() {
            tape.tokens.swap(*at, tokens + offset);
        }
        tape.tokens.truncate(tokens);
        tape.cooked.truncate(cooked);
        error
    }

    /// Decodes a draft, and marks what the type objects to beyond the violations already marked.
    ///
    /// Serde stops at its first error, so the draft is decoded again without each faulty value.
    /// What then fails for lack of one is no new fault.
    fn mark_objections(&mut self, draft: &mut Draft<'_>) {
        let mut hidden: Vec<_> = draft.faulty().map(|at| (at, Shown::Never)).collect();
        while let Some(error) = self.probe(draft, &hidden) {
            let value = draft.tape.value(error.at());
            let at = value.index;
            if !hidden.iter().any(|(inner, _)| (at..value.end()).contains(inner)) {
                let message = crate::excerpt(&error.to_string(), 200);
                let found = format!("{} ({message})", value.excerpt());
                draft.reject(at, Violation::new(error.rule()).with_found(found));
            }
            hidden.push((at, Shown::Never));
            if at == 0 || !self.may_retry() {
                break;
            }
        }
    }
}
