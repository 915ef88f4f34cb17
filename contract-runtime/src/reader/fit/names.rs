//! Keys and variants in another case or separator style.

use crate::reader::syntax::is_space;
use crate::shape::node::{Object, Others};

/// Comparing with this many names costs less than hashing.
pub(super) const FEW: usize = 12;

/// Longer text is matched exactly or not at all.
const MAX_NAME: usize = 256;

/// The only one of `names` that is `text` in some style.
pub(in crate::reader) fn only_match<'n, T>(
    text: &str,
    names: impl Iterator<Item = (&'n str, T)>,
) -> Option<(&'n str, T)> {
    let text = Some(text.trim_matches(is_space)).filter(|text| text.len() <= MAX_NAME)?;
    let mut matches = names.filter(|(name, _)| essence(name).eq(essence(text)));
    matches.next().filter(|_| matches.next().is_none())
}

/// A name in lower case, less the separators between its words. Others count: `A-` is not `A`,
/// and `1-2` is not `12`.
fn essence(name: &str) -> impl Iterator<Item = char> {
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

pub(super) fn exact_field(object: &Object, key: &str) -> Option<usize> {
    if object.fields.len() <= FEW {
        object.fields.iter().position(|field| field.name == key)
    } else {
        object.names.get(key).copied()
    }
}

/// A map's keys are data, and so are the JSON Pointers of a patch.
pub(super) fn loose_field(object: &Object, key: &str) -> Option<usize> {
    let is_data = matches!(object.others, Others::Hold(_))
        || object.patterned.iter().any(|(pattern, _)| pattern.regex.is_match(key))
        || key.trim_start().starts_with('/');
    let names = object.fields.iter().map(|field| field.name.as_str()).zip(0..);
    only_match(key, names).filter(|_| !is_data).map(|(_, position)| position)
}
