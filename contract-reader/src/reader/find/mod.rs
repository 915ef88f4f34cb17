//! Finds the one answer in a reply, by its structure and in any language.
//!
//! The [`scanner`] cuts a reply into reasoning, prose and [`candidate`]s of JSON. The answer is the
//! [`scalar`] that the reply states, or else the candidate that [`choose`](mod@choose) picks: one
//! that fits, perhaps inside a [`wrapper`], stands where an answer can ([`setting`]), and has no
//! [`rivals`] and no [`afterword`] that amends it. An [`echo`] of the prompt is no rival.

mod afterword;
mod candidate;
mod choose;
mod echo;
mod label;
mod rivals;
mod scalar;
mod scanner;
pub(super) mod setting;
pub(super) mod wrapper;

use std::borrow::Cow;

use candidate::Candidate;
use choose::choose;
pub(super) use scanner::Scanner;

use super::fit::{Fit, Guide};
use super::repair::{Kinds, RepairKind};
use super::syntax::Halt;
use super::tape::{Tape, Value};
use crate::Violation;

/// What a reply gives as its answer, whether or not that fits.
pub(super) struct Answer<'t> {
    pub(super) value: Value<'t>,
    pub(super) fit: Fit,
    /// To the syntax and the surroundings.
    pub(super) repairs: Kinds,
    /// Nothing else in the reply could be meant instead.
    pub(super) is_sole: bool,
}

fn ambiguous() -> Violation {
    Violation::new("the reply must hold one answer, and no other data beside it")
}

/// Gives back its outer quotes to a reply that is the inside of a string, as `{\"a\": 1}` is.
pub(super) fn requote(reply: &str) -> Cow<'_, str> {
    let inside = reply.trim_ascii();
    let is_inside = inside.starts_with(['{', '['])
        && inside.ends_with(['}', ']'])
        && inside.trim_start_matches(['{', '[', ' ']).starts_with('\\');
    if is_inside { format!("\"{inside}\"").into() } else { reply.into() }
}

/// Scans a whole reply, and keeps the candidates that hold data.
pub(super) fn scan(scanner: &mut Scanner<'_>) -> Result<(), Violation> {
    scanner.run(true);
    if scanner.is_reasoning() {
        return Err(Violation::new("the reasoning must end, and the answer must follow it"));
    }
    let Scanner { tape, candidates, .. } = scanner;
    if let Some(Candidate { flaw: Some(flaw), .. }) = candidates.last()
        && flaw.halt == Halt::TooDeep
    {
        return Err(flaw.violation(&tape.source));
    }
    candidates.retain(|candidate| !candidate.is_prose(tape));
    Ok(())
}

/// The scalar that the reply states outside JSON, as a tape of its own.
pub(super) fn word<'s>(
    scan: &'s Scanner<'_>,
    guide: Guide<'_>,
) -> Result<Option<Tape<'s>>, Violation> {
    if matches!(&scan.candidates[..], [only] if only.span.len() == scan.body().len()) {
        return Ok(None);
    }
    match scalar::stated(guide, scan.body())? {
        Some(_) if scan.candidates.iter().any(|other| rivals::rivals_scalar(scan, other)) => {
            Err(ambiguous())
        }
        None if scan.candidates.is_empty() => Ok(scalar::lone(scan.body())),
        stated => Ok(stated),
    }
}

/// The answer: the reply's `word`, or else one of its candidates.
pub(super) fn answer<'t>(
    scan: &'t Scanner<'_>,
    word: Option<&'t Tape<'_>>,
    guide: Guide<'_>,
) -> Result<Answer<'t>, Violation> {
    let (mut answer, length) = if let Some(word) = word {
        let value = word.value(0);
        let fit = guide.fit_prose(value);
        (Answer { value, fit, repairs: Kinds::default(), is_sole: true }, value.text().len())
    } else {
        let (pick, is_sole) = choose(scan, guide)?;
        let mut repairs = pick.candidate.repairs;
        if pick.value.index != pick.candidate.tokens.start {
            repairs.add(RepairKind::Wrapper);
        }
        (Answer { value: pick.value, fit: pick.fit, repairs, is_sole }, pick.candidate.span.len())
    };
    if scan.has_reasoning {
        answer.repairs.add(RepairKind::Reasoning);
    }
    if length < scan.body().len() {
        answer.repairs.add(RepairKind::Surroundings);
    }
    Ok(answer)
}
