//! Gives a draft to the type's own `Deserialize` code, and learns from it what no schema says.

mod deserializer;
mod error;

pub(super) use error::Error;

use super::fit::{Alias, Draft, Mark};
use super::tape::{Shown, Value};
use crate::shape::node::{Kind, NodeId};
use crate::{Shape, Violation};

/// How many more times one reply may be decoded, to find aliases and further faults.
const MAX_RETRIES: usize = 64;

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

    fn retry(&mut self, draft: &Draft<'_>) -> Option<Result<(), Error>> {
        self.retries = self.retries.checked_sub(1)?;
        Some(self.decode(draft.tape.value(0)))
    }

    /// The first unknown key that the type takes for a field all the same.
    ///
    /// Schemas do not list `#[serde(alias)]`. But a struct that is shown a key twice names the
    /// field that it has now had twice, and says nothing of a key that it ignores.
    pub(super) fn find_alias(
        &mut self,
        draft: &mut Draft<'_>,
        shape: &Shape,
        known: &[Alias],
    ) -> Result<Option<Alias>, Violation> {
        let unknown: Vec<(usize, NodeId)> = draft
            .marks
            .iter()
            .filter_map(
                |(at, mark)| if let Mark::Unknown(node) = mark { Some((*at, *node)) } else { None },
            )
            .collect();
        let original: Vec<Shown> =
            unknown.iter().map(|&(at, _)| draft.tape.tokens[at].shown).collect();
        let key = |draft: &Draft<'_>, at: usize| draft.tape.value(at - 1).text().to_owned();
        let mut untried: Vec<_> =
            unknown.iter().map(|&(at, node)| (at, node, key(draft, at))).collect();
        untried.retain(|(_, node, key)| !known.iter().any(|k| k.object == *node && k.key == *key));
        let mut probe = |draft: &mut Draft<'_>, doubled: &[(usize, NodeId, String)]| {
            unknown.iter().for_each(|&(at, _)| draft.tape.tokens[at].shown = Shown::Never);
            doubled.iter().for_each(|&(at, ..)| draft.tape.tokens[at].shown = Shown::Twice);
            let outcome = self.retry(draft);
            for (&(at, _), &shown) in unknown.iter().zip(&original) {
                draft.tape.tokens[at].shown = shown;
            }
            let outcome = outcome.ok_or_else(|| Violation::new("must use the type's own keys"))?;
            Ok::<_, Violation>(outcome.err().and_then(|error| error.repeated_field()))
        };
        if untried.is_empty() {
            return Ok(None);
        }
        let Some(mut name) = probe(draft, &untried)? else { return Ok(None) };
        // The shortest run of keys that still holds an alias ends in it.
        let (mut without, mut with) = (0, untried.len());
        while with - without > 1 {
            let middle = without.midpoint(with);
            match probe(draft, &untried[..middle])? {
                Some(found) => (with, name) = (middle, found),
                None => without = middle,
            }
        }
        let (_, object, key) = untried.swap_remove(with - 1);
        let Kind::Object(fields) = &shape.node(object).kind else { return Ok(None) };
        Ok(Some(Alias { object, key, field: fields.names.get(name).copied() }))
    }

    /// Decodes a draft, and marks what the type objects to beyond the violations already marked.
    ///
    /// Serde stops at its first error, so the draft is decoded again without each faulty value.
    /// What then fails for lack of one is no new fault.
    pub(super) fn mark_objections(&mut self, draft: &mut Draft<'_>) {
        let is_violation =
            |(at, mark): &(usize, Mark)| matches!(mark, Mark::Violation(_)).then_some(*at);
        let mut faulty: Vec<usize> = draft.marks.iter().filter_map(is_violation).collect();
        let mut hidden = Vec::new();
        let mut hide = |draft: &mut Draft<'_>, at: usize| {
            hidden.push((at, std::mem::replace(&mut draft.tape.tokens[at].shown, Shown::Never)));
        };
        faulty.iter().for_each(|&at| hide(draft, at));
        let mut outcome = Some(self.decode(draft.tape.value(0)));
        while let Some(Err(error)) = outcome {
            let value = draft.tape.value(error.at().unwrap_or(0));
            let at = value.index;
            if !faulty.iter().any(|inner| (at..value.end()).contains(inner)) {
                let message = crate::excerpt(&error.to_string(), 200);
                let found = format!("{} ({message})", value.excerpt());
                let violation =
                    Violation::new("is not a valid value of its type").with_found(found);
                draft.marks.push((at, Mark::Violation(violation.into())));
                faulty.push(at);
            }
            hide(draft, at);
            outcome = if at == 0 { None } else { self.retry(draft) };
        }
        for (at, shown) in hidden.into_iter().rev() {
            draft.tape.tokens[at].shown = shown;
        }
    }
}
