//! Splits a reply into reasoning, prose and stretches of JSON, in one pass that can be resumed.

use std::ops::Range;

use super::candidate::{Candidate, Flaw};
use super::setting::{Lead, Setting};
use crate::reader::reasoning::{self, Extent, Marker, Role};
use crate::reader::sent::Sent;
use crate::reader::syntax::{Halt, MAX_DEPTH, Parser, punctuation};
use crate::reader::tape::{Form, Tape};

pub(in crate::reader) struct Scanner<'s> {
    pub(in crate::reader) tape: Tape<'s>,
    pub(in crate::reader) candidates: Vec<Candidate>,
    /// Where the text starts that follows the reasoning.
    pub(in crate::reader) body_start: usize,
    pub(in crate::reader) sent: Sent,
    pub(super) has_reasoning: bool,
    /// The reasoning that has an opening marker.
    pub(super) thoughts: Vec<Range<usize>>,
    at: usize,
    mode: Mode,
}

enum Mode {
    Prose,
    Reasoning {
        start: usize,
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
    pub(in crate::reader) fn new(text: &'s str, sent: Sent) -> Self {
        let mut tape = Tape::new(text);
        tape.tokens.reserve((text.len() / 4).min(1 << 16));
        Self {
            tape,
            candidates: Vec::new(),
            body_start: 0,
            sent,
            has_reasoning: false,
            thoughts: Vec::new(),
            at: 0,
            mode: Mode::Prose,
        }
    }

    /// The text that follows the reasoning.
    pub(super) fn body(&self) -> &str {
        self.tape.source[self.body_start..].trim_ascii()
    }

    pub(super) fn setting(&self, candidate: &Candidate) -> Setting<'_> {
        let (text, span) = (&self.tape.source, &candidate.span);
        Setting { before: &text[self.body_start..span.start], after: &text[span.end..] }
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
                Mode::Reasoning { start, closer } => {
                    match reasoning::extent(&self.tape.source, self.at, closer, is_all, &self.sent)
                    {
                        Extent::EndsAt(end) => {
                            self.thoughts.push(*start..end);
                            self.end_reasoning(end);
                        }
                        Extent::Reaches(at) => self.at = at,
                    }
                    !self.is_reasoning()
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
        let Some(offset) = text.as_bytes()[self.at..].iter().position(|&byte| is_notable(byte))
        else {
            self.at = text.len();
            return false;
        };
        self.at += offset;
        let (before, rest) = (&text[self.body_start..self.at], &text[self.at..]);
        if !is_all && rest.len() < LOOKAHEAD {
            return false;
        }
        let Some(c) = rest.chars().next() else { return false };
        match reasoning::marker_at(text, self.at, is_all) {
            Ok(Some(marker)) => return self.marker(marker),
            Ok(None) => {}
            Err(_) => return false,
        }
        match (punctuation(c), &mut self.mode) {
            (Some(symbol), Mode::Prose) if starts_value(symbol, before, &rest[c.len_utf8()..]) => {
                let mut parser = Parser::new(self.at, MAX_DEPTH);
                parser.sent = self.sent.clone();
                self.mode = Mode::Parsing { parser, token: self.tape.tokens.len() };
                return true;
            }
            (Some(b'{' | b'['), Mode::Skipping { depth }) => *depth += 1,
            (Some(b'}' | b']'), Mode::Skipping { depth: depth @ 2.. }) => *depth -= 1,
            (Some(symbol), Mode::Skipping { .. })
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

    fn marker(&mut self, marker: Marker) -> bool {
        let text: &str = &self.tape.source;
        let is_prose = matches!(self.mode, Mode::Prose);
        self.at = marker.end;
        match marker.role {
            // No JSON starts with a marker, so this holds even if the input has one too.
            Role::Opens(closer)
                if is_prose && !marker.is_quoted(text) && !marker.is_mid_sentence(text) =>
            {
                self.mode = Mode::Reasoning { start: marker.start, closer };
            }
            _ if (is_prose || marker.stands_apart(text)) && self.ends_reasoning(text, marker) => {
                self.end_unopened_reasoning(marker.end);
            }
            _ => {}
        }
        true
    }

    /// Whether `marker` ends reasoning that was never opened.
    fn ends_reasoning(&self, text: &str, marker: Marker) -> bool {
        // `It ends with a </think> tag.`
        let rest = text[marker.end..].trim_start_matches(' ');
        let goes_on = rest.starts_with(|c: char| c.is_lowercase() || c == '.' || c == ',');
        let is_named = marker.is_mid_sentence(text) && goes_on;
        matches!(marker.role, Role::Closes | Role::ClosesOwn)
            && !is_named
            && !marker.is_quoted(text)
            && !self.sent.has_marker(marker.name)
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
            // A draft in the reasoning may be left open: `Try {"name": "Bo`, and then `</think>`.
            let draft = &text[span.clone()];
            let is_end = |it: &Marker| it.stands_apart(draft) && self.ends_reasoning(draft, *it);
            let closer = reasoning::markers_in(draft).rfind(is_end);
            if let Some(closer) = closer
                && halt != Halt::TooDeep
            {
                self.end_unopened_reasoning(start + closer.end);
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

/// Whether `byte` can start a bracket, a quote, a fence or a marker. Full-width ones start with 0xef.
fn is_notable(byte: u8) -> bool {
    matches!(byte, b'{' | b'[' | b'}' | b']' | b'"' | b'`' | 0xef) || reasoning::may_start(byte)
}

/// How many bytes tell what a mark in prose is.
const LOOKAHEAD: usize = 4;

fn starts_value(symbol: u8, before: &str, after: &str) -> bool {
    match symbol {
        // In `"{" and "}"`, the brackets are being talked about.
        b'{' | b'[' => !matches!(
            (before.as_bytes().last(), after.as_bytes()),
            (Some(quote @ (b'"' | b'\'' | b'`')), [closer, b' ' | b',' | b'.', ..]) if quote == closer
        ),
        b'"' => {
            !before.ends_with(['"', '`']) && Lead::of(before).sets_off()
                || is_encoded(after) && !before.ends_with('\\')
        }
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
    is_encoded(inside)
        || Setting { before: &text[..span.start], after: &text[span.end..] }.ends_line()
}
