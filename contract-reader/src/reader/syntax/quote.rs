//! Which of a string's unescaped quotes ends it.
//!
//! A quote ends its string if the JSON goes on after it. It is text if it opens or closes a
//! quotation, or marks inches. A quote that could be either halts the parser.

use super::space::{is_space, punctuation, symbol_at};
use super::string::{Place, Quoted};
use super::{Halt, word};

/// The text on both sides of a quote.
struct Around<'a> {
    /// The characters that touch it.
    previous: char,
    next: char,
    /// The spaces after it, and the text after those.
    gap: &'a str,
    rest: &'a str,
    /// The first character of `rest` as ASCII, and the text after that.
    symbol: u8,
    beyond: &'a str,
}

impl<'a> Around<'a> {
    fn new(before: &str, after: &'a str) -> Result<Self, Halt> {
        let rest = after.trim_start_matches(is_space);
        let (symbol, width) = symbol_at(rest, 0)?;
        Ok(Self {
            previous: before.chars().next_back().unwrap_or(' '),
            next: after.chars().next().ok_or(Halt::Starved)?,
            gap: &after[..after.len() - rest.len()],
            rest,
            symbol,
            beyond: &rest[width..],
        })
    }

    /// The first character after `symbol` that is no space.
    fn second_symbol(&self) -> Result<u8, Halt> {
        Ok(symbol_at(self.beyond.trim_start_matches(is_space), 0)?.0)
    }

    /// Whether the quote stands as an opening one does: `the "best`, `print("hi`, `他说"你好`.
    fn may_open(&self) -> bool {
        let is_unspaced_script = !self.previous.is_ascii() && !self.next.is_ascii();
        self.gap.is_empty()
            && (is_space(self.previous)
                || "([{=:>-/`".contains(self.previous)
                || is_unspaced_script)
    }
}

impl Quoted {
    /// Whether the quote between `before` and `after` ends the string.
    pub(super) fn is_ended_by(&mut self, before: &str, after: &str) -> Result<bool, Halt> {
        if self.place == Place::Root || !self.is_quoting && after.starts_with([',', '}', ']']) {
            return Ok(true);
        }
        let quote = Around::new(before, after)?;
        // `'D'Arcy'`
        if self.quote == b'\'' && quote.previous.is_alphanumeric() && quote.next.is_alphanumeric() {
            return Ok(false);
        }
        if self.place == Place::Key {
            return Ok(true);
        }
        // `"Ann, "age": 30` lacks a quote, and `"""a"""` is Python.
        if quote.symbol == b':' || before.is_empty() && punctuation(quote.next) == Some(self.quote)
        {
            return Err(Halt::StrayQuote);
        }
        if self.is_quoting {
            // In `"say "red", "b"`, it may close the quotation or the string.
            if self.may_end_quoting(&quote)? {
                return Err(Halt::StrayQuote);
            }
            self.is_quoting = false;
            return Ok(false);
        }
        if self.json_goes_on(&quote)? {
            return Ok(true);
        }
        // `"P1" | "P2"` is a choice from the notation.
        let is_choice = quote.symbol == b'|' && quote.second_symbol()? == self.quote;
        if quote.may_open() {
            self.is_quoting = true;
        } else if is_choice || !self.is_lone_mark(&quote) {
            return Err(Halt::StrayQuote);
        }
        Ok(false)
    }

    /// Whether what follows the quote reads as JSON, perhaps with a comma missing.
    fn json_goes_on(&self, quote: &Around<'_>) -> Result<bool, Halt> {
        let is_spaced = !quote.gap.is_empty();
        Ok(match quote.symbol {
            b',' | b'}' | b']' => true,
            _ if quote.gap.contains('\n') => true,
            b')' if self.place == Place::InTuple => true,
            // `"Ann" // a comment`, but not `href="/home"`.
            b'/' | b'#' if !quote.may_open() => true,
            // `["a" "b"]`
            b'"' | b'\'' | b'{' | b'[' if is_spaced => true,
            // `"Ann""age": 30`
            b'"' => is_rest_of_key(quote.beyond)?,
            // `"Ann" age: 30`
            _ => is_spaced && word::key(quote.rest)?.is_some_and(|key| !key.contains(' ')),
        })
    }

    /// Inside a quotation, a comma or a bracket is more likely text, as in `"Press "Go", then
    /// wait"`. It takes a second sign of JSON to make a doubt.
    fn may_end_quoting(&self, quote: &Around<'_>) -> Result<bool, Halt> {
        Ok(match quote.symbol {
            b',' => {
                let member = quote.beyond.trim_start_matches(is_space);
                quote.second_symbol()? == self.quote || word::key(member)?.is_some()
            }
            b'}' | b']' => b",}]".contains(&quote.second_symbol()?),
            symbol => !quote.gap.is_empty() && symbol == self.quote,
        })
    }

    /// Whether it has no partner by nature: `a 27" screen`, `the twins' town`.
    fn is_lone_mark(&self, quote: &Around<'_>) -> bool {
        match self.quote {
            b'"' => quote.previous.is_ascii_digit() && !quote.next.is_alphanumeric(),
            b'\'' => quote.previous == 's' && quote.next == ' ',
            _ => false,
        }
    }
}

/// Whether `text`, which follows a quote, is a name, a quote and a colon.
fn is_rest_of_key(text: &str) -> Result<bool, Halt> {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    if matches!(rest, "" | "\"") {
        return Err(Halt::Starved);
    }
    Ok(rest.len() < text.len() && rest.starts_with("\":"))
}
