//! What lies between tokens: spaces, comments and punctuation.

use super::{Expect, Halt, Parser, starts_with_ellipsis};
use crate::reader::repair::RepairKind;
use crate::reader::words;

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
            let is_elision = self.is_elision(text, comment, length)?;
            self.repairs.add(RepairKind::Comment);
            self.at += length;
            if is_elision {
                return Err(Halt::Elision);
            }
        }
    }

    /// Whether the `comment` here, of this length with its marks, stands for members that were left
    /// out. The more it stands where a member would, the less it has to say so.
    fn is_elision(&self, text: &str, comment: &str, length: usize) -> Result<bool, Halt> {
        let (next, _) = symbol_at(text[self.at + length..].trim_start(), 0)?;
        let is_last = b"}]/#".contains(&next);
        let starts_line = text[..self.at].trim_end_matches([' ', '\t']).ends_with('\n');
        let may_be_member = if self.is_in_object() {
            is_last && (starts_line || self.expect == Expect::Member)
        } else {
            is_last || starts_line || text[self.at..].starts_with("/*")
        };
        let comment = comment.trim().to_lowercase();
        let hints = || {
            comment.contains("...") || comment.contains('…') || words::OMISSIONS.occur_in(&comment)
        };
        // A last line with nothing to remark on is doubted in any language, unless it is a member
        // that was struck out or says that there are no more.
        let is_last_line = starts_line && b"}]".contains(&next);
        let is_harmless = || comment.starts_with(['"', '{']) || words::ENDINGS.occur_in(&comment);
        Ok(admits_omission(&comment) || may_be_member && hints() || is_last_line && !is_harmless())
    }

    /// Where a value could start, `#fff` and `#rust` are no comments.
    fn is_remark(&self, after_hash: &str) -> bool {
        self.expect == Expect::Comma || after_hash.starts_with([' ', '#', '\n'])
    }
}

/// Whether a comment says outright that something was left out.
fn admits_omission(comment: &str) -> bool {
    const ADMISSIONS: &str =
        "brevity,elided,truncated,s omitted,so on,more fields,more items,more entries,省略,생략";
    ADMISSIONS.split(',').any(|phrase| comment.contains(phrase))
        || starts_with_ellipsis(comment)
        || comment.split_once(" more").is_some_and(|(count, _)| count.ends_with(char::is_numeric))
}
