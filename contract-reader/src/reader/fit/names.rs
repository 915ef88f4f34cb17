//! Keys and variants in another case or separator style.

use std::collections::HashMap;

use crate::reader::syntax::is_space;
use crate::shape::node::{NodeId, Object, Others, Styles};

/// Comparing with this many names costs less than hashing.
pub(super) const FEW: usize = 12;

/// Longer text is matched exactly or not at all.
const MAX_NAME: usize = 256;

fn exact<'n, T>(text: &str, names: &'n HashMap<String, T>) -> Option<(&'n String, &'n T)> {
    if names.len() > FEW { names.get_key_value(text) } else { names.iter().find(|it| it.0 == text) }
}

/// The one of `names` that is `text`, exactly or else in some style.
pub(super) fn find<'n, T>(
    text: &str,
    names: &'n HashMap<String, T>,
    styles: &Styles,
) -> Option<(&'n String, &'n T)> {
    if let Some(exact) = exact(text, names) {
        return Some(exact);
    }
    let text = Some(text.trim_matches(is_space)).filter(|text| text.len() <= MAX_NAME)?;
    let index = styles.get_or_init(|| {
        let mut index = HashMap::new();
        for name in names.keys() {
            let entry = index.entry(essence(name).collect());
            entry.and_modify(|only| *only = None).or_insert(Some(name.clone()));
        }
        index
    });
    names.get_key_value(index.get(&essence(text).collect::<String>())?.as_ref()?)
}

/// A name in lower case, less the separators between its words. Others count: `A-` is not `A`,
/// and `1-2` is not `12`.
pub(in crate::reader) fn essence(name: &str) -> impl Iterator<Item = char> {
    let is_separator = |c| matches!(c, '_' | '-' | ' ' | '\\');
    let (mut rest, mut previous) = (name, None::<char>);
    let characters = std::iter::from_fn(move || {
        let word = rest.trim_start_matches(is_separator);
        if let (Some(previous), Some(next)) = (previous, word.chars().next())
            && previous.is_alphanumeric()
            && next.is_alphanumeric()
            && !(previous.is_numeric() && next.is_numeric())
        {
            rest = word;
        }
        let c = rest.chars().next()?;
        (rest, previous) = (&rest[c.len_utf8()..], Some(c));
        Some(c)
    });
    characters.flat_map(char::to_lowercase)
}

/// The position of the field that `key` names.
pub(in crate::reader) fn field(object: &Object, key: &str) -> Option<usize> {
    exact_field(object, key).or_else(|| loose_field(object, key))
}

pub(in crate::reader) fn exact_field(object: &Object, key: &str) -> Option<usize> {
    exact(key, &object.names).map(|(_, &position)| position)
}

/// A map's keys are data, and so are never respelled.
pub(super) fn loose_field(object: &Object, key: &str) -> Option<usize> {
    if matches!(object.others, Others::Hold(_)) || patterned(object, key).next().is_some() {
        return None;
    }
    find(key, &object.names, &object.styles).map(|(_, &position)| position)
}

/// The node of each pattern that `key` matches.
pub(super) fn patterned(object: &Object, key: &str) -> impl Iterator<Item = NodeId> {
    object.patterned.iter().filter(|(pattern, _)| pattern.matches(key)).map(|&(_, id)| id)
}
