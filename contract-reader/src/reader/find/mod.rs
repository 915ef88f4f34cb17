//! Finds the one answer in a reply.

mod candidate;
mod choose;
pub(super) mod layout;
mod prose;
pub(super) mod reasoning;
mod rivals;
mod scanner;
pub(super) mod wrapper;

use std::borrow::Cow;

use candidate::Candidate;
use choose::{Choice, ambiguous, choose};
pub(super) use scanner::Scanner;

use super::fit::{Fit, Guide};
use super::repair::{Kinds, RepairKind};
use super::syntax::{Halt, is_space};
use super::tape::{Tape, Value};
use crate::Violation;
use crate::shape::node::Kind;

/// What a reply gives as its answer, whether or not that fits.
pub(super) struct Answer<'t> {
    pub(super) value: Value<'t>,
    pub(super) fit: Fit,
    /// To the syntax and the surroundings.
    pub(super) repairs: Kinds,
    /// Nothing else in the reply could be meant instead.
    pub(super) is_sole: bool,
}

/// Gives back its outer quotes to a reply that is the inside of a string, as `{\"a\": 1}` is.
pub(super) fn requote(reply: &str) -> Cow<'_, str> {
    let inside = reply.trim_ascii();
    let is_inside = inside.starts_with(['{', '['])
        && inside.ends_with(['}', ']'])
        && inside.trim_start_matches(['{', '[', ' ']).starts_with('\\');
    if is_inside { format!("\"{inside}\"").into() } else { reply.into() }
}

/// Scans a whole reply, and keeps the candidates that are worth fitting.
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
    // Beside a list of numbers, `[3]` may be another answer as well as a citation.
    let has_numbers = candidates.len() > 1
        && candidates.iter().any(|it| it.lists_numbers(tape) && !it.is_punctuation(tape));
    candidates.retain(|it| has_numbers && it.lists_numbers(tape) || !it.is_punctuation(tape));
    Ok(())
}

/// The scalar that the reply's prose states, as a tape of its own, unless the reply has JSON.
pub(super) fn word<'s>(
    scan: &'s Scanner<'_>,
    guide: Guide<'_>,
) -> Result<Option<Tape<'s>>, Violation> {
    // An echoed schema hides no scalar from a type that takes none.
    let takes_scalar = !matches!(guide.kind(guide.shape.root()), Kind::Object(_) | Kind::List(_));
    let is_json = |candidate: &Candidate| {
        let Some(value) = candidate.value(&scan.tape) else { return true };
        let is_echo = || wrapper::is_schema(value) && !wrapper::unwrap(guide, value).1.is_sound();
        if value.is_container() {
            !(takes_scalar && is_echo())
        } else {
            candidate.span.len() == scan.body().trim_matches(is_space).len()
        }
    };
    if scan.candidates.iter().any(is_json) { Ok(None) } else { prose::scalar(guide, scan.body()) }
}

/// The answer: the reply's `word`, or else one of its candidates.
pub(super) fn answer<'t>(
    scan: &'t Scanner<'_>,
    word: Option<&'t Tape<'_>>,
    guide: Guide<'_>,
) -> Result<Answer<'t>, Violation> {
    let (mut answer, length) = match word.map(|it| (it.value(0), guide.fit_prose(it.value(0)))) {
        Some((value, fit)) if fit.is_sound() || scan.candidates.is_empty() => {
            (Answer { value, fit, repairs: Kinds::default(), is_sole: true }, value.text().len())
        }
        _ => {
            let (Choice { position, value, fit }, is_sole) = choose(scan, guide)?;
            let candidate = &scan.candidates[position];
            let mut repairs = candidate.repairs;
            if value.index != candidate.tokens.start {
                repairs.add(RepairKind::Wrapper);
            }
            (Answer { value, fit, repairs, is_sole }, candidate.span.len())
        }
    };
    if scan.has_reasoning {
        answer.repairs.add(RepairKind::Reasoning);
    }
    if length < scan.body().len() {
        answer.repairs.add(RepairKind::Surroundings);
    }
    Ok(answer)
}
