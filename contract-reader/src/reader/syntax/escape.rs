//! What a backslash in a string means.

use super::Halt;
use crate::reader::tape::Doubt;

/// What the escapes of one string have shown so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Escapes {
    /// A backslash escaped nothing, as in `\d`, so the writer was not escaping backslashes.
    pub(super) has_literal: bool,
    /// `\n`, `\\` or the like, which such a writer may have meant literally too.
    has_meaningful: bool,
    /// `\n` or the like may be the start of a command.
    may_hide_backslash: bool,
    doubt: Option<Doubt>,
}

impl Escapes {
    /// The character that the backslash at the start of `text` gives, and how many bytes it takes.
    #[inline(always)]
    pub(super) fn read(&mut self, text: &[u8]) -> Result<(char, usize), Halt> {
        let c = match *text.get(1).ok_or(Halt::Starved)? {
            same @ (b'"' | b'\'' | b'`' | b'/') => return Ok((same.into(), 2)),
            b'u' => return self.unicode(text),
            b'\\' => '\\',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            _ => return self.literal(&text[1..]),
        };
        self.has_meaningful = true;
        // Text that is yet to come may complete a command.
        let (name, rest) = split_name(&text[1..]);
        self.may_hide_backslash |= rest.is_empty() || is_command(name, rest, true);
        Ok((c, 2))
    }

    fn unicode(&mut self, text: &[u8]) -> Result<(char, usize), Halt> {
        let Some(first) = hex(&text[2..], 4)? else { return self.literal(&text[1..]) };
        if let Some(c) = char::from_u32(first) {
            return Ok((c, 6));
        }
        let second = match &text[6..] {
            [] | [b'\\'] => return Err(Halt::Starved),
            [b'\\', b'u', digits @ ..] => hex(digits, 4)?,
            _ => None,
        };
        if let (0xd800..0xdc00, Some(second @ 0xdc00..0xe000)) = (first, second)
            && let Some(c) = char::from_u32(0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00))
        {
            return Ok((c, 12));
        }
        self.doubt = Some(Doubt::Surrogate);
        Ok((char::REPLACEMENT_CHARACTER, 6))
    }

    fn literal(&mut self, after: &[u8]) -> Result<(char, usize), Halt> {
        // These are escapes in Markdown, Python or JavaScript, and so may not be literal.
        let is_foreign = match after {
            [b'_' | b'\n' | b'\r', ..] | [b'u', b'{', ..] => true,
            [b'x' | b'u' | b'U', digits @ ..] => hex(digits, 2)?.is_some(),
            _ => false,
        };
        if is_foreign {
            self.doubt = Some(Doubt::Backslash);
        }
        self.has_literal = true;
        Ok(('\\', 1))
    }

    /// Why the string that was written as `raw` has no one meaning.
    pub(super) fn doubt(self, raw: &str) -> Option<Doubt> {
        let is_mixed = self.has_literal && self.has_meaningful;
        let is_unclear =
            is_mixed || is_path(raw) || self.may_hide_backslash && hides_backslash(raw);
        self.doubt.or(is_unclear.then_some(Doubt::Backslash))
    }
}

/// The number in the first `count` bytes, if they are hexadecimal digits.
fn hex(digits: &[u8], count: usize) -> Result<Option<u32>, Halt> {
    let mut number = 0;
    for position in 0..count {
        let digit = char::from(*digits.get(position).ok_or(Halt::Starved)?);
        let Some(digit) = digit.to_digit(16) else { return Ok(None) };
        number = number << 4 | digit;
    }
    Ok(Some(number))
}

/// Whether a control character's escape in `raw` is more likely the start of a LaTeX command or of
/// a name in a Windows path.
pub(in crate::reader) fn hides_backslash(raw: &str) -> bool {
    let bytes = raw.as_bytes();
    if is_path(raw) {
        return true;
    }
    let (mut is_math, mut escaped) = (false, usize::MAX);
    memchr::memchr2_iter(b'\\', b'$', bytes).any(|at| {
        if at == escaped {
            return false;
        }
        if bytes[at] == b'$' {
            // A price neither opens nor closes a formula.
            let closer = memchr::memchr(b'$', &bytes[at + 1..]).map(|offset| at + 1 + offset);
            let is_closer = |at: usize| !bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
            is_math = (!is_math || raw[..at].ends_with('$')) && closer.is_some_and(is_closer);
            return false;
        }
        escaped = at + 1;
        let (name, rest) = split_name(&bytes[escaped..]);
        is_command(name, rest, is_math)
    })
}

fn is_path(raw: &str) -> bool {
    matches!(raw.as_bytes(), [b'C'..=b'H', b':', b'\\', b'n' | b'r' | b't', b'a'..=b'z', ..])
}

/// The letters that `text` starts with, and the rest.
fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count())
}

fn is_command(name: &[u8], rest: &[u8], is_math: bool) -> bool {
    match name {
        b"nabla" | b"neq" | b"newcommand" | b"newline" | b"noindent" | b"nolimits"
        | b"nonumber" | b"notin" | b"rangle" | b"rbrace" | b"rceil" | b"rfloor" | b"right"
        | b"rightarrow" | b"rightleftharpoons" | b"textbf" | b"textit" | b"textrm" | b"texttt"
        | b"tfrac" | b"therefore" | b"theta" | b"tilde" | b"times" | b"triangle" | b"rho"
        | b"tau" => true,
        // These could be a line or a cell that starts with a short word.
        b"ne" | b"neg" | b"ni" | b"not" | b"nu" | b"rm" | b"tan" | b"tanh" | b"to" | b"top" => {
            is_math
        }
        b"ref" | b"tag" | b"text" => rest.starts_with(b"{"),
        // Nobody means a backspace or a form feed in the middle of text.
        _ => matches!(name, [b'b' | b'f', _, ..]),
    }
}
