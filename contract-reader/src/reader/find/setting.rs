//! How a candidate is set in the text around it. Only punctuation and line breaks count.

use crate::reader::syntax::{hints_at_more, is_space, punctuation, starts_with_ellipsis};

/// How many characters away a line's start or end is looked for. This keeps a flood of quotes linear.
const NEAR: usize = 64;

/// The text on either side of a candidate.
#[derive(Clone, Copy)]
pub(in crate::reader) struct Setting<'t> {
    pub(in crate::reader) before: &'t str,
    pub(in crate::reader) after: &'t str,
}

/// What a candidate comes after.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::reader) enum Lead {
    /// The start of a line, a bullet, a fence or a tag.
    Line,
    /// `Result: [1, 2]`
    Label,
    /// `Done. [1, 2]`
    Sentence,
    /// `x = [1, 2]`
    Operator,
    /// `it lies in [1, 2]`
    Words,
    /// `row["name"]`
    Name,
}

fn is_padding(c: char) -> bool {
    c != '\n' && is_space(c) || matches!(c, '`' | '*' | '"' | '\'')
}

impl Lead {
    pub(in crate::reader) fn of(before: &str) -> Self {
        let before = before.char_indices().nth_back(NEAR).map_or(before, |(at, _)| &before[at..]);
        // A fence may name its language: ```json
        let unnamed =
            before.trim_end_matches(' ').trim_end_matches(|c: char| c.is_ascii_alphanumeric());
        if unnamed.ends_with("```") {
            return Self::Line;
        }
        let text = before.trim_end_matches(is_padding);
        let unbulleted = text.strip_suffix(['-', '•']).map_or(text, |it| it.trim_end_matches(' '));
        match unbulleted.chars().next_back() {
            Some('>') if text.ends_with("->") || text.ends_with("=>") => Self::Operator,
            None | Some('\n' | '>' | '▷') => Self::Line,
            Some(':' | '：') => Self::Label,
            _ if before.ends_with(|c: char| c.is_ascii_alphanumeric() || "_.)]".contains(c)) => {
                Self::Name
            }
            Some('=' | '→') => Self::Operator,
            Some('.' | '!' | '?' | '。' | '！' | ']' | '}') => Self::Sentence,
            _ => Self::Words,
        }
    }

    /// Whether what follows is set off from the prose.
    pub(in crate::reader) fn sets_off(self) -> bool {
        matches!(self, Self::Line | Self::Label)
    }
}

impl Setting<'_> {
    pub(super) fn lead(self) -> Lead {
        Lead::of(self.before)
    }

    /// Whether no word is left of the line.
    pub(in crate::reader) fn ends_line(self) -> bool {
        let is_mark = |c| is_padding(c) || ".,;。}]".contains(c);
        let marks = self.after.chars().take(NEAR).take_while(|&c| is_mark(c));
        let rest = &self.after[marks.map(char::len_utf8).sum()..];
        let is_comment = rest.starts_with("//") || rest.starts_with("# ");
        rest.is_empty()
            || rest.starts_with(['\n', '<'])
            || is_comment
            || self.after.starts_with("```")
    }

    /// Whether its line or its sentence ends with it.
    pub(super) fn ends_sentence(self) -> bool {
        self.ends_line() || self.after.trim_start_matches(is_padding).starts_with(['.', '!', '。'])
    }

    /// Whether the candidate is a piece of a larger value, which lacks its start or which a stray
    /// bracket ended early.
    pub(super) fn is_fragment(self) -> bool {
        let before = self.before.trim_end_matches(is_space);
        let after = self.after.trim_start_matches(is_space);
        let follows_key = before.strip_suffix(':').is_some_and(|key| key.ends_with(['"', '\'']));
        // `"mother": {…}}` and `[<first>, {…}]`
        let is_member =
            (follows_key || before.ends_with(',')) && after.starts_with([',', '}', ']']);
        // Closers that lead nowhere are a stutter: `{"a": 1}}`.
        let beyond = after.trim_start_matches(|c| is_space(c) || c == '}' || c == ']');
        // `"a", ["b"]`
        let line = before.strip_suffix("\",").and_then(|rest| rest.lines().next_back());
        let follows_member = line.is_some_and(|line| line.trim_start().starts_with('"'));
        before.ends_with('[')
            || follows_member
            || is_member
            || goes_on(beyond)
            || has_stray_closer(beyond)
    }

    /// Whether the text may stand for further members: dots, a comment whatever it says, or
    /// `(20 weitere)`.
    pub(super) fn trails_off(self) -> bool {
        let rest = self.after.trim_start_matches(|c| is_space(c) || c == ',' || c == ';');
        let line = rest.lines().next().unwrap_or_default().trim_end();
        // On a line of its own, `#` starts a heading.
        let is_comment = line.starts_with("//")
            || line.starts_with("/*")
            || self.after.trim_start_matches(' ').starts_with('#');
        let is_aside = line.starts_with(['(', '（']) && line.ends_with([')', '）']);
        is_comment || is_aside && hints_at_more(line) || starts_with_ellipsis(rest)
    }

    /// Whether a comma shows that the candidate is one item of several.
    pub(super) fn has_comma(self) -> bool {
        self.before.trim_end().ends_with(',') || self.after.trim_start().starts_with(',')
    }
}

/// Whether `text` starts with a comma and a further member: `, "b"`, `, 3` or `, email: …`. A
/// quoted key needs no comma.
fn goes_on(text: &str) -> bool {
    let past_key = text.strip_prefix('"').and_then(|key| key.split_once('"'));
    if past_key.is_some_and(|(_, rest)| rest.starts_with(':')) {
        return true;
    }
    let Some(member) = text.strip_prefix([',', '，']).map(str::trim_start) else { return false };
    let past_name = member.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    member.starts_with(|c: char| c.is_ascii_digit() || "\"'“{[".contains(c))
        || past_name.starts_with(':')
}

/// Whether a bracket in `text` closes nothing there, as in `"c"]`. Those of `(0, 1]` and `:-]` do
/// not count.
fn has_stray_closer(text: &str) -> bool {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        match punctuation(c) {
            Some(b'{' | b'[' | b'(') => depth += 1,
            Some(b'}' | b']' | b')') if depth > 0 => depth -= 1,
            Some(b'}' | b']') if !text[..at].trim_end_matches('-').ends_with([':', ';']) => {
                return true;
            }
            _ => {}
        }
    }
    false
}
