//! `#[serde(alias)]`, which no schema lists. The type is asked what a name stands for, so that the
//! value can be held to the rules of that field or variant.

use std::collections::HashSet;

use super::Decoder;
use super::error::Clue;
use crate::Violation;
use crate::reader::fit::{Alias, Draft, Guide, Mark};
use crate::reader::tape::{Form, Shown, Tape};
use crate::shape::node::NodeId;

impl Decoder<'_> {
    /// The first name in `draft` that the shape lacks and the type takes all the same.
    pub(in crate::reader) fn find_alias(
        &mut self,
        draft: &mut Draft<'_>,
        guide: Guide<'_>,
    ) -> Result<Option<Alias>, Violation> {
        let alias = self.field_alias(draft, guide).or_else(|| self.variant_alias(draft, guide));
        if alias.is_some() && !self.may_retry() {
            return Err(Violation::new("must use the names that its type lists"));
        }
        Ok(alias)
    }

    /// A struct that is shown a key twice names the field that it has now had twice. Of a key that
    /// it ignores, it says nothing.
    fn field_alias(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) -> Option<Alias> {
        let key = |value: usize| draft.tape.value(value - 1).text();
        let mut unknown = Vec::new();
        let mut seen = HashSet::new();
        let mut untried = Vec::new();
        for (at, mark) in &draft.marks {
            if let Mark::UnknownKey(node) = *mark {
                unknown.push((*at, Shown::Never));
                if guide.alias(node, key(*at)).is_none() && seen.insert((node, key(*at))) {
                    untried.push((*at, node));
                }
            }
        }
        let mut field_among = |draft: &mut Draft<'_>, keys: &[(usize, NodeId)]| {
            keys.first()?;
            let doubled = keys.iter().map(|&(at, _)| (at, Shown::Probe));
            let changes: Vec<_> = unknown.iter().copied().chain(doubled).collect();
            match self.probe(draft, &changes)?.clue()? {
                Clue::RepeatedField(name) => Some(name),
                Clue::Variant { .. } => None,
            }
        };
        let mut name = field_among(draft, &untried)?;
        // The shortest run of keys that still holds an alias ends in it.
        let (mut without, mut with) = (0, untried.len());
        while with - without > 1 {
            let middle = without.midpoint(with);
            match field_among(draft, &untried[..middle]) {
                Some(found) => (with, name) = (middle, found),
                None => without = middle,
            }
        }
        let (at, node) = untried[with - 1];
        Some(Alias { node, text: draft.tape.value(at - 1).text().to_owned(), name })
    }

    /// An enum lists each variant's aliases beside its name, and decodes them to the same variant.
    fn variant_alias(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) -> Option<Alias> {
        let (at, node) = draft.marks.iter().find_map(|(at, mark)| match *mark {
            Mark::UnknownName(node) => Some((*at, node)),
            _ => None,
        })?;
        let text = draft.tape.value(at).text().to_owned();
        let mut identify = |name: &str| {
            draft.tape.push_text(Form::String, name);
            let stand_in = draft.tape.tokens.pop()?;
            let original = std::mem::replace(&mut draft.tape.tokens[at], stand_in);
            let error = self.probe(draft, &[(at, Shown::Probe)]);
            draft.tape.tokens[at] = original;
            match error?.clue()? {
                Clue::Variant { identity, names } => Some((identity, names)),
                Clue::RepeatedField(_) => None,
            }
        };
        let (variant, names) = identify(&text)?;
        let (before, after) = names.split_at(names.iter().position(|&name| name == text)?);
        let is_listed =
            |name: &&&str| guide.fit(Tape::scalar(Form::String, name).value(0), node).is_exact();
        let neighbours = [before.iter().rfind(is_listed), after.iter().find(is_listed)];
        let is_same = |name: &&&str| identify(name).is_some_and(|(other, _)| other == variant);
        let name = neighbours.into_iter().flatten().find(is_same)?;
        Some(Alias { node, text, name })
    }
}
