//! A stretch of JSON in a reply, which may be the answer.

use std::ops::Range;

use super::setting::Lead;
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

/// What a candidate holds, as far as it was parsed.
#[derive(Clone, Copy)]
pub(super) enum Content {
    /// An object with a key, at any depth.
    Records,
    /// Lists with a quoted string.
    Strings,
    /// Only numbers, bare words or nothing, as brackets in prose also hold.
    Plain { items: usize },
    /// It is one string.
    Text,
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

    pub(super) fn content(&self, tape: &Tape<'_>) -> Content {
        let root = tape.value(self.tokens.start);
        if !root.is_container() {
            return Content::Text;
        }
        let forms = || self.tokens.clone().map(|index| tape.value(index).form());
        if !forms().any(|form| matches!(form, Form::String | Form::Doubtful(_))) {
            Content::Plain { items: self.tokens.len() - 1 }
        } else if forms().any(|form| form == Form::Object) {
            Content::Records
        } else {
            Content::Strings
        }
    }

    /// Whether its brackets are those of prose: `[sic]`, `[x]`, or the last of `Sorry :-[`.
    pub(super) fn is_prose(&self, tape: &Tape<'_>) -> bool {
        let Some(value) = self.value(tape) else {
            let is_lone_bracket = self.is_cut_off() && self.tokens.len() == 1;
            let (before, rest) = tape.source.split_at(self.span.start);
            return is_lone_bracket
                && !Lead::of(before).sets_off()
                && !rest.contains(['"', '\'', '“', '‘']);
        };
        let is_word =
            |item: Value<'_>| item.form() == Form::Bare && !item.text().starts_with(['.', '+']);
        value.form() == Form::List && value.len() == 1 && value.items().all(is_word)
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
            Halt::Elision => "nothing may be left out: write every item and field, and no comment",
            _ if is_notation(&text[at..]) => ONE_VALUE,
            Halt::StrayQuote => {
                r#"a string must end in a quote, and one inside it must be written \""#
            }
            Halt::BareText => "each string must be in quotes",
            Halt::ExpectedKey => "the JSON is malformed: expected a key and a colon",
            Halt::ExpectedValue => "the JSON is malformed: expected a value",
            Halt::WrongBracket => "the JSON is malformed: its brackets do not match",
        };
        let start =
            text[..at].char_indices().rev().take(AROUND).last().map_or(at, |(start, _)| start);
        Violation::new(rule).with_found(crate::excerpt(&text[start..], 2 * AROUND))
    }
}
