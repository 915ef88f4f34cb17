//! Text without quotes: numbers, keywords, bare strings and bare keys.

use super::space::{is_space, punctuation, symbol_at};
use super::{Expect, Halt, Io, Parser};
use crate::reader::repair::RepairKind;
use crate::reader::tape::{Caveat, Form, Token, number};

/// The most bytes of a key, and of a string, without quotes.
const MAX_KEY: usize = 80;
const MAX_BARE: usize = 400;

/// Whether a string stands for what was left out: `...`, `(…)` or `… 20 weitere`.
pub(in crate::reader) fn is_ellipsis(text: &str) -> bool {
    let text =
        text.strip_prefix(['(', '[']).and_then(|it| it.strip_suffix([')', ']'])).unwrap_or(text);
    if !text.starts_with("...") && !text.starts_with('…') {
        return false;
    }
    let rest = text.trim_start_matches(['.', '…']);
    let is_words = rest.chars().all(|c| c.is_alphanumeric() || c == ' ');
    let is_tally =
        is_words && rest.contains(char::is_numeric) && rest.split_whitespace().count() <= 4;
    rest.is_empty() || is_tally
}

pub(in crate::reader) fn starts_with_ellipsis(text: &str) -> bool {
    text.starts_with("..") || text.starts_with('…')
}

/// The number or keyword of strict JSON that `bytes` starts with, and its length.
#[inline(always)]
fn strict(bytes: &[u8]) -> Option<(Form, usize)> {
    match bytes {
        [b'n', b'u', b'l', b'l', ..] => Some((Form::Null, 4)),
        [b't', b'r', b'u', b'e', ..] => Some((Form::Boolean, 4)),
        [b'f', b'a', b'l', b's', b'e', ..] => Some((Form::Boolean, 5)),
        _ => Some((Form::Number, number::length(bytes)?)),
    }
}

/// Whether `word` is a value in itself, rather than the start of a phrase.
fn is_whole(word: &str) -> bool {
    matches!(word, "null" | "true" | "false" | "None" | "True" | "False")
        || number::respell(word, false).is_some()
}

/// The bare key that `text` starts with, if a colon follows it.
pub(super) fn key(text: &str) -> Result<Option<&str>, Halt> {
    for (at, c) in text.char_indices() {
        if punctuation(c) == Some(b':') {
            return Ok(Some(text[..at].trim_end()).filter(|key| !key.is_empty()));
        }
        if at > MAX_KEY || !(c.is_alphanumeric() || "_-$.\\ ".contains(c)) {
            return Ok(None);
        }
    }
    Err(Halt::Starved)
}

impl Parser {
    pub(super) fn bare_key(&mut self, io: &mut Io<'_>) -> Result<(), Halt> {
        let rest = &io.text[self.at..];
        if starts_with_ellipsis(rest) {
            return Err(Halt::Elision);
        }
        // In `{"a": 1,000 b: 2}`, the digits belong to the number.
        let is_sound = |key: &&str| !(key.starts_with(char::is_numeric) && key.contains(' '));
        let key = key(rest)?.filter(is_sound).ok_or(Halt::ExpectedKey)?;
        // In `{reason: fine, but note: risky}`, the comma may be part of the text.
        let follows_text = io.tokens.last().is_some_and(|token| token.form == Form::Bare)
            && io.text[..self.at].trim_end_matches(' ').ends_with([',', '，']);
        if follows_text {
            if key.contains(' ') {
                return Err(Halt::BareText);
            }
            io.tokens[self.inner.token].add_caveat(Caveat::MayNotBeText);
        }
        io.tokens.push(Token::in_source(Form::String, self.at..self.at + key.len()));
        self.repairs.add(RepairKind::Unquoted);
        self.at += key.len();
        self.expect = Expect::Colon;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn word(&mut self, io: &mut Io<'_>) -> Result<(), Halt> {
        let rest = &io.text.as_bytes()[self.at..];
        let (form, length) = match strict(rest) {
            Some((form, length)) if self.ends_plainly(&rest[length..]) => (form, length),
            _ => self.loose_word(&io.text[self.at..])?,
        };
        let mut token = Token::in_source(form, self.at..self.at + length);
        // One who quotes strings means none by the last word of `["uno", "dos", usw]`. A code
        // such as `04101` is only a number that JSON lacks.
        let word = &rest[..length];
        let is_code = || word.first().is_some_and(u8::is_ascii_digit) && !word.contains(&b' ');
        if form == Form::Bare && self.has_quotes && !is_code() {
            token.add_caveat(Caveat::MayNotBeText);
        }
        io.tokens.push(token);
        self.end_value(self.at + length);
        Ok(())
    }

    /// Whether `after` leaves no doubt that the number or keyword before it has ended.
    #[inline(always)]
    fn ends_plainly(&self, after: &[u8]) -> bool {
        match after {
            [b',', next, ..] => !next.is_ascii_digit() || !self.is_in_object(),
            _ => matches!(after, [b'}' | b']' | b'\n', ..]),
        }
    }

    #[cold]
    fn loose_word(&self, rest: &str) -> Result<(Form, usize), Halt> {
        if starts_with_ellipsis(rest) {
            return Err(Halt::Elision);
        }
        let strict = strict(rest.as_bytes());
        let word = rest[..self.word_end(rest, strict.map_or(0, |(_, length)| length))?]
            .trim_end_matches(is_space);
        if let Some(strict) = strict.filter(|&(_, length)| length == word.len()) {
            return Ok(strict);
        }
        let is_item = !self.is_in_object();
        let is_abbreviation = is_item && word.ends_with('.') && !is_whole(word);
        if word.ends_with("..") || word.ends_with('…') || is_abbreviation {
            return Err(Halt::Elision);
        }
        // `[red wine]` could be one item or two.
        if word.is_empty() || is_item && word.contains(is_space) {
            return Err(Halt::ExpectedValue);
        }
        Ok((Form::Bare, word.len()))
    }

    /// Where the value ends that `rest` starts with. It is known to reach `from`.
    fn word_end(&self, rest: &str, from: usize) -> Result<usize, Halt> {
        let mut is_first_word = true;
        for (at, c) in rest[from..].char_indices().map(|(at, c)| (from + at, c)) {
            let (head, tail) = (&rest[..at], &rest[at + c.len_utf8()..]);
            let next = || tail.chars().next().ok_or(Halt::Starved);
            let (ends, breaks) = match punctuation(c).unwrap_or(0) {
                // No key comes after the comma in `{"a": 1,250.5}`.
                b',' if self.is_in_object() && head.ends_with(char::is_numeric) => {
                    (!next()?.is_ascii_digit() || key(tail)?.is_some(), false)
                }
                b',' | b'}' | b']' | b')' | b'\n' | b'\r' => (true, false),
                b'/' => {
                    let is_apart = head.ends_with(is_space) || at == from && from > 0;
                    let is_comment = is_apart && matches!(next()?, '*' | '/');
                    // In `{code: x = a // b}`, it may as well be part of the text.
                    (is_comment, is_comment && !is_whole(head.trim_end()))
                }
                b'\'' => (false, !(head.ends_with(char::is_alphabetic) && next()?.is_alphabetic())),
                b':' => (false, head.is_empty() || is_space(next()?)),
                b'#' => (false, head.ends_with(is_space)),
                b'"' | b'`' | b'{' | b'[' | b'(' | b'<' | b'>' | b'|' | b';' | b'\\' => {
                    (false, true)
                }
                _ if is_space(c) && std::mem::take(&mut is_first_word) && is_whole(head) => {
                    (self.starts_member(tail.trim_start_matches(is_space))?, false)
                }
                _ => (false, at > from + MAX_BARE),
            };
            if breaks {
                return Err(Halt::ExpectedValue);
            }
            if ends {
                return Ok(at);
            }
        }
        Err(Halt::Starved)
    }

    /// Whether `text`, which follows a number or keyword and a space, is no part of that value.
    fn starts_member(&self, text: &str) -> Result<bool, Halt> {
        if b",}])\"'{[#".contains(&symbol_at(text, 0)?.0) {
            return Ok(true);
        }
        if self.is_in_object() {
            return Ok(key(text)?.is_some_and(|key| !key.contains(' ')));
        }
        let next = text.find(|c: char| is_space(c) || ",])".contains(c)).ok_or(Halt::Starved)?;
        // `1 234` may be one number, and so may `1 -2`.
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        Ok(is_whole(&text[..next]) && digits != 3 && !text.starts_with(['+', '-']))
    }
}
