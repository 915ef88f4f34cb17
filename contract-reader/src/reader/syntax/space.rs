//! What lies between tokens: spaces, comments and punctuation.

use super::{Expect, Halt, Io, Parser};
use crate::reader::repair::RepairKind;

/// The ASCII mark that `c` stands for.
pub(in crate::reader) fn punctuation(c: char) -> Option<u8> {
    Some(match c {
        '“' | '”' | '„' | '＂' => b'"',
        '‘' | '’' => b'\'',
        '｛' => b'{',
        '｝' => b'}',
        '［' => b'[',
        '］' => b']',
        '：' => b':',
        '，' => b',',
        _ => return u8::try_from(c).ok().filter(u8::is_ascii),
    })
}

pub(in crate::reader) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// The character at `at` as ASCII, or 0 if it has no such form, and its width in bytes.
pub(super) fn symbol_at(text: &str, at: usize) -> Result<(u8, usize), Halt> {
    let c = text[at..].chars().next().ok_or(Halt::Starved)?;
    Ok((punctuation(c).unwrap_or(0), c.len_utf8()))
}

impl Parser {
    /// Skips spaces and comments, and gives the next character as [`symbol_at`] does.
    #[inline(always)]
    pub(super) fn symbol(&mut self, io: &mut Io<'_>) -> Result<(u8, usize), Halt> {
        loop {
            match *io.text.as_bytes().get(self.at).ok_or(Halt::Starved)? {
                byte @ (b'0'..0x80 | b'"' | b'\'' | b',' | b'-') => return Ok((byte, 1)),
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                _ => return self.unusual_symbol(io),
            }
        }
    }

    #[cold]
    fn unusual_symbol(&mut self, io: &mut Io<'_>) -> Result<(u8, usize), Halt> {
        let text = io.text;
        loop {
            let rest = &text[self.at..];
            let c = rest.chars().next().ok_or(Halt::Starved)?;
            let (comment, length) = if is_space(c) {
                if !c.is_ascii() {
                    self.repairs.add(RepairKind::Punctuation);
                }
                self.at += c.len_utf8();
                continue;
            } else if matches!(rest, "/" | "#") {
                return Err(Halt::Starved);
            } else if let Some(block) = rest.strip_prefix("/*") {
                let (comment, _) = block.split_once("*/").ok_or(Halt::Starved)?;
                (comment, comment.len() + "/**/".len())
            } else if rest.starts_with("//") || c == '#' && self.is_remark(&rest[1..]) {
                let (line, _) = rest.split_once('\n').ok_or(Halt::Starved)?;
                (line.trim_start_matches(['/', '#']), line.len())
            } else {
                if !c.is_ascii() && punctuation(c).is_some_and(|mark| !b"\"'".contains(&mark)) {
                    self.repairs.add(RepairKind::Punctuation);
                }
                return symbol_at(text, self.at);
            };
            self.comment(io, comment, length)?;
        }
    }

    /// Where a value could start, `#fff` and `#rust` are no comments.
    fn is_remark(&self, after_hash: &str) -> bool {
        self.expect == Expect::Comma || after_hash.starts_with([' ', '#', '\n'])
    }
}
