//! Splits a reply into reasoning, prose and stretches of JSON, in one pass that can be resumed.

use std::ops::Range;

use super::candidate::{Candidate, Flaw};
use super::layout;
use super::reasoning::{self, Tag};
use crate::reader::syntax::{Halt, MAX_DEPTH, Parser, punctuation};
use crate::reader::tape::{Form, Tape};

pub(in crate::reader) struct Scanner<'s> {
    pub(in crate::reader) tape: Tape<'s>,
    pub(in crate::reader) candidates: Vec<Candidate>,
    /// Where the text starts that follows the reasoning.
    pub(in crate::reader) body_start: usize,
    pub(super) has_reasoning: bool,
    at: usize,
    mode: Mode,
}

enum Mode {
    Prose,
    Reasoning {
        closer: &'static str,
    },
    /// A value that starts at `at`, and at this token.
    Parsing {
        parser: Parser,
        token: usize,
    },
    /// The rest of a broken candidate, whose parts must not pass for answers.
    Skipping {
        depth: usize,
    },
}

impl<'s> Scanner<'s> {
    pub(in crate::reader) fn new(text: &'s str) -> Self {
        let mut tape = Tape::new(text);
        tape.tokens.reserve((text.len() / 4).min(1 << 16));
        let (candidates, mode) = (Vec::new(), Mode::Prose);
        Self { tape, candidates, body_start: 0, has_reasoning: false, at: 0, mode }
    }

    /// The text that follows the reasoning.
    pub(super) fn body(&self) -> &str {
        self.tape.source[self.body_start..].trim_ascii()
    }

    /// Whether the text ends inside reasoning.
    pub(super) fn is_reasoning(&self) -> bool {
        matches!(self.mode, Mode::Reasoning { .. })
    }

    /// The value that the text ends in: its offset, its first token and its parser.
    pub(in crate::reader) fn unfinished(&self) -> Option<(usize, usize, &Parser)> {
        let Mode::Parsing { parser, token } = &self.mode else { return None };
        Some((self.at, *token, parser))
    }

    /// How many bytes the next run will have to look at again.
    pub(in crate::reader) fn backlog(&self) -> usize {
        self.tape.source.len() - self.unfinished().map_or(self.at, |(.., parser)| parser.at)
    }

    /// Reads as far as the text allows. `is_all` says that no more of it will come.
    pub(in crate::reader) fn run(&mut self, is_all: bool) {
        loop {
            let went_on = match &mut self.mode {
                Mode::Prose | Mode::Skipping { .. } => self.prose(is_all),
                Mode::Reasoning { closer } => {
                    let end = reasoning::end(self.tape.source.as_bytes(), self.at, closer);
                    self.at = end.unwrap_or_else(|resume| resume);
                    end.map(|end| self.end_reasoning(end)).is_ok()
                }
                Mode::Parsing { parser, .. } => match parser.run(&mut self.tape) {
                    Err(Halt::Starved) if !is_all => false,
                    outcome => self.end_candidate(outcome.err()),
                },
            };
            if !went_on {
                return;
            }
        }
    }

    fn end_reasoning(&mut self, end: usize) {
        if self.candidates.is_empty() {
            self.body_start = end;
        }
        (self.at, self.mode, self.has_reasoning) = (end, Mode::Prose, true);
    }

    /// A closing tag that was never opened makes reasoning of all that came before it.
    fn end_unopened_reasoning(&mut self, end: usize) {
        self.candidates.clear();
        self.end_reasoning(end);
    }

    /// Moves to the next thing of note and acts on it. False at the end of the text.
    fn prose(&mut self, is_all: bool) -> bool {
        let text: &str = &self.tape.source;
        let is_notable = |byte| IS_NOTABLE[usize::from(byte)];
        let Some(offset) = text.as_bytes()[self.at..].iter().copied().position(is_notable) else {
            self.at = text.len();
            return false;
        };
        self.at += offset;
        let (before, rest) = text.split_at(self.at);
        if !is_all && rest.len() < LOOKAHEAD {
            return false;
        }
        let Some(c) = rest.chars().next() else { return false };
        let tag = if matches!(c, '<' | '[') { reasoning::tag(rest.as_bytes()) } else { None };
        match (tag.filter(|_| !before.ends_with('`')), punctuation(c), &mut self.mode) {
            (Some(Tag::Unfinished), ..) if !is_all => return false,
            (Some(Tag::Open { length, closer }), _, Mode::Prose) => {
                (self.at, self.mode) = (self.at + length, Mode::Reasoning { closer });
                return true;
            }
            (Some(Tag::Close { length }), _, mode)
                if matches!(mode, Mode::Prose)
                    || reasoning::stands_apart(text.as_bytes(), self.at, length) =>
            {
                self.end_unopened_reasoning(self.at + length);
                return true;
            }
            (_, Some(symbol), Mode::Prose)
                if starts_value(symbol, before, &rest[c.len_utf8()..]) =>
            {
                let parser = Parser::new(self.at, MAX_DEPTH);
                self.mode = Mode::Parsing { parser, token: self.tape.tokens.len() };
                return true;
            }
            (_, Some(b'{' | b'['), Mode::Skipping { depth }) => *depth += 1,
            (_, Some(b'}' | b']'), Mode::Skipping { depth: depth @ 2.. }) => *depth -= 1,
            (_, Some(symbol), Mode::Skipping { .. })
                if matches!(symbol, b'}' | b']')
                    || before.ends_with('\n') && rest.starts_with("```") =>
            {
                if let Some(broken) = self.candidates.last_mut() {
                    broken.span.end = self.at + c.len_utf8();
                }
                self.mode = Mode::Prose;
            }
            _ => {}
        }
        self.at += c.len_utf8();
        true
    }

    /// False if the reply is past saving.
    fn end_candidate(&mut self, halt: Option<Halt>) -> bool {
        let Mode::Parsing { parser, token } = std::mem::replace(&mut self.mode, Mode::Prose) else {
            return false;
        };
        let text: &str = &self.tape.source;
        let (start, tokens) = (self.at, token..self.tape.tokens.len());
        let is_string =
            parser.depth() == 0 && (halt.is_some() || !self.tape.value(token).is_container());
        if is_string && (halt.is_some() || !is_answer_string(text, start..parser.at)) {
            self.at += text[start..].chars().next().map_or(1, char::len_utf8);
            return true;
        }
        let is_last = matches!(halt, Some(Halt::Starved | Halt::TooDeep));
        self.at = if is_last { text.len() } else { parser.at };
        let mut span = start..self.at;
        if let Some(halt) = halt {
            if halt != Halt::TooDeep
                && let Some(end) = reasoning::last_end(text[span.clone()].as_bytes())
            {
                self.end_unopened_reasoning(start + end);
                return true;
            }
            // Brackets in prose, such as `{city}` and `[see below]`, break before they hold data.
            // In `[0, 1)`, the numbers are none.
            let is_data = |index| match self.tape.value(index).form() {
                Form::Number => !text[parser.at..].starts_with(')'),
                form => form == Form::String,
            };
            let is_json = is_last || halt == Halt::Elision || parser.is_in_string();
            if !is_json && !tokens.clone().any(is_data) {
                return true;
            }
            span.end = text.len();
            self.mode = Mode::Skipping { depth: parser.depth() };
        }
        let flaw = halt
            .map(|halt| Flaw { halt, at: if halt == Halt::Starved { self.at } else { parser.at } });
        self.candidates.push(Candidate { span, tokens, repairs: parser.repairs, flaw });
        true
    }
}

/// The bytes that can start a bracket, a quote, a tag or a fence. Full-width ones start with 0xef.
const IS_NOTABLE: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], b"{[}]<\"`\xef".as_slice());
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
};

/// How many bytes tell what a mark in prose is.
const LOOKAHEAD: usize = 4;

fn starts_value(symbol: u8, before: &str, after: &str) -> bool {
    match symbol {
        // In `"{" and "}"`, the brackets are being talked about.
        b'{' | b'[' => !matches!(
            (before.as_bytes().last(), after.as_bytes()),
            (Some(quote @ (b'"' | b'\'' | b'`')), [closer, b' ' | b',' | b'.', ..]) if quote == closer
        ),
        b'"' => layout::leads_line(before) || is_encoded(after) && !before.ends_with('\\'),
        _ => false,
    }
}

/// Whether the text of a string starts as JSON in a string does.
fn is_encoded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'{' | b'[', b'\\', ..] | [b'[', b'{', b'\\', ..])
}

/// Any other string is a quotation in prose.
fn is_answer_string(text: &str, span: Range<usize>) -> bool {
    let inside = text[span.clone()].trim_start_matches('"');
    is_encoded(inside) || layout::ends_line(&text[span.end..])
}
