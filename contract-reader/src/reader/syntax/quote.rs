//! Which of a string's unescaped quotes ends it.

use super::space::{is_space, punctuation, symbol_at};
use super::string::{Place, Quoted};
use super::{Halt, word};

impl Quoted {
    /// Whether the quote between `before` and `after` ends the string.
    pub(super) fn is_ended_by(&mut self, before: &str, after: &str) -> Result<bool, Halt> {
        if self.place == Place::Root || !self.is_quoting && after.starts_with([',', '}', ']']) {
            return Ok(true);
        }
        let previous = before.chars().next_back().unwrap_or(' ');
        let next = after.chars().next().ok_or(Halt::Starved)?;
        if self.quote == b'\'' && previous.is_alphanumeric() && next.is_alphanumeric() {
            return Ok(false);
        }
        if self.place == Place::Key {
            return Ok(true);
        }
        let rest = after.trim_start_matches(is_space);
        let (symbol, width) = symbol_at(rest, 0)?;
        let is_spaced = rest.len() < after.len();
        // What looks like a key is one: the string before it lacks its closing quote.
        let is_tripled = before.is_empty() && punctuation(next) == Some(self.quote);
        if symbol == b':' || is_tripled {
            return Err(Halt::StrayQuote);
        }
        if self.is_quoting {
            let beyond = rest[width..].trim_start_matches(is_space);
            let could_end = match symbol {
                b',' => symbol_at(beyond, 0)?.0 == self.quote || word::key(beyond)?.is_some(),
                b'}' | b']' => b",}]".contains(&symbol_at(beyond, 0)?.0),
                _ => is_spaced && symbol == self.quote,
            };
            self.is_quoting = could_end;
            return if could_end { Err(Halt::StrayQuote) } else { Ok(false) };
        }
        let could_open = !is_spaced
            && (is_space(previous)
                || "([{=:>-/".contains(previous)
                || !previous.is_ascii() && !next.is_ascii());
        match symbol {
            b',' | b'}' | b']' => Ok(true),
            _ if after[..after.len() - rest.len()].contains('\n') => Ok(true),
            b'/' | b'#' if !could_open => Ok(true),
            b')' if self.place == Place::InTuple => Ok(true),
            b'"' | b'\'' | b'{' | b'[' if is_spaced => Ok(true),
            b'"' if is_quoted_key(&rest[width..])? => Ok(true),
            _ if is_spaced && word::key(rest)?.is_some_and(|key| !key.contains(' ')) => Ok(true),
            // A choice, as in `"P1" | "P2"`.
            b'|' if !could_open && symbol_at(rest[1..].trim_start(), 0)?.0 == self.quote => {
                Err(Halt::StrayQuote)
            }
            _ if could_open => {
                self.is_quoting = true;
                Ok(false)
            }
            // Inches, and the apostrophe of a plural.
            _ if self.quote == b'"' && previous.is_ascii_digit() && !next.is_alphanumeric()
                || self.quote == b'\'' && previous == 's' && next == ' ' =>
            {
                Ok(false)
            }
            _ => Err(Halt::StrayQuote),
        }
    }
}

/// Whether a comma or a closer comes next, perhaps on a line of its own.
#[inline(always)]
pub(super) fn is_followed_plainly(next: u8, rest: &[u8]) -> bool {
    let next = if next == b'\n' { rest.trim_ascii_start().first() } else { Some(&next) };
    matches!(next, Some(b',' | b'}' | b']'))
}

/// Whether `text`, which follows a quote, is a name, a quote and a colon.
fn is_quoted_key(text: &str) -> Result<bool, Halt> {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    if matches!(rest, "" | "\"") {
        return Err(Halt::Starved);
    }
    Ok(rest.len() < text.len() && rest.starts_with("\":"))
}
