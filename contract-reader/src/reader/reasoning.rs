//! The markers that models put around their reasoning.

use super::sent::Sent;

/// Harmony's header for the answer. The `…` stands for a format, such as ` <|constrain|>json`.
const FINAL: &str = "<|channel|>final…<|message|>";
const MAX_FORMAT: usize = 40;

/// Every marker, and the models that write it. One that starts with `<` matches in any case.
static MARKERS: [(&str, Role); 38] = [
    // DeepSeek, Qwen, GLM, MiniMax, Kimi K2 and most others.
    ("<think>", Role::Opens("</think>")),
    ("</think>", Role::Closes),
    // Mistral's Magistral.
    ("[THINK]", Role::Opens("[/THINK]")),
    ("[/THINK]", Role::Closes),
    // gpt-oss, in the harmony format. A server that hides special tokens leaves `assistantfinal`.
    ("<|start|>assistant", Role::Opens(FINAL)),
    ("<|channel|>analysis", Role::Opens(FINAL)),
    ("<|channel|>commentary", Role::Opens(FINAL)),
    (FINAL, Role::Closes),
    ("assistantfinal", Role::Closes),
    ("<|return|>", Role::Frames),
    ("<|end|>", Role::Frames),
    // Gemma 4.
    ("<|channel>thought", Role::Opens("<channel|>")),
    ("<channel|>", Role::Closes),
    ("<turn|>", Role::Frames),
    // Kimi-VL and Kimi-Dev.
    ("◁think▷", Role::Opens("◁/think▷")),
    ("◁/think▷", Role::Closes),
    // Seed-OSS.
    ("<seed:think>", Role::Opens("</seed:think>")),
    ("</seed:think>", Role::Closes),
    // Cohere's Command.
    ("<|START_THINKING|>", Role::Opens("<|END_THINKING|>")),
    ("<|END_THINKING|>", Role::Closes),
    ("<|START_RESPONSE|>", Role::Frames),
    ("<|END_RESPONSE|>", Role::Frames),
    // OpenThinker.
    ("<|begin_of_thought|>", Role::Opens("<|end_of_thought|>")),
    ("<|end_of_thought|>", Role::Closes),
    ("<|begin_of_solution|>", Role::Frames),
    ("<|end_of_solution|>", Role::Frames),
    // EXAONE Deep.
    ("<thought>", Role::Opens("</thought>")),
    ("</thought>", Role::Closes),
    // Any model, from habit or when asked.
    ("<thinking>", Role::Opens("</thinking>")),
    ("</thinking>", Role::ClosesOwn),
    ("<reasoning>", Role::Opens("</reasoning>")),
    ("</reasoning>", Role::ClosesOwn),
    ("<reflection>", Role::Opens("</reflection>")),
    ("</reflection>", Role::ClosesOwn),
    ("<scratchpad>", Role::Opens("</scratchpad>")),
    ("</scratchpad>", Role::ClosesOwn),
    // The ends of a turn in ChatML and Llama 3.
    ("<|im_end|>", Role::Frames),
    ("<|eot_id|>", Role::Frames),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It starts reasoning, which this marker ends.
    Opens(&'static str),
    /// It ends reasoning, which the chat template may have started before the reply.
    Closes,
    /// It ends reasoning that no template starts.
    ClosesOwn,
    /// It stands at the start or the end of the answer.
    Frames,
}

/// A marker in a text.
#[derive(Clone, Copy)]
pub(super) struct Marker {
    pub(super) name: &'static str,
    pub(super) role: Role,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// The text ends in what may yet become a marker.
pub(super) struct Unfinished;

/// Whether a marker can start with this byte. `◁` starts with 0xe2.
pub(super) const fn may_start(byte: u8) -> bool {
    matches!(byte, b'<' | b'[' | b'a' | 0xe2)
}

/// The marker that starts at `start`. `is_all` says that no more text will come.
pub(super) fn marker_at(
    text: &str,
    start: usize,
    is_all: bool,
) -> Result<Option<Marker>, Unfinished> {
    let rest = &text.as_bytes()[start..];
    for &(name, role) in &MARKERS {
        if rest.first() != name.as_bytes().first() {
            continue;
        }
        match length(rest, name) {
            Ok(Some(length)) => {
                let marker = Marker { name, role, start, end: start + length };
                // Only the next character tells whether it is in quotes.
                let is_open = marker.end == text.len()
                    && QUOTES.iter().any(|&(quote, _)| text[..start].ends_with(quote));
                return if is_open && !is_all { Err(Unfinished) } else { Ok(Some(marker)) };
            }
            Err(Unfinished) if !is_all => return Err(Unfinished),
            _ => {}
        }
    }
    Ok(None)
}

/// The length of the marker `name`, if `text` starts with it.
fn length(text: &[u8], name: &str) -> Result<Option<usize>, Unfinished> {
    if let (FINAL, Some((head, tail))) = (name, FINAL.split_once('…')) {
        let Some(start) = length(text, head)? else { return Ok(None) };
        for at in start..start + MAX_FORMAT {
            if let Some(length) = length(&text[at..], tail)? {
                return Ok(Some(at + length));
            }
        }
        return Ok(None);
    }
    let is_same = |(a, b): (u8, &u8)| a == *b || name.starts_with('<') && a.eq_ignore_ascii_case(b);
    if !name.bytes().zip(text).all(is_same) {
        return Ok(None);
    }
    if text.len() < name.len() { Err(Unfinished) } else { Ok(Some(name.len())) }
}

/// The markers in a whole text.
pub(super) fn markers_in(text: &str) -> impl DoubleEndedIterator<Item = Marker> {
    let starts = text.bytes().enumerate().filter(|&(_, byte)| may_start(byte));
    starts.filter_map(|(start, _)| marker_at(text, start, true).unwrap_or(None))
}

/// The name of each marker in `text`, once.
pub(super) fn names_in(text: &str) -> Vec<&'static str> {
    let mut names = Vec::new();
    for Marker { name, .. } in markers_in(text) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// `text` less the frames around it: `42<|return|>` is `42`.
pub(super) fn unframed(mut text: &str) -> &str {
    for (name, _) in MARKERS.iter().filter(|(_, role)| *role == Role::Frames) {
        text = text.trim();
        text = text.strip_prefix(name).unwrap_or(text);
        text = text.strip_suffix(name).unwrap_or(text);
    }
    text
}

/// Where reasoning ends, or how far it is known to go on.
pub(super) enum Extent {
    EndsAt(usize),
    Reaches(usize),
}

/// Follows reasoning from `from` to its `closer`.
pub(super) fn extent(text: &str, from: usize, closer: &str, is_all: bool, sent: &Sent) -> Extent {
    let first = closer.bytes().next().unwrap_or_default();
    for start in memchr::memchr_iter(first, &text.as_bytes()[from..]).map(|offset| from + offset) {
        match marker_at(text, start, is_all) {
            Ok(Some(marker)) if marker.name == closer => {
                // In `The log ends in </think>, so…`, the reasoning is about the input.
                let is_cited = marker.is_mid_sentence(text) && sent.has_marker(closer);
                if !marker.is_quoted(text) && !is_cited {
                    return Extent::EndsAt(marker.end);
                }
            }
            Ok(_) => {}
            Err(Unfinished) => return Extent::Reaches(start),
        }
    }
    Extent::Reaches(text.len())
}

const QUOTES: [(char, char); 7] =
    [('`', '`'), ('"', '"'), ('\'', '\''), ('“', '”'), ('「', '」'), ('(', ')'), ('*', '*')];

impl Marker {
    /// Whether it is in quotes or backticks, as in `split("</think>")`.
    pub(super) fn is_quoted(self, text: &str) -> bool {
        let (before, after) = (&text[..self.start], &text[self.end..]);
        QUOTES
            .iter()
            .any(|&(left, right)| before.ends_with(left) && after.starts_with([right, '\\']))
    }

    /// Whether it goes on from a word, as in `I will <think> about it`.
    pub(super) fn is_mid_sentence(self, text: &str) -> bool {
        let Some(before) = text[..self.start].strip_suffix(' ') else { return false };
        before.ends_with(|c: char| c.is_alphanumeric() || ",:=#-/".contains(c))
    }

    /// Whether it begins or ends its line.
    pub(super) fn stands_apart(self, text: &str) -> bool {
        let (before, after) = (&text[..self.start], &text[self.end..]);
        before.is_empty()
            || before.ends_with('\n')
            || after.is_empty()
            || after.starts_with(['\n', '\r'])
    }
}
