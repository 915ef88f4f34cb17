//! Regular expressions with the meaning that JSON Schema gives them, which is ECMA-262's.

use std::borrow::Cow;
use std::collections::HashMap;

use regex_automata::meta::Regex;

use crate::shape::pattern::{Pattern, RegexEngine};

const MAX_PATTERNS: usize = 1000;
/// Bytes of compiled program. Few patterns may be large, or one schema could take gigabytes.
const SMALL: usize = 128 << 10;
const LARGE: usize = 10 << 20;
const MAX_LARGE: usize = 16;
/// For one match.
const MAX_BACKTRACKS: usize = 100_000;

/// The patterns of one schema, each compiled once.
#[derive(Default)]
pub(super) struct Patterns<'a> {
    compiled: HashMap<&'a str, Pattern>,
    large: usize,
}

impl<'a> Patterns<'a> {
    pub(super) fn add(&mut self, source: &'a str) -> Result<(), String> {
        if self.compiled.contains_key(source) {
            return Ok(());
        }
        if self.compiled.len() == MAX_PATTERNS {
            return Err(format!("is past the limit of {MAX_PATTERNS} different patterns"));
        }
        let engine = self.build(source).map_err(|reason| {
            format!("has a regular expression that cannot be enforced: {reason}")
        })?;
        self.compiled.insert(source, Pattern { source: source.to_owned(), engine });
        Ok(())
    }

    /// Takes the engine that needs linear time, unless the pattern looks around or refers back.
    fn build(&mut self, source: &str) -> Result<RegexEngine, String> {
        let translated = translate(source, BOUNDARIES);
        for limit in [SMALL, LARGE] {
            if limit == LARGE {
                self.large += 1;
            }
            let config = Regex::config().nfa_size_limit(Some(limit));
            match Regex::builder().configure(config).build(&translated) {
                Ok(regex) => return Ok(RegexEngine::Linear(regex)),
                Err(error) if error.syntax_error().is_some() => return Self::backtracking(source),
                Err(_) if self.large == MAX_LARGE => break,
                Err(_) => {}
            }
        }
        Err("it is too large".into())
    }

    fn backtracking(source: &str) -> Result<RegexEngine, String> {
        let regex = fancy_regex::RegexBuilder::new(&translate(source, BOUNDARIES_BY_LOOKING))
            .delegate_size_limit(LARGE / MAX_LARGE)
            .backtrack_limit(MAX_BACKTRACKS)
            .build();
        regex.map(RegexEngine::Backtracking).map_err(|error| match error {
            // Its position is in the translation, which the user never wrote.
            fancy_regex::Error::ParseError(_, reason) => reason.to_string(),
            error => error.to_string(),
        })
    }

    pub(super) fn get(&self, source: &str) -> Option<&Pattern> {
        self.compiled.get(source)
    }
}

/// Whether `source` has the syntax of a pattern. Nothing is compiled.
pub(super) fn is_well_formed(source: &str) -> bool {
    fancy_regex::Expr::parse_tree(&translate(source, BOUNDARIES_BY_LOOKING)).is_ok()
}

/// What a piece of a pattern is written as.
type Rewrites = &'static [(&'static str, &'static str)];

/// Rewrites what Rust's engines would read differently.
fn translate(source: &str, boundaries: Rewrites) -> String {
    let mut out = String::with_capacity(source.len());
    let mut in_class = false;
    let mut rest = source;
    while !rest.is_empty() {
        let tables = if in_class {
            [ANYWHERE, IN_CLASS, &[]]
        } else {
            [ANYWHERE, OUTSIDE_CLASS, boundaries]
        };
        let rewrite = tables.into_iter().flatten().find(|(from, _)| rest.starts_with(from));
        let (from, to) = match rewrite {
            Some(&(from, to)) => (from, Cow::Borrowed(to)),
            None => token(rest, in_class),
        };
        in_class = if in_class { from != "]" } else { from == "[" };
        out.push_str(&to);
        rest = &rest[from.len()..];
        // Beside a set such as `\w` a dash is no range, and two dashes are no set difference.
        let is_set = |text: &str| ANYWHERE[..SETS].iter().any(|(set, _)| text.starts_with(set));
        if in_class
            && let Some(after) = rest.strip_prefix('-')
            && (from == "-" || is_set(from) || is_set(after))
        {
            out.push_str(r"\-");
            rest = after;
        }
    }
    out
}

/// The piece that `rest` starts with, and what it is written as.
fn token(rest: &str, in_class: bool) -> (&str, Cow<'_, str>) {
    let hex = |text: &str| u32::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let scalar = |length, code: u32| (&rest[..length], format!(r"\x{{{code:X}}}").into());
    let length = match (rest.as_bytes(), hex(rest), rest.get(6..).and_then(hex)) {
        // `\uD83D\uDE00` is one character.
        (_, Some(high @ 0xD800..0xDC00), Some(low @ 0xDC00..0xE000)) if !in_class => {
            return scalar(12, 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00));
        }
        // `\cJ` is a line feed.
        ([b'\\', b'c', letter, ..], ..) if letter.is_ascii_alphabetic() => {
            return scalar(3, u32::from(letter % 32));
        }
        // The braces of `\p{L}` and `\u{1F600}` are their own.
        ([b'\\', b'p' | b'P' | b'u' | b'x', b'{', ..], ..) => {
            rest.find('}').map_or(rest.len(), |end| end + 1)
        }
        // Those of `${name}` and `{{` repeat nothing, and so are text.
        ([b'{', ..], ..) if !starts_with_repeat(rest) => return ("{", r"\{".into()),
        ([b'\\', ..], ..) => rest.chars().take(2).map(char::len_utf8).sum(),
        _ => rest.chars().take(1).map(char::len_utf8).sum(),
    };
    (&rest[..length], rest[..length].into())
}

/// Whether it starts with `{2}`, `{2,}` or `{2,5}`. Spaces may stand inside.
fn starts_with_repeat(text: &str) -> bool {
    let after =
        text[1..].trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ',' | ' '));
    text[1..].trim_start().starts_with(|c: char| c.is_ascii_digit()) && after.starts_with('}')
}

/// How many of [`ANYWHERE`], from the first, stand for sets of characters.
const SETS: usize = 6;
const ANYWHERE: Rewrites = &[
    (r"\d", "[0-9]"),
    (r"\D", "[^0-9]"),
    (r"\w", "[0-9A-Za-z_]"),
    (r"\W", "[^0-9A-Za-z_]"),
    (r"\s", r"[\s\x{FEFF}--\x85]"),
    (r"\S", r"[^\s\x{FEFF}--\x85]"),
    (r"\0", r"\x00"),
    (r"\<", "<"),
    (r"\>", ">"),
];
const OUTSIDE_CLASS: Rewrites =
    &[(".", r"[^\n\r\x{2028}\x{2029}]"), ("[^]", "(?s:.)"), ("[]", "[a&&b]")];
const BOUNDARIES: Rewrites = &[(r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")];
/// The backtracking engine has no switch for ASCII.
const BOUNDARIES_BY_LOOKING: Rewrites = &[
    (r"\b", "(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))"),
    (r"\B", "(?:(?<=[0-9A-Za-z_])(?=[0-9A-Za-z_])|(?<![0-9A-Za-z_])(?![0-9A-Za-z_]))"),
];
const IN_CLASS: Rewrites = &[("[", r"\["), ("&", r"\&"), ("~", r"\~"), (r"\b", r"\x08")];
