//! Finds the one answer in a reply.

pub(super) mod layout;
mod prose;
pub(super) mod reasoning;
mod rivals;
mod scanner;
pub(super) mod wrapper;

use std::borrow::Cow;

use prose::Stated;
use rivals::Likeness;
use scanner::Candidate;
pub(super) use scanner::Scanner;

use super::fit::{Draft, Fit, Guide};
use super::repair::{Kinds, RepairKind};
use super::syntax::{Halt, MAX_DEPTH, is_space};
use super::tape::{Form, Tape, Value};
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

/// A reply that has been scanned to its end.
pub(super) struct Reply<'s> {
    scan: Scanner<'s>,
    /// A scalar that stands in prose.
    word: Option<Tape<'s>>,
}

/// Gives back its outer quotes to a reply that is the inside of a string, as `{\"a\": 1}` is.
pub(super) fn requote(reply: &str) -> Cow<'_, str> {
    let inside = reply.trim_ascii();
    let is_inside = inside.starts_with(['{', '['])
        && inside.ends_with(['}', ']'])
        && inside.trim_start_matches(['{', '[', ' ']).starts_with('\\');
    if is_inside { format!("\"{inside}\"").into() } else { reply.into() }
}

fn ambiguous() -> Violation {
    Violation::new("the reply must hold one answer, not several")
}

impl<'s> Reply<'s> {
    pub(super) fn new(guide: Guide<'_>, text: &'s str) -> Result<Self, Violation> {
        let mut scan = Scanner::new(text);
        scan.run(true);
        if scan.is_reasoning() {
            return Err(Violation::new("the reasoning must end, and the answer must follow it"));
        }
        let Scanner { tape, candidates, body, .. } = &mut scan;
        if let Some(Candidate { flaw: Some(flaw @ (Halt::TooDeep, _)), .. }) = candidates.last() {
            return Err(broken(text, *flaw));
        }
        candidates.retain(|candidate| !is_punctuation(tape, candidate));
        let body = text[*body..].trim_matches(is_space);
        let is_json = |candidate: &Candidate| {
            candidate.flaw.is_some() || candidate.span.len() == body.len() || {
                let value = tape.value(candidate.tokens.start);
                let is_echo =
                    || wrapper::is_schema(value) && !wrapper::unwrap(guide, value).1.is_sound();
                value.is_container() && !is_echo()
            }
        };
        let word = if candidates.iter().any(is_json) {
            Stated::Nothing
        } else {
            prose::scalar(guide, body)
        };
        let word = match word {
            Stated::Several => return Err(ambiguous()),
            Stated::One(form, text) => Some(Tape::scalar(form, text)),
            Stated::Nothing => None,
        };
        Ok(Self { scan, word })
    }

    pub(super) fn answer(&self, guide: Guide<'_>) -> Result<Answer<'_>, Violation> {
        let word = self.word.as_ref().map(|word| (word.value(0), guide.fit_prose(word.value(0))));
        let (value, fit, mut repairs, length, is_sole) = match word {
            Some((word, fit)) if fit.is_sound() || self.scan.candidates.is_empty() => {
                (word, fit, Kinds::default(), word.text().len(), true)
            }
            _ => {
                let (position, value, fit, is_sole) = self.choose(guide)?;
                let Candidate { span, tokens, mut repairs, .. } =
                    self.scan.candidates[position].clone();
                if value.index != tokens.start {
                    repairs.add(RepairKind::Wrapper);
                }
                (value, fit, repairs, span.len(), is_sole)
            }
        };
        if self.scan.has_reasoning {
            repairs.add(RepairKind::Reasoning);
        }
        if length < self.body().len() {
            repairs.add(RepairKind::Surroundings);
        }
        Ok(Answer { value, fit, repairs, is_sole })
    }

    fn body(&self) -> &str {
        self.scan.tape.source[self.scan.body..].trim_ascii()
    }

    /// The candidate that fits, or else the likeliest: its position, its value, how that fits, and
    /// whether it has no rival.
    fn choose(&self, guide: Guide<'_>) -> Result<(usize, Value<'_>, Fit, bool), Violation> {
        let Scanner { tape, candidates, .. } = &self.scan;
        let mut chosen: Option<(usize, Value<'_>, Fit)> = None;
        let (mut reading, mut misfits) = (None, Vec::new());
        for (position, candidate) in candidates.iter().enumerate() {
            let outer = tape.value(candidate.tokens.start);
            let fitted = candidate.flaw.is_none().then(|| wrapper::unwrap(guide, outer));
            let is_convincing = |value: Value<'_>, fit: &Fit| {
                value.index == outer.index && fit.is_exact() || !is_aside(tape, candidate)
            };
            match (fitted.filter(|(v, fit)| fit.is_sound() && is_convincing(*v, fit)), &mut chosen)
            {
                (None, _) => misfits.push(position),
                (Some((value, fit)), None) => chosen = Some((position, value, fit)),
                (Some((value, mut fit)), Some((_, first, first_fit))) => {
                    let reading =
                        reading.get_or_insert_with(|| Draft::canonical(*first, first_fit));
                    // Two equal items are not one list said twice.
                    let are_items = fit.wraps(value) && first_fit.wraps(*first);
                    if are_items || *reading != Draft::canonical(value, &mut fit) {
                        return Err(ambiguous());
                    }
                }
            }
        }
        let (position, value, fit) = match chosen {
            Some(chosen) => chosen,
            None => self.likeliest(guide)?,
        };
        self.check_whole(position, fit.wraps(value))?;
        misfits.retain(|&other| other != position);
        let mut rival = None;
        if !misfits.is_empty() {
            let likeness =
                Likeness::new(&candidates[position], value, fit.wraps(value) || !fit.is_sound());
            let is_rival =
                |&other: &usize| likeness.is_rivalled_by(&candidates[other], other + 1 == position);
            rival = misfits.into_iter().find(is_rival);
        }
        match rival {
            Some(rival) if fit.is_sound() => Err(candidates[rival]
                .flaw
                .map_or_else(ambiguous, |flaw| broken(&tape.source, flaw))),
            _ => Ok((position, value, fit, rival.is_none())),
        }
    }

    /// Of candidates that all fail, the one whose faults are most worth telling.
    fn likeliest(&self, guide: Guide<'_>) -> Result<(usize, Value<'_>, Fit), Violation> {
        let Scanner { tape, candidates, .. } = &self.scan;
        let no_answer = || {
            let expected = guide.shape.describe(guide.shape.root());
            let rule = format!("the reply must hold the answer as JSON: expected {expected}");
            Violation::new(rule).with_found(crate::excerpt(self.body(), 120))
        };
        let is_echo =
            |c: &Candidate| c.flaw.is_none() && wrapper::is_schema(tape.value(c.tokens.start));
        let likeliest =
            candidates.iter().enumerate().max_by_key(|(_, c)| (!is_echo(c), c.span.len()));
        let (position, candidate) = likeliest.ok_or_else(no_answer)?;
        if let Some(flaw) = candidate.flaw {
            return Err(broken(&tape.source, flaw));
        }
        let (value, fit) = wrapper::unwrap(guide, tape.value(candidate.tokens.start));
        if is_echo(candidate) && !wrapper::knows(guide, guide.shape.root(), "type") {
            return Err(Violation::new("the reply must be a value of the type, not its schema"));
        }
        if fit.is_sound() { Err(no_answer()) } else { Ok((position, value, fit)) }
    }

    /// Refuses a candidate that the text around it shows to be only a part of the answer.
    fn check_whole(&self, position: usize, is_item: bool) -> Result<(), Violation> {
        let Scanner { tape, candidates, body, .. } = &self.scan;
        let (span, earlier) = (&candidates[position].span, &candidates[..position]);
        let from = earlier.last().map_or(*body, |previous| previous.span.end);
        let to = candidates.get(position + 1).map_or(tape.source.len(), |next| next.span.start);
        let (before, after) = (&tape.source[from..span.start], &tape.source[span.end..to]);
        let follows_wreck = earlier.iter().any(|candidate| candidate.flaw.is_some());
        if layout::is_fragment(before, after, follows_wreck)
            || is_item && [",", "..", "…"].iter().any(|more| after.trim_start().starts_with(more))
        {
            let flaw = earlier.iter().find_map(|candidate| candidate.flaw);
            return Err(broken(&tape.source, flaw.unwrap_or((Halt::WrongBracket, span.end))));
        }
        Ok(())
    }
}

/// Whether a list stands inside a sentence and has no quotes, as a range or a citation does.
fn is_aside(tape: &Tape<'_>, candidate: &Candidate) -> bool {
    tape.value(candidate.tokens.start).form() == Form::List && is_in_passing(tape, candidate)
}

fn is_in_passing(tape: &Tape<'_>, Candidate { span, .. }: &Candidate) -> bool {
    let text: &str = &tape.source;
    let stands_alone =
        layout::leads_line(&text[..span.start]) && layout::ends_line(&text[span.end..]);
    !stands_alone && !text[span.clone()].contains(['"', '\'', '“', '‘'])
}

/// Whether brackets belong to the prose, as `[1]`, `[sic]`, `[a, b]` and `{}` in a sentence do.
fn is_punctuation(tape: &Tape<'_>, candidate: &Candidate) -> bool {
    let text: &str = &tape.source;
    if let Some((halt, _)) = candidate.flaw {
        return halt == Halt::Starved
            && candidate.tokens.len() == 1
            && !layout::leads_line(&text[..candidate.span.start])
            && is_in_passing(tape, candidate);
    }
    let value = tape.value(candidate.tokens.start);
    let has_bare = || value.items().any(|member| member.form() == Form::Bare);
    let ends_reply =
        || text[candidate.span.end..].trim_start_matches(['.', '`', '\n', ' ']).is_empty();
    match (value.form(), value.len()) {
        (Form::List, 1) if has_bare() => {
            !value.items().any(|item| item.text().starts_with(['.', '+']))
        }
        (Form::List | Form::Object, 0) => is_in_passing(tape, candidate) && !ends_reply(),
        (Form::List, length) => is_in_passing(tape, candidate) && (length == 1 || has_bare()),
        (Form::Object, 1) => has_bare() && is_in_passing(tape, candidate),
        _ => false,
    }
}

/// The violation for text that could not be parsed. It quotes the place.
fn broken(text: &str, (halt, at): (Halt, usize)) -> Violation {
    const AROUND: usize = 40;
    let rule = match halt {
        Halt::Starved => {
            "the JSON must be whole, but it is cut off or a bracket or quote is not closed"
        }
        Halt::TooDeep => &format!("the JSON must be nested at most {MAX_DEPTH} deep"),
        Halt::Elision => "nothing may be left out: write every item and field",
        Halt::StrayQuote => r#"a string must end in a quote, and one inside it must be written \""#,
        Halt::ExpectedKey => "the JSON is malformed: expected a key and a colon",
        Halt::ExpectedValue => "the JSON is malformed: expected a value",
        Halt::WrongBracket => "the JSON is malformed: its brackets do not match",
    };
    let start = text[..at].char_indices().rev().take(AROUND).last().map_or(at, |(start, _)| start);
    Violation::new(rule).with_found(crate::excerpt(&text[start..], 2 * AROUND))
}
