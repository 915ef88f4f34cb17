//! What the text around a candidate says about it.

use crate::reader::syntax::{is_space, punctuation};

fn is_padding(c: char) -> bool {
    c != '\n' && is_space(c) || matches!(c, '`' | '*')
}

/// Whether what follows `before` starts a line, or comes after a label, a tag or a fence.
pub(in crate::reader) fn leads_line(before: &str) -> bool {
    let before = before.trim_end_matches(is_padding);
    let mut unlabelled = before.bytes().rev().take(12).skip_while(u8::is_ascii_alphanumeric);
    before.is_empty()
        || before.ends_with(['\n', ':', '：', '>'])
        || unlabelled.by_ref().take(3).eq(*b"```")
}

/// Whether nothing but a full stop, a tag or a fence is left of the line that `after` starts in.
pub(super) fn ends_line(after: &str) -> bool {
    let rest = after.trim_start_matches(|c| is_padding(c) || c == '.');
    rest.is_empty() || rest.starts_with(['\n', '<']) || after.starts_with("```")
}

/// Whether the candidate between these stretches of prose is a piece of a larger value: one that
/// lacks its start, or that a stray bracket or quote ended early.
pub(super) fn is_fragment(before: &str, after: &str, follows_wreck: bool) -> bool {
    let marks = |any, byte| any | matches!(byte, b'}' | b']' | b',' | 0xef);
    let (before, after) = (before.trim_end_matches(is_space), after.trim_start_matches(is_space));
    if before.ends_with('[') {
        return true;
    }
    if !follows_wreck && !after.bytes().fold(false, marks) {
        return false;
    }
    let follows_key = before.strip_suffix(':').is_some_and(|key| key.ends_with(['"', '\'']));
    if follows_wreck && (follows_key || before.ends_with(',') || after.starts_with(',')) {
        return true;
    }
    let continues = |rest: &str| {
        let past_name =
            rest.trim_start().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        rest.trim_start().starts_with(['"', '\'']) || past_name.starts_with(':')
    };
    if after.strip_prefix(',').is_some_and(|rest| follows_key || continues(rest)) {
        return true;
    }
    let Some(stray) = unmatched(after.char_indices(), b"{[", b"}]") else { return false };
    let between = &after[..stray];
    follows_wreck
        || follows_key
        || before.ends_with(',')
        || unmatched(before.char_indices().rev(), b"}]", b"{[").is_some()
        || between.starts_with([',', '\''])
        || between.contains(['"', '”'])
        || after[stray..].trim_start_matches(['}', ']']).starts_with(',')
}

/// Whether the value between these stretches of prose may be one of a list that lacks its brackets.
pub(super) fn suggests_items(before: &str, after: &str) -> bool {
    before.trim_end().ends_with([',', '"']) || after.trim_start().starts_with([',', '"'])
}

/// The offset of the first of `closers` that matches none of `openers`.
fn unmatched(
    mut text: impl Iterator<Item = (usize, char)>,
    openers: &[u8],
    closers: &[u8],
) -> Option<usize> {
    let mut depth = 0_isize;
    let found = text.find(|&(_, c)| {
        let symbol = punctuation(c).unwrap_or(0);
        depth += isize::from(openers.contains(&symbol)) - isize::from(closers.contains(&symbol));
        depth < 0
    });
    found.map(|(at, _)| at)
}
