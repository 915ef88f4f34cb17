//! The escapes of a string, and what to tell a model about one that has two readings.

use super::{Halt, backslash};
use crate::reader::sent::Sent;
use crate::reader::tape::{Doubt, Form, Value};

/// What a backslash and the text after it are to JSON.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escape {
    /// `\n`, `\\`, `\"` and the like.
    Short(char),
    /// `\u00e9` or a surrogate pair, and its width.
    Unicode(char, usize),
    /// Half of a pair.
    Surrogate,
    /// An escape of Markdown, Python or JavaScript: `\_`, `\x41`, `\u{41}`.
    Foreign,
    /// No escape: `\d`, `\(`.
    Literal,
}

impl Escape {
    pub(super) fn width(self) -> usize {
        match self {
            Self::Short(_) => 2,
            Self::Unicode(_, width) => width,
            Self::Surrogate => 6,
            Self::Foreign | Self::Literal => 1,
        }
    }
}

/// The escape whose backslash is at `at`. `is_all` says that no more text will come.
pub(super) fn at(text: &str, at: usize, is_all: bool) -> Result<Escape, Halt> {
    let hex = |from: usize, count: usize| {
        let mut number = 0;
        for position in at + from..at + from + count {
            let digit = match text.as_bytes().get(position) {
                Some(&byte) => char::from(byte).to_digit(16),
                None if is_all => None,
                None => return Err(Halt::Starved),
            };
            let Some(digit) = digit else { return Ok(None) };
            number = number << 4 | digit;
        }
        Ok(Some(number))
    };
    Ok(match text.as_bytes()[at + 1..] {
        [] => return Err(Halt::Starved),
        [same @ (b'"' | b'\'' | b'`' | b'/' | b'\\'), ..] => Escape::Short(same.into()),
        [b'n', ..] => Escape::Short('\n'),
        [b'r', ..] => Escape::Short('\r'),
        [b't', ..] => Escape::Short('\t'),
        [b'b', ..] => Escape::Short('\u{8}'),
        [b'f', ..] => Escape::Short('\u{c}'),
        [b'u', ..] if hex(2, 4)?.is_some() => {
            let first = hex(2, 4)?.unwrap_or_default();
            if let Some(c) = char::from_u32(first) {
                return Ok(Escape::Unicode(c, 6));
            }
            let second = match text.as_bytes()[at + 6..] {
                [] | [b'\\'] if !is_all => return Err(Halt::Starved),
                [b'\\', b'u', ..] => hex(8, 4)?.unwrap_or_default(),
                _ => 0,
            };
            let units = [first, second].map(|unit| u16::try_from(unit).unwrap_or_default());
            match char::decode_utf16(units).next() {
                Some(Ok(c)) => Escape::Unicode(c, 12),
                _ => Escape::Surrogate,
            }
        }
        [b'_' | b'\n' | b'\r', ..] | [b'u', b'{', ..] => Escape::Foreign,
        [b'x' | b'u' | b'U', ..] if hex(2, 2)?.is_some() => Escape::Foreign,
        _ => Escape::Literal,
    })
}

impl<'t> Value<'t> {
    /// For a doubtful string: its text as it was written, from shortly before the doubted place.
    pub(in crate::reader) fn doubted_text(self) -> &'t str {
        const BEFORE: usize = 30;
        let (raw, at) = (self.text(), self.doubted_place());
        &raw[raw[..at].char_indices().rev().take(BEFORE).last().map_or(at, |(start, _)| start)..]
    }

    /// For a doubtful string: how to spell each of its readings. It quotes at most one escape.
    pub(in crate::reader) fn advice(self, doubt: Doubt) -> String {
        let (before, place) = self.text().split_at(self.doubted_place());
        let position = before.chars().count() + 1;
        let readings = || match place.as_bytes() {
            [_, b'n', ..] => r"write \u000a for a line break, or \\n for a backslash and an n",
            [_, b't', ..] => r"write \u0009 for a tab, or \\t for a backslash and a t",
            [_, b'r', ..] => r"write \u000d for a carriage return, or \\r for a backslash and an r",
            [_, b'f', ..] => r"write \u000c for a form feed, or \\f for a backslash and an f",
            [_, b'b', ..] => {
                r"write \\b for a backslash and a b, or for a backspace write \u0008 with the characters on both sides as \u escapes too"
            }
            [_, b'\\', ..] => r"write \\ for one backslash, or \\\\ for two",
            [_, b'"', ..] => r#"write \" for a quote, or \\\" for a backslash and a quote"#,
            _ => r"write \\ for a backslash, or write the character that is meant without one",
        };
        match doubt {
            Doubt::Backslash | Doubt::Foreign => format!(
                "the backslash at character {position} of this string has two readings: {}; decide \
                 each such place by itself",
                readings()
            ),
            Doubt::Mixed => format!(
                "the backslash at character {position} of this string has two readings, since \
                 others here are not escaped: {}; and double each backslash that stands for itself",
                readings()
            ),
            Doubt::Control => format!(
                "character {position} of this string is a NUL or a backspace: write the character \
                 that is meant, or if it is this one, write those on both sides as \\u escapes too"
            ),
            Doubt::Surrogate => {
                r"a \u escape here is half of a character: write the character itself".into()
            }
            Doubt::Ellipsis => {
                let first = place.chars().next().map_or(0, u32::from);
                format!(
                    "nothing may be left out: write every item, or if this text is one, write its \
                     first character as \\u{first:04x}"
                )
            }
        }
    }

    fn doubted_place(self) -> usize {
        match (self.form(), backslash::read(self.text(), &Sent::default())) {
            (Form::Doubtful(_), Err((_, at))) => at,
            _ => 0,
        }
    }
}
