//! The part of a doc comment that is meant for the model. It is cut here, and not in the macro,
//! which cannot see the text of an `include_str!`.

use std::borrow::Cow;

/// The sections that rustdoc's conventions keep for programmers.
const FOR_PROGRAMMERS: [&str; 5] = ["Errors", "Panics", "Examples", "Example", "Safety"];

/// `doc`, less its sections for programmers. Each ends at the next heading of its level or above:
/// `# Examples` takes a later `## Long texts` with it, and leaves a later `# Rules`.
pub(super) fn instruction(doc: &str) -> Cow<'_, str> {
    if !doc.contains('#') {
        return doc.trim().into();
    }
    let mut kept = String::new();
    let mut fence = None;
    // The level of the heading whose section is being left out.
    let mut skipping: Option<usize> = None;
    for line in doc.split_inclusive('\n') {
        let text = line.trim();
        if let Some(opening) = fence {
            if text.starts_with(opening) {
                fence = None;
            }
        } else if let Some((level, title)) = heading(line) {
            if skipping.is_none_or(|skipped| level <= skipped) {
                skipping = FOR_PROGRAMMERS.contains(&title).then_some(level);
            }
        } else {
            fence = opening_fence(text);
        }
        if skipping.is_none() {
            kept.push_str(line);
        }
    }
    kept.trim().to_owned().into()
}

/// `## Rules` is `(2, "Rules")`. `#[derive(Debug)]` is no heading, and nor is a line of indented code.
fn heading(line: &str) -> Option<(usize, &str)> {
    if line.starts_with("    ") {
        return None;
    }
    let line = line.trim();
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    let is_heading = level > 0 && (title.starts_with(' ') || FOR_PROGRAMMERS.contains(&title));
    is_heading.then(|| (level, title.trim()))
}

/// The run of three or more backticks or tildes that opens a code block.
fn opening_fence(line: &str) -> Option<&str> {
    ['`', '~'].into_iter().find_map(|mark| {
        let info = line.trim_start_matches(mark);
        line.strip_suffix(info).filter(|fence| fence.len() >= 3 && !info.contains(mark))
    })
}
