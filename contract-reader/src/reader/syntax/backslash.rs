//! What the backslashes of a string mean, where JSON's own reading is in question.
//!
//! A writer either escapes, or does not. `\(` and `\sqrt` are no escapes, and so show a writer who
//! does not: `\( \frac{1}{2} \)` keeps every backslash. Without such a sign, `\frac` has two
//! readings. So has `\( x \)\nNext`, whose writer does both.

use super::escape::{self, Escape};
use crate::reader::sent::Sent;
use crate::reader::tape::Doubt;

/// The LaTeX commands that start as `\n` or `\t` does, and that no line or cell starts as.
#[rustfmt::skip]
fn is_command(name: &[u8]) -> bool {
    matches!(name,
        b"nabla" | b"natural" | b"ncong" | b"nearrow" | b"neq" | b"newcommand" | b"newline"
        | b"newpage" | b"nexists" | b"ngeq" | b"ngtr" | b"nleq" | b"nless" | b"nmid" | b"noindent"
        | b"nolimits" | b"nonumber" | b"normalsize" | b"notin" | b"nparallel" | b"nsim"
        | b"nsubseteq" | b"nsupseteq" | b"nwarrow" | b"tau" | b"tbinom" | b"text" | b"textbf"
        | b"textcolor" | b"textit" | b"textrm" | b"textsf" | b"textstyle" | b"texttt" | b"tfrac"
        | b"therefore" | b"theta" | b"thinspace" | b"tilde" | b"times" | b"tiny" | b"triangle"
        | b"triangleleft" | b"triangleq" | b"triangleright" | b"twoheadrightarrow")
}

/// These could as well be a line break or a tab, and then `e`, `u` or `o`.
fn is_short_command(name: &[u8]) -> bool {
    matches!(name, b"ne" | b"neg" | b"ni" | b"not" | b"nu" | b"tan" | b"tanh" | b"to" | b"top")
}

/// No command is longer.
pub(super) const MAX_COMMAND: usize = 20;

/// A doubt, and its offset in the string as it was written.
type Doubted = (Doubt, usize);

/// What stands before a backslash in its string.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// It is between `$` and `$`, or `\(` and `\)`.
    pub(super) is_formula: bool,
    /// It is in a path that started with a drive, as `C:\`.
    pub(super) is_path: bool,
}

/// Whether the `\n`, `\t` or the like at `at` looks like a backslash and a letter.
pub(super) fn looks_literal(raw: &str, at: usize, context: Context) -> bool {
    let (before, after) = (&raw.as_bytes()[..at], &raw.as_bytes()[at + 1..]);
    let (name, rest) = after.split_at(after.iter().take_while(|b| b.is_ascii_lowercase()).count());
    let follows_escape = matches!(before, [.., b'\\', b'n' | b'r' | b't']);
    let follows_operator = matches!(before.last(), Some(b' ' | b'$' | b'=' | b'+' | b'^' | b'_'));
    match name {
        // Nobody means a backspace, a form feed or a lone carriage return inside a word.
        [b'b' | b'f' | b'r', _, ..] => true,
        [] | [_] => false,
        _ if context.is_path || is_command(name) => true,
        // `\n\top = 1` is an indented line.
        _ if follows_escape && !context.is_formula => false,
        // `\textsc{a}` and `2\tan x`, but not `name\tage`.
        [b't', ..] if rest.starts_with(b"{") || context.is_formula => true,
        [b't', ..] => is_short_command(name),
        // `$a\ne b$`, but not `x = 1\ne = 2`.
        _ => {
            (context.is_formula || follows_operator || before.is_empty()) && is_short_command(name)
        }
    }
}

/// Whether an escape that looks plain by itself may not be, in this string.
pub(super) fn needs_context(raw: &str) -> bool {
    memchr::memchr(b'$', raw.as_bytes()).is_some() || is_one_path(raw)
}

/// Whether `raw` is all one path, such as `.\temp`, `logs\today.txt` or `C:\\logs\today`.
fn is_one_path(raw: &str) -> bool {
    if !raw.chars().all(|c| c.is_alphanumeric() || "\\._-%~$:".contains(c)) {
        return false;
    }
    let Some((folder, rest)) = raw.split_once('\\') else { return false };
    let has_extension = |name: &str| {
        name.rsplit_once('.')
            .is_some_and(|(_, ending)| ending.len() <= 4 && ending.starts_with(char::is_alphabetic))
    };
    // `a.txt\nb.txt` is two lines.
    matches!(folder, "." | ".." | "~")
        || folder.len() == 2 && folder.ends_with(':')
        || folder.ends_with('%') && folder.starts_with('%')
        || raw.starts_with("\\\\")
        || folder.is_empty() && rest.contains('\\') && rest.split('\\').all(|name| name.len() > 1)
        || has_extension(raw) && !has_extension(folder)
}

/// Each backslash of `raw` that is not itself escaped.
fn backslashes(raw: &str) -> Vec<(usize, Escape, Context)> {
    let mut found = Vec::new();
    let mut context = Context { is_formula: false, is_path: false };
    let mut next = 0;
    for at in memchr::memchr2_iter(b'\\', b'$', raw.as_bytes()) {
        if at < next {
            continue;
        }
        let (before, after) = (&raw[..at], &raw[at + 1..]);
        if raw[at..].starts_with('$') {
            context.is_formula =
                (!context.is_formula || before.ends_with('$')) && has_closer(after);
            continue;
        }
        let name = &raw[next..at];
        let is_name = name.matches(' ').count() <= 1 && !name.ends_with(['.', ',', ' ']);
        context.is_path = context.is_path && is_name || follows_drive(before, after);
        let escape = escape::at(raw, at, true).unwrap_or(Escape::Literal);
        found.push((at, escape, context));
        match after.as_bytes().first() {
            Some(b'(' | b'[') => context.is_formula = true,
            Some(b')' | b']') => context.is_formula = false,
            _ => {}
        }
        next = at + escape.width();
    }
    found
}

/// Whether the next `$` in `text` can end a formula. That of `$5` or `$HOME` cannot.
fn has_closer(text: &str) -> bool {
    let closer = text.split_once('$');
    closer.is_some_and(|(_, rest)| {
        !rest.starts_with(|c: char| c.is_alphanumeric() || "{(_".contains(c))
    })
}

/// Whether a backslash follows a drive. In `Option A:\nnone` and `if x:\nreturn`, it does not.
pub(super) fn follows_drive(before: &str, after: &str) -> bool {
    let [head @ .., letter, b':'] = before.as_bytes() else { return false };
    let starts_word = head.last().is_none_or(|byte| !byte.is_ascii_alphanumeric());
    let is_likely = head.is_empty() || (b'C'..=b'Z').contains(letter) || !after.starts_with('n');
    letter.is_ascii_alphabetic() && starts_word && is_likely && !after.starts_with('\\')
}

/// The text of the string that was written as `raw`, and whether it kept backslashes. Or else the
/// first place that has two readings.
pub(in crate::reader) fn read(raw: &str, sent: &Sent) -> Result<(String, bool), Doubted> {
    let all = backslashes(raw);
    let is_unescaped = all.iter().any(|(_, escape, _)| *escape == Escape::Literal);
    let is_path = is_one_path(raw);
    let has_rows = is_unescaped && raw.contains("\\begin{");
    let mut text = String::with_capacity(raw.len());
    let mut next = 0;
    for &(at, escape, context) in &all {
        text.push_str(&raw[next..at]);
        next = at + escape.width();
        let (written, after) = (&raw[at..next], &raw[next..]);
        match escape {
            Escape::Surrogate => return Err((Doubt::Surrogate, at)),
            Escape::Unicode(c, _) if is_suspect(c, sent) && !is_spelled_out(&raw[..at], after) => {
                return Err((Doubt::Control, at));
            }
            Escape::Unicode(c, _) => text.push(c),
            Escape::Literal | Escape::Foreign if is_unescaped => text.push_str(written),
            Escape::Literal | Escape::Foreign => return Err((Doubt::Foreign, at)),
            Escape::Short(c) if is_unescaped => {
                // `\bword\b` in a pattern, and `1 \\ 2` in a matrix.
                let is_kept = match c {
                    '\u{8}' | '\u{c}' => true,
                    '\\' => has_rows && after.starts_with(char::is_whitespace),
                    _ => c.is_control() && looks_literal(raw, at, context),
                };
                if !is_kept {
                    return Err((Doubt::Mixed, at));
                }
                text.push_str(written);
            }
            Escape::Short(c) => {
                let context = Context { is_path: context.is_path || is_path, ..context };
                if is_suspect(c, sent) || c.is_control() && looks_literal(raw, at, context) {
                    return Err((Doubt::Backslash, at));
                }
                text.push(c);
            }
        }
    }
    text.push_str(&raw[next..]);
    match raw.char_indices().find(|&(_, c)| is_suspect(c, sent)) {
        Some((at, _)) => Err((Doubt::Control, at)),
        None => Ok((text, is_unescaped)),
    }
}

/// A NUL or a backspace is nearly always a slip, as in `M\u0000fcller`.
pub(in crate::reader) fn is_rare(c: char) -> bool {
    matches!(c, '\0' | '\u{8}')
}

fn is_suspect(c: char, sent: &Sent) -> bool {
    is_rare(c) && !sent.has_control(c)
}

/// Whether the characters on both sides are `\u` escapes too, which no slip would make them.
fn is_spelled_out(before: &str, after: &str) -> bool {
    (before.is_empty() || matches!(before.as_bytes(), [.., b'\\', b'u', _, _, _, _]))
        && (after.is_empty() || after.starts_with("\\u"))
}
