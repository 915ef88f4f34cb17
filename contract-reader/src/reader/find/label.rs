//! The labels that are known to introduce an answer.

use super::setting::Setting;
use crate::reader::fit::{Guide, names};
use crate::reader::syntax::is_space;
use crate::reader::words;
use crate::shape::node::{Kind, NodeId};

/// No label is longer, in bytes.
const MAX_LABEL: usize = 100;

/// Whether `c` is only a space or Markdown.
pub(super) fn is_dressing(c: char) -> bool {
    is_space(c) || matches!(c, '*' | '#' | '`')
}

/// `text` less the dressing at its end, and the fence that it may end by opening.
pub(super) fn undressed(text: &str) -> &str {
    let text = text.trim_end_matches(is_space);
    let unnamed = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    let opens_fence = unnamed.ends_with("```") || unnamed.ends_with("~~~");
    if opens_fence { unnamed } else { text }.trim_end_matches(|c| is_dressing(c) || c == '~')
}

/// The last sentence or line of `text`, unless it is too long for a label.
pub(super) fn last_sentence(text: &str) -> Option<&str> {
    let mut characters =
        text.char_indices().rev().take_while(|(at, _)| text.len() - at <= MAX_LABEL);
    let is_end = |&(at, c): &(usize, char)| match c {
        // `If the tax were zero,` goes on in the next line.
        '\n' => !text[..at].trim_end_matches([' ', '\r']).ends_with([',', '，', '、']),
        // The dot of `error.count` ends no sentence.
        '.' | '!' | '?' => text[at + 1..].starts_with(' '),
        _ => c == '。',
    };
    match characters.find(is_end) {
        Some((at, c)) => Some(&text[at + c.len_utf8()..]),
        None if text.len() <= MAX_LABEL => Some(text),
        None => None,
    }
}

/// Whether `before` ends in a label whose every word is known: `Answer:`, `So the result is`,
/// `<answer>`, or `## Answer` on a line of its own. `Wrong answer:` and `Fehler:` are none.
pub(super) fn introduces(guide: Guide<'_>, before: &str) -> bool {
    let text = undressed(before);
    let Some(label) = last_sentence(text) else { return false };
    if let Some(tag) = label.strip_suffix('>').and_then(|tag| tag.rsplit_once('<')) {
        return names_answer(guide, tag.1);
    }
    // In `答案是`, no space comes before the copula.
    let stem = label
        .strip_suffix(|c: char| words::COPULAS.has(c.encode_utf8(&mut [0; 4])) && c.len_utf8() > 2);
    let all = stem.unwrap_or(label).split(|c| is_dressing(c) || ":：,".contains(c));
    let all: Vec<_> = all.filter(|word| !word.is_empty()).collect();
    let is_ended = stem.is_some()
        || label.ends_with([':', '：'])
        || before[text.len()..].contains('\n')
        || all.last().is_some_and(|word| words::COPULAS.has(word));
    let is_filler = |word| words::FILLERS.has(word) || words::COPULAS.has(word);
    is_ended
        && all.iter().any(|word| names_answer(guide, word))
        && all.iter().all(|word| names_answer(guide, word) || is_filler(word))
}

/// Whether the element that holds a candidate, if one does, is known to hold answers. Like a key,
/// its name may say anything: `<error>{…}</error>`.
pub(super) fn is_known_element(guide: Guide<'_>, setting: Setting<'_>) -> bool {
    let after = setting.after.trim_start_matches(is_dressing);
    let Some(closer) = after.strip_prefix("</") else { return true };
    let name = closer.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let opener = undressed(setting.before).strip_suffix('>').and_then(|it| it.strip_suffix(name));
    let is_known = |word| {
        names_answer(guide, word)
            || [words::COLLECTIONS, words::ELEMENTS].iter().any(|it| it.has(word))
    };
    !opener.is_some_and(|it| it.ends_with('<')) || is_known(name) || name.split('_').all(is_known)
}

/// Whether `word` is a known name for the answer, or the name of its type.
pub(super) fn names_answer(guide: Guide<'_>, word: &str) -> bool {
    let stem = word.strip_prefix("final_").unwrap_or(word);
    words::ANSWERS.has(stem) || names_type(guide, guide.shape.root(), word, false)
}

/// `Person` is named by `person`, and a list of them by `persons` and `Personen` too.
fn names_type(guide: Guide<'_>, node: NodeId, word: &str, is_item: bool) -> bool {
    const MAX_ENDING: usize = 2;
    let is_own_name = guide.shape.node(node).name.as_deref().is_some_and(|name| {
        let [name, given] = [name, word].map(|it| names::essence(it).collect::<String>());
        let ending = given.strip_prefix(&name);
        ending.is_some_and(|ending| ending.is_empty() || is_item && ending.len() <= MAX_ENDING)
    });
    is_own_name
        || match guide.kind(node) {
            Kind::List(list) if !is_item => names_type(guide, list.rest, word, true),
            // An `Option`. The name of a variant would say more than that the answer follows.
            Kind::Union(union) => match union.branches[..] {
                [inner, last] if matches!(guide.kind(last), Kind::Null) => {
                    names_type(guide, inner, word, is_item)
                }
                _ => false,
            },
            _ => false,
        }
}
