//! Regular expressions with the meaning that JSON Schema gives them, which is ECMA-262's.

use std::collections::HashMap;

use regex::{Error, RegexBuilder};

use crate::shape::node::Pattern;

const MAX_PATTERNS: usize = 1000;
/// Bytes of compiled program. Few patterns may be large, or one schema could take gigabytes.
const SMALL: usize = 128 << 10;
const LARGE: usize = 10 << 20;
const MAX_LARGE: usize = 16;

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
        let translated = translate(source);
        let build = |limit| RegexBuilder::new(&translated).size_limit(limit).build();
        let regex = match build(SMALL) {
            Err(Error::CompiledTooBig(_)) if self.large < MAX_LARGE => {
                self.large += 1;
                build(LARGE)
            }
            result => result,
        };
        let regex = regex.map_err(|error| {
            // The lines before the last quote the translation, which the user never wrote.
            let error = error.to_string();
            let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("has a regular expression that cannot be enforced: {reason}")
        })?;
        self.compiled.insert(source, Pattern { source: source.to_owned(), regex });
        Ok(())
    }

    pub(super) fn get(&self, source: &str) -> Option<&Pattern> {
        self.compiled.get(source)
    }
}

/// Rewrites what the `regex` crate would read differently.
fn translate(source: &str) -> String {
    let mut out = String::with_capacity(source.len());
    let mut in_class = false;
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let table = if in_class { IN_CLASS } else { OUTSIDE_CLASS };
        let (from, to) = if let Some(rewrite) =
            table.iter().chain(ANYWHERE).find(|(from, _)| rest.starts_with(from))
        {
            *rewrite
        } else {
            let escaped = rest.chars().nth(1).filter(|_| first == '\\');
            let token = &rest[..first.len_utf8() + escaped.map_or(0, char::len_utf8)];
            in_class = if in_class { token != "]" } else { token == "[" };
            (token, token)
        };
        out.push_str(to);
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

/// How many of [`ANYWHERE`], from the first, stand for sets of characters.
const SETS: usize = 6;
const ANYWHERE: &[(&str, &str)] = &[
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
const OUTSIDE_CLASS: &[(&str, &str)] = &[
    (".", r"[^\n\r\x{2028}\x{2029}]"),
    ("[^]", "(?s:.)"),
    ("[]", "[a&&b]"),
    (r"\b", r"(?-u:\b)"),
    (r"\B", r"(?-u:\B)"),
];
const IN_CLASS: &[(&str, &str)] = &[("[", r"\["), ("&", r"\&"), ("~", r"\~"), (r"\b", r"\x08")];
