//! What lies between tokens: spaces, comments and punctuation.

use super::{Expect, Halt, Parser};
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
    pub(super) fn symbol(&mut self, text: &str) -> Result<(u8, usize), Halt> {
        loop {
            match *text.as_bytes().get(self.at).ok_or(Halt::Starved)? {
                byte @ (b'0'..0x80 | b'"' | b'\'' | b',' | b'-') => return Ok((byte, 1)),
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                _ => return self.unusual_symbol(text),
            }
        }
    }

    #[cold]
    fn unusual_symbol(&mut self, text: &str) -> Result<(u8, usize), Halt> {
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
            let is_elision = admits_omission(comment, self.may_lack_members(text, length)?);
            self.repairs.add(RepairKind::Comment);
            self.at += length;
            if is_elision {
                return Err(Halt::Elision);
            }
        }
    }

    /// Whether the comment here, of this length, stands where members may have been left out. Any
    /// other is a remark on the member beside it.
    fn may_lack_members(&self, text: &str, length: usize) -> Result<bool, Halt> {
        let (next, _) = symbol_at(text[self.at + length..].trim_start(), 0)?;
        let is_last = b"}]/#".contains(&next);
        let starts_line = text[..self.at].trim_end_matches([' ', '\t']).ends_with('\n');
        Ok(if self.is_in_object() {
            is_last && (starts_line || self.expect == Expect::Member)
        } else {
            is_last || starts_line || text[self.at..].starts_with("/*")
        })
    }

    /// Where a value could start, `#fff` and `#rust` are no comments.
    fn is_remark(&self, after_hash: &str) -> bool {
        self.expect == Expect::Comma || after_hash.starts_with([' ', '#', '\n'])
    }
}

/// Whether a comment says that something was left out. Hints count only in a likely place.
fn admits_omission(comment: &str, is_likely_place: bool) -> bool {
    const ADMISSIONS: [&str; 8] = [
        "brevity",
        "elided",
        "truncated",
        "s omitted",
        "so on",
        "more fields",
        "more items",
        "more entries",
    ];
    const HINTS: [&str; 15] = [
        "abbreviated",
        "additional",
        "continue",
        "continued",
        "continues",
        "etc",
        "more",
        "omitted",
        "other",
        "others",
        "remaining",
        "repeat",
        "rest",
        "similar",
        "unchanged",
    ];
    let comment = comment.trim().to_lowercase();
    let has_ellipsis = |test: fn(&str, &str) -> bool| test(&comment, "...") || test(&comment, "…");
    let mut words = comment.split(|c: char| !c.is_alphabetic());
    ADMISSIONS.iter().any(|phrase| comment.contains(phrase))
        || has_ellipsis(|text, dots| text.starts_with(dots))
        || comment.split_once(" more").is_some_and(|(count, _)| count.ends_with(char::is_numeric))
        || is_likely_place
            && (has_ellipsis(|text, dots| text.contains(dots))
                || words.any(|word| HINTS.contains(&word)))
}
