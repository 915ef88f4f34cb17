//! A stretch of JSON in a reply, which may be the answer.

use std::ops::Range;

use super::layout;
use crate::Violation;
use crate::reader::fit::ONE_VALUE;
use crate::reader::repair::Kinds;
use crate::reader::syntax::{Halt, MAX_DEPTH};
use crate::reader::tape::{Form, Tape, Value};
use crate::reader::words;

pub(in crate::reader) struct Candidate {
    pub(in crate::reader) span: Range<usize>,
    pub(in crate::reader) tokens: Range<usize>,
    pub(super) repairs: Kinds,
    pub(super) flaw: Option<Flaw>,
}

/// Why a candidate is not whole, and where it broke.
#[derive(Clone, Copy)]
pub(super) struct Flaw {
    pub(super) halt: Halt,
    pub(super) at: usize,
}

impl Candidate {
    /// `None` if it is broken.
    pub(super) fn value<'t>(&self, tape: &'t Tape<'_>) -> Option<Value<'t>> {
        self.flaw.is_none().then(|| tape.value(self.tokens.start))
    }

    pub(super) fn is_cut_off(&self) -> bool {
        self.flaw.is_some_and(|flaw| flaw.halt == Halt::Starved)
    }

    /// Whether it stands inside a sentence and has no quotes, as a range or a citation does.
    pub(super) fn is_in_passing(&self, text: &str) -> bool {
        let (before, after) = (&text[..self.span.start], &text[self.span.end..]);
        let stands_alone = layout::leads_line(before) && layout::ends_line(after);
        !stands_alone && !text[self.span.clone()].contains(['"', '\'', '“', '‘'])
    }

    pub(super) fn lists_numbers(&self, tape: &Tape<'_>) -> bool {
        let list = self.value(tape).filter(|value| value.form() == Form::List);
        list.and_then(|list| list.items().next()).is_some_and(|item| item.form() == Form::Number)
    }

    /// Whether its brackets belong to the prose, as `[1]`, `[sic]`, `[a, b]` and `{}` in a sentence do.
    pub(super) fn is_punctuation(&self, tape: &Tape<'_>) -> bool {
        let text: &str = &tape.source;
        let Some(value) = self.value(tape) else {
            return self.is_cut_off() && self.tokens.len() == 1 && self.is_in_passing(text);
        };
        let has_bare = || value.items().any(|member| member.form() == Form::Bare);
        let ends_reply =
            || text[self.span.end..].trim_start_matches(['.', '`', '\n', ' ']).is_empty();
        match (value.form(), value.len()) {
            (Form::List, 1) if has_bare() => {
                !value.items().any(|item| item.text().starts_with(['.', '+']))
            }
            (Form::List | Form::Object, 0) => self.is_in_passing(text) && !ends_reply(),
            (Form::List, length) => self.is_in_passing(text) && (length == 1 || has_bare()),
            (Form::Object, 1) => has_bare() && self.is_in_passing(text),
            _ => false,
        }
    }
}

/// Whether the text that broke is a type or a choice, such as `string[]`, `" | "b"` or `age?: 1`.
fn is_notation(rest: &str) -> bool {
    let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.-".contains(c));
    let next = after.trim_start_matches(['"', '\'', ' ']);
    words::TYPES.has(&rest[..rest.len() - after.len()])
        || next.starts_with('|')
        || next.starts_with("?:")
}

impl Flaw {
    /// It quotes the place in `text`.
    pub(super) fn violation(self, text: &str) -> Violation {
        const AROUND: usize = 40;
        let Self { halt, at } = self;
        let rule = match halt {
            Halt::Starved => {
                "the JSON must be whole, but it is cut off or a bracket or quote is not closed"
            }
            Halt::TooDeep => &format!("the JSON must be nested at most {MAX_DEPTH} deep"),
            Halt::Elision => "nothing may be left out: write every item and field",
            _ if is_notation(&text[at..]) => ONE_VALUE,
            Halt::StrayQuote => {
                r#"a string must end in a quote, and one inside it must be written \""#
            }
            Halt::ExpectedKey => "the JSON is malformed: expected a key and a colon",
            Halt::ExpectedValue => "the JSON is malformed: expected a value",
            Halt::WrongBracket => "the JSON is malformed: its brackets do not match",
        };
        let start =
            text[..at].char_indices().rev().take(AROUND).last().map_or(at, |(start, _)| start);
        Violation::new(rule).with_found(crate::excerpt(&text[start..], 2 * AROUND))
    }
}
