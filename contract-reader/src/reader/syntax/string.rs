//! Strings.

use super::backslash::{self, Context};
use super::escape::{self, Escape};
use super::space::punctuation;
use super::word::is_ellipsis;
use super::{Expect, Halt, Io, Parser};
use crate::reader::repair::RepairKind;
use crate::reader::tape::{Doubt, Form, Tape, Token};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Key,
    /// An item, or an entry's value.
    Member,
    InTuple,
    Root,
}

/// A string that has been read up to the parser's position.
pub(super) struct Quoted {
    pub(super) place: Place,
    /// The ASCII form of its quotes.
    pub(super) quote: u8,
    is_curly: bool,
    start: usize,
    /// Where its text starts among the cooked text, once it has had an escape.
    cooked: Option<usize>,
    /// It has a backslash whose meaning depends on the whole string, so cooking has stopped there.
    is_held: bool,
    /// An unescaped quote has opened a quotation inside it.
    pub(super) is_quoting: bool,
}

impl Quoted {
    pub(super) fn so_far<'t>(&self, tape: &'t Tape<'_>, at: usize) -> Option<&'t str> {
        (self.place != Place::Key).then(|| match self.cooked {
            Some(start) => &tape.cooked[start..],
            None => &tape.source[self.start..at],
        })
    }

    fn cook(&self, io: &mut Io<'_>, text: &str) {
        if self.cooked.is_some() && !self.is_held {
            io.cooked.push_str(text);
        }
    }

    /// The character that the escape at `at` gives, unless the rest of the string may change that.
    fn plain_meaning(&self, text: &str, at: usize, escape: Escape) -> Result<Option<char>, Halt> {
        let (Escape::Short(c) | Escape::Unicode(c, _)) = escape else { return Ok(None) };
        if self.is_held || backslash::is_rare(c) {
            return Ok(None);
        }
        if !matches!(escape, Escape::Short(..' ')) {
            return Ok(Some(c));
        }
        // Letters that are yet to come may complete a command.
        let after = &text[at + 1..];
        if after.len() <= backslash::MAX_COMMAND && after.bytes().all(|b| b.is_ascii_lowercase()) {
            return Err(Halt::Starved);
        }
        let is_path = backslash::follows_drive(&text[self.start..at], after);
        // Whether this is a formula is known only at the end. For `\t`, supposing so would hold all code.
        let context = Context { is_formula: c == '\n', is_path };
        let is_plain = !backslash::looks_literal(&text[self.start..], at - self.start, context);
        Ok(is_plain.then_some(c))
    }

    /// The next place that is not plain text, or the end.
    #[inline(always)]
    fn next_stop(&self, text: &str, from: usize) -> usize {
        if !self.is_curly {
            return next_stop(text.as_bytes(), from, self.quote);
        }
        let stops = |c| c == '\\' || c < ' ' || punctuation(c) == Some(self.quote);
        text[from..].find(stops).map_or(text.len(), |offset| from + offset)
    }
}

/// The first quote, backslash or control character at or after `from`, or the end.
#[inline(always)]
fn next_stop(bytes: &[u8], from: usize, quote: u8) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    // Eight bytes at a time: subtracting borrows into the top bit of each byte that is too small.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    #[expect(clippy::needless_bitwise_bool, reason = "a branch would keep it from vectorizing")]
    let is_stop = |byte: u8| (byte == quote) | (byte == b'\\') | (byte < b' ');
    let mut at = from;
    while let Some(chunk) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        let stops = (equal(word, quote) | equal(word, b'\\') | below(word, b' ')) & (ONES << 7);
        if stops != 0 {
            return at + stops.trailing_zeros() as usize / 8;
        }
        at += 8;
        // Long text goes by in blocks, which the compiler tests with vector instructions.
        if at == from + 24 {
            let is_plain =
                |block: &&[u8; 32]| !block.iter().fold(false, |any, &b| any | is_stop(b));
            at += 32 * bytes[at..].as_chunks().0.iter().take_while(is_plain).count();
        }
    }
    at + bytes[at..].iter().take_while(|&&byte| !is_stop(byte)).count()
}

/// Whether a comma or a closer comes next, perhaps on a line of its own.
#[inline(always)]
fn is_followed_plainly(next: u8, rest: &[u8]) -> bool {
    let next = if next == b'\n' { rest.trim_ascii_start().first() } else { Some(&next) };
    matches!(next, Some(b',' | b'}' | b']'))
}

impl Parser {
    #[inline(always)]
    pub(super) fn string(
        &mut self,
        io: &mut Io<'_>,
        quote: u8,
        width: usize,
        place: Place,
    ) -> Result<(), Halt> {
        let (start, is_curly) = (self.at + width, width > 1);
        if quote != b'"' || is_curly {
            self.repairs.add(RepairKind::QuoteStyle);
        }
        self.at = start;
        self.has_quotes = true;
        if !is_curly {
            // Most strings are plain text, and what follows them leaves no doubt.
            let bytes = io.text.as_bytes();
            let end = next_stop(bytes, start, quote);
            if let [closer, next, ..] = bytes[end..]
                && closer == quote
                && if place == Place::Key {
                    next == b':'
                } else {
                    is_followed_plainly(next, &bytes[end + 2..])
                }
                && !matches!(bytes[start..end], [b'.' | b'(' | b'[', ..] | [0xe2, 0x80, 0xa6, ..])
            {
                io.tokens.push(Token::in_source(Form::String, start..end));
                self.end_string(place, end + 1);
                return Ok(());
            }
            self.at = end;
        }
        self.unusual_string(io, quote, is_curly, start, place)
    }

    #[inline(never)]
    fn unusual_string(
        &mut self,
        io: &mut Io<'_>,
        quote: u8,
        is_curly: bool,
        start: usize,
        place: Place,
    ) -> Result<(), Halt> {
        let string = Quoted {
            place,
            quote,
            is_curly,
            start,
            cooked: None,
            is_held: false,
            is_quoting: false,
        };
        self.finish_string(io, string)
    }

    pub(super) fn finish_string(
        &mut self,
        io: &mut Io<'_>,
        mut string: Quoted,
    ) -> Result<(), Halt> {
        let width = match self.find_closer(io, &mut string) {
            Ok(width) => width,
            Err(halt) => {
                self.string = Some(string);
                return Err(halt);
            }
        };
        let token = self.string_token(io, &string);
        io.tokens.push(token);
        self.end_string(string.place, self.at + width);
        Ok(())
    }

    fn string_token(&mut self, io: &mut Io<'_>, string: &Quoted) -> Token {
        let span = string.start..self.at;
        let raw = &io.text[span.clone()];
        let follows_others = self.inner.members > 0 && !self.is_in_object();
        let may_doubt = !self.sent.is_strict;
        if may_doubt && is_ellipsis(raw) && (string.place == Place::Key || follows_others) {
            return Token::in_source(Form::Doubtful(Doubt::Ellipsis), span);
        }
        let Some(start) = string.cooked else { return Token::in_source(Form::String, span) };
        if string.is_held || may_doubt && backslash::needs_context(raw) {
            io.cooked.truncate(start);
            match backslash::read(raw, &self.sent) {
                Ok((text, kept_backslashes)) => {
                    io.cooked.push_str(&text);
                    if kept_backslashes {
                        self.repairs.add(RepairKind::Escape);
                    }
                }
                Err((doubt, _)) => return Token::in_source(Form::Doubtful(doubt), span),
            }
        }
        Token::in_cooked(Form::String, start..io.cooked.len())
    }

    /// Moves to the closing quote, and gives its width.
    fn find_closer(&mut self, io: &mut Io<'_>, string: &mut Quoted) -> Result<usize, Halt> {
        let text = io.text;
        loop {
            let stop = string.next_stop(text, self.at);
            string.cook(io, &text[self.at..stop]);
            self.at = stop;
            let c = text[stop..].chars().next().ok_or(Halt::Starved)?;
            let (meaning, width) = match c {
                '\\' => {
                    let escape = escape::at(text, stop, false)?;
                    let meaning = match escape {
                        Escape::Short(c) | Escape::Unicode(c, _) if self.sent.is_strict => Some(c),
                        _ => string.plain_meaning(text, stop, escape)?,
                    };
                    (meaning, escape.width())
                }
                ..' ' => {
                    self.repairs.add(RepairKind::ControlCharacter);
                    (if backslash::is_rare(c) { None } else { Some(c) }, 1)
                }
                _ if string
                    .is_ended_by(&text[string.start..stop], &text[stop + c.len_utf8()..])? =>
                {
                    return Ok(c.len_utf8());
                }
                _ => {
                    self.repairs.add(RepairKind::InnerQuote);
                    (Some(c), c.len_utf8())
                }
            };
            if string.cooked.is_none() && (c == '\\' || meaning.is_none()) {
                // Cooked text is never longer than its source.
                io.cooked.reserve((text.len() - string.start).min(1 << 20));
                string.cooked = Some(io.cooked.len());
                io.cooked.push_str(&text[string.start..stop]);
            }
            match meaning {
                Some(c) => string.cook(io, c.encode_utf8(&mut [0; 4])),
                None => string.is_held = true,
            }
            self.at += width;
        }
    }

    #[inline(always)]
    fn end_string(&mut self, place: Place, end: usize) {
        if place == Place::Key {
            (self.at, self.expect) = (end, Expect::Colon);
        } else {
            self.end_value(end);
        }
    }
}
