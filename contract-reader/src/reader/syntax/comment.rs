//! Whether a comment may stand for members that were left out.
//!
//! Its place tells, and its words do not: `// and so on` and `// usw.` look like any other remark.

use super::space::symbol_at;
use super::{Expect, Halt, Io, Parser, starts_with_ellipsis};
use crate::reader::repair::RepairKind;
use crate::reader::tape::Caveat;

/// Whether a comment has a number or dots, as `9 weitere` and `b, c, …` have.
pub(in crate::reader) fn hints_at_more(comment: &str) -> bool {
    comment.contains("..") || comment.contains(|c: char| c == '…' || c.is_numeric())
}

impl Parser {
    /// Steps over a comment of `length` bytes, whose text less its marks is `comment`.
    pub(super) fn comment(
        &mut self,
        io: &mut Io<'_>,
        comment: &str,
        length: usize,
    ) -> Result<(), Halt> {
        let caveat = self.caveat(io.text, comment, length)?;
        self.repairs.add(RepairKind::Comment);
        self.inner.has_remarks |= self.inner.members > 0;
        self.at += length;
        match (caveat, self.inner.closer) {
            (Caveat::None, _) | (_, None) => Ok(()),
            // Only the type can tell whether an object lacks anything.
            (_, Some(b'}')) => {
                io.tokens[self.inner.token].add_caveat(caveat);
                Ok(())
            }
            _ => Err(Halt::Elision),
        }
    }

    fn caveat(&self, text: &str, comment: &str, length: usize) -> Result<Caveat, Halt> {
        let (next, _) = symbol_at(text[self.at + length..].trim_start(), 0)?;
        let is_last = b"}])".contains(&next);
        let starts_line = text[..self.at].trim_end_matches([' ', '\t']).ends_with('\n');
        let is_block = text[self.at..].starts_with("/*");
        let is_due = self.expect == Expect::Member;
        let hints_at_more = hints_at_more(comment);
        // `/* ... */`, and `"tags": ["a"] // 9 weitere`.
        let follows_list = text[..self.at].trim_end_matches([' ', ',']).ends_with(']');
        if starts_with_ellipsis(comment.trim_start()) || follows_list && hints_at_more {
            return Err(Halt::Elision);
        }
        // `"tags": ["a"] // y otros`, unless the members before it have remarks too.
        let ends_list = self.expect == Expect::Comma && text[..self.at].trim_end().ends_with(']');
        if ends_list && (starts_line || is_last && !self.inner.has_remarks) {
            return Err(Halt::Elision);
        }
        // A last comment, where a member was due.
        if is_last && (starts_line || is_due) {
            return Ok(Caveat::MayLackFields);
        }
        // `"name": /* full */ "Ann"`
        if matches!(self.expect, Expect::Colon | Expect::Value) {
            return Ok(Caveat::None);
        }
        // `"a", /* others */ "z"`, or a line of its own.
        let is_in_members_place = starts_line || is_block && is_due;
        // `"b" // and so on`, unless the members before it have remarks too.
        let is_lone_ending = is_last && !self.inner.has_remarks;
        // `"a", // 9 weitere`
        Ok(if is_in_members_place || is_lone_ending || hints_at_more {
            Caveat::MayLackMembers
        } else {
            Caveat::None
        })
    }
}
