//! Chooses among a reply's candidates, or says why it cannot.

use std::ops::Range;

use super::candidate::{Candidate, Flaw};
use super::rivals::Likeness;
use super::{Scanner, layout, wrapper};
use crate::Violation;
use crate::reader::fit::{Draft, Fit, Guide};
use crate::reader::syntax::{Halt, starts_with_ellipsis};
use crate::reader::tape::{Form, Value};

/// A candidate's position, the value that it is or wraps, and how that fits.
pub(super) struct Choice<'t> {
    pub(super) position: usize,
    pub(super) value: Value<'t>,
    pub(super) fit: Fit,
}

pub(super) fn ambiguous() -> Violation {
    Violation::new("the reply must hold one answer, not several")
}

/// The candidate that fits, or else the likeliest, and whether it has no rival.
pub(super) fn choose<'t>(
    scan: &'t Scanner<'_>,
    guide: Guide<'_>,
) -> Result<(Choice<'t>, bool), Violation> {
    let Scanner { tape, candidates, .. } = scan;
    let (mut first, mut reading, mut misfits) = (None::<Choice<'_>>, None, Vec::new());
    let read = |it: &mut Choice<'_>| Draft::canonical(it.value, &mut it.fit, guide.shape);
    for position in 0..candidates.len() {
        let choice =
            Choice::new(scan, position, guide).ok().filter(|choice| choice.is_convincing(scan));
        match (choice, &mut first) {
            (None, _) => misfits.push(position),
            (choice, None) => first = choice,
            (Some(mut other), Some(first)) => {
                // Two equal items are not one list said twice.
                let are_items = other.is_item() && first.is_item();
                if are_items || *reading.get_or_insert_with(|| read(first)) != read(&mut other) {
                    return Err(ambiguous());
                }
            }
        }
    }
    let choice = match first {
        Some(choice) => choice,
        None => likeliest(scan, guide)?,
    };
    choice.check_whole(scan)?;
    misfits.retain(|&other| other != choice.position);
    match choice.rival(scan, &misfits) {
        Some(rival) if choice.fit.is_sound() => {
            Err(rival.flaw.map_or_else(ambiguous, |flaw| flaw.violation(&tape.source)))
        }
        rival => Ok((choice, rival.is_none())),
    }
}

/// Of candidates that all fail, the one whose faults are most worth telling.
fn likeliest<'t>(scan: &'t Scanner<'_>, guide: Guide<'_>) -> Result<Choice<'t>, Violation> {
    let root = guide.shape.root();
    let no_answer = || {
        let rule = format!(
            "the reply must hold the answer as JSON: expected {}",
            guide.shape.describe(root)
        );
        Violation::new(rule).with_found(crate::excerpt(scan.body(), 120))
    };
    let is_echo =
        |candidate: &Candidate| candidate.value(&scan.tape).is_some_and(wrapper::is_schema);
    let candidates = scan.candidates.iter().enumerate();
    let (position, candidate) =
        candidates.max_by_key(|(_, c)| (!is_echo(c), c.span.len())).ok_or_else(no_answer)?;
    if is_echo(candidate) && !wrapper::knows(guide, root, "type") {
        return Err(Violation::new("the reply must be a value of the type, not its schema"));
    }
    let choice =
        Choice::new(scan, position, guide).map_err(|flaw| flaw.violation(&scan.tape.source))?;
    if choice.fit.is_sound() { Err(no_answer()) } else { Ok(choice) }
}

impl<'t> Choice<'t> {
    #[inline]
    fn new(scan: &'t Scanner<'_>, position: usize, guide: Guide<'_>) -> Result<Self, Flaw> {
        let candidate = &scan.candidates[position];
        candidate.flaw.map_or(Ok(()), Err)?;
        let (value, fit) = wrapper::unwrap(guide, scan.tape.value(candidate.tokens.start));
        Ok(Self { position, value, fit })
    }

    /// A list of numbers in a sentence must fit with no help, and a quotation among others is no list.
    fn is_convincing(&self, scan: &Scanner<'_>) -> bool {
        let candidate = &scan.candidates[self.position];
        let outer = scan.tape.value(candidate.tokens.start);
        let is_exact = || self.value.index == outer.index && self.fit.is_exact();
        self.fit.is_sound()
            && match outer.form() {
                Form::List => is_exact() || !candidate.is_in_passing(&scan.tape.source),
                Form::Object => true,
                _ => !self.is_item() || scan.candidates.len() == 1,
            }
    }

    /// Whether it was taken as a list of one.
    fn is_item(&self) -> bool {
        self.fit.wraps(self.value)
    }

    /// Refuses a candidate that the text around it shows to be only a part of the answer.
    fn check_whole(&self, scan: &Scanner<'_>) -> Result<(), Violation> {
        let text: &str = &scan.tape.source;
        let (earlier, later) = scan.candidates.split_at(self.position);
        let Range { start, end } = later[0].span;
        let from = earlier.last().map_or(scan.body_start, |previous| previous.span.end);
        // A string further on may be a member that was shut out.
        let has_brackets =
            |other: &&Candidate| other.value(&scan.tape).is_none_or(Value::is_container);
        let to = later[1..].iter().find(has_brackets).map_or(text.len(), |other| other.span.start);
        let (before, after) = (&text[from..start], &text[end..to]);

        let wreck = earlier.iter().find_map(|candidate| candidate.flaw);
        let is_list = self.is_item() || self.value.form() == Form::List;
        let has_fellows = self.is_item() && layout::suggests_items(before, after);
        if has_fellows
            || is_list && starts_with_ellipsis(after.trim_start())
            || layout::is_fragment(before, after, wreck.is_some())
        {
            return Err(wreck
                .unwrap_or(Flaw { halt: Halt::WrongBracket, at: end })
                .violation(text));
        }
        Ok(())
    }

    /// The first of `misfits` that may be meant instead.
    fn rival<'s>(&self, scan: &'s Scanner<'_>, misfits: &[usize]) -> Option<&'s Candidate> {
        misfits.first()?;
        let may_be_item = self.is_item() || !self.fit.is_sound();
        let likeness = Likeness::new(&scan.candidates[self.position], self.value, may_be_item);
        let mut others =
            misfits.iter().map(|&other| (&scan.candidates[other], other + 1 == self.position));
        others
            .find(|&(other, is_previous)| likeness.is_rivalled_by(other, is_previous))
            .map(|(other, _)| other)
    }
}
