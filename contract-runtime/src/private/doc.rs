//! The part of a doc comment that is meant for the model. It is cut here, and not in the macro,
//! which cannot see the text of an `include_str!`.

/// `doc`, up to its first conventional rustdoc heading outside a code block.
pub(super) fn summary(doc: &str) -> &str {
    let mut end = 0;
    let mut fence = None;
    for line in doc.split_inclusive('\n') {
        let text = line.trim();
        match fence {
            Some(open) if text.starts_with(open) => fence = None,
            Some(_) => {}
            None if is_conventional_heading(text) => break,
            None => fence = opening_fence(text),
        }
        end += line.len();
    }
    doc[..end].trim()
}

fn is_conventional_heading(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|heading| {
        let title = heading.trim_start_matches('#').trim();
        matches!(title, "Errors" | "Panics" | "Examples" | "Example" | "Safety")
    })
}

fn opening_fence(line: &str) -> Option<&str> {
    ['`', '~'].into_iter().find_map(|mark| {
        let info = line.trim_start_matches(mark);
        line.strip_suffix(info).filter(|fence| fence.len() >= 3 && !info.contains(mark))
    })
}
