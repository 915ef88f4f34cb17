//! The tags that models put around their reasoning.

const TAGS: [(&str, &str); 10] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<seed:think>", "</seed:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    ("[think]", "[/think]"),
];

pub(in crate::reader) enum Tag {
    Open {
        length: usize,
        closer: &'static str,
    },
    Close {
        length: usize,
    },
    /// The text ends in what may become a tag.
    Unfinished,
}

/// The tag that `text` starts with, in any case.
pub(in crate::reader) fn tag(text: &[u8]) -> Option<Tag> {
    // This spares every list the search.
    if text.get(1).is_some_and(|&byte| !byte.is_ascii_alphabetic() && !b"/|".contains(&byte)) {
        return None;
    }
    let shares_start = |tag: &str| tag.bytes().zip(text).all(|(a, b)| a.eq_ignore_ascii_case(b));
    TAGS.iter().find_map(|&(opener, closer)| {
        let (tag, length) = if shares_start(opener) {
            (Tag::Open { length: opener.len(), closer }, opener.len())
        } else if shares_start(closer) {
            (Tag::Close { length: closer.len() }, closer.len())
        } else {
            return None;
        };
        Some(if length <= text.len() { tag } else { Tag::Unfinished })
    })
}

/// The offset after the first `closer` from `from` on, or else where to go on from with more text.
pub(in crate::reader) fn end(text: &[u8], from: usize, closer: &str) -> Result<usize, usize> {
    let closer = closer.as_bytes();
    memchr::memchr_iter(closer[0], &text[from..])
        .map(|offset| from + offset..from + offset + closer.len())
        .find(|span| text.get(span.clone()).is_some_and(|tag| tag.eq_ignore_ascii_case(closer)))
        .map(|span| span.end)
        .ok_or_else(|| text.len().saturating_sub(closer.len()).max(from))
}

/// Whether the tag at `at` begins or ends its line, as one that is only being talked about does not.
pub(in crate::reader) fn stands_apart(text: &[u8], at: usize, length: usize) -> bool {
    matches!(text[..at].last(), None | Some(b'\n'))
        || matches!(text.get(at + length), None | Some(b'\n' | b'\r'))
}

/// The offset after the last closing tag in `text` that stands apart.
pub(super) fn last_end(text: &[u8]) -> Option<usize> {
    memchr::memrchr2_iter(b'<', b'[', text).find_map(|at| match tag(&text[at..])? {
        Tag::Close { length } if stands_apart(text, at, length) => Some(at + length),
        _ => None,
    })
}
