//! `#[serde(alias)]`, which no schema lists. The type is asked what a name stands for, so that the
//! value can be held to the rules of that field or variant.
//!
//! The examples are about these types:
//!
//! ```text
//! struct Order { #[serde(alias = "count")] qty: Option<u8>, size: Size }
//! enum Size { Small, #[serde(alias = "XL")] Large }
//! ```

use std::collections::HashSet;

use super::Decoder;
use super::overheard::Overheard;
use crate::Violation;
use crate::reader::fit::{Alias, Draft, Guide, Question};
use crate::reader::tape::{Form, Shown, Tape};
use crate::shape::node::NodeId;

const LISTED_NAMES: &str = "must use the names that its type lists";

/// An entry whose key the schema of its struct lacks.
#[derive(Clone, Copy)]
struct UnknownEntry {
    /// The index of its value.
    at: usize,
    object: NodeId,
}

/// What an enum made of a name.
struct ResolvedName {
    /// The same for `"XL"` and `"Large"`, and another for `"Small"`.
    variant: u64,
    /// All that the enum takes, with each variant's names side by side: `Small`, `Large`, `XL`.
    names: &'static [&'static str],
}

impl Decoder<'_> {
    /// The first name in `draft` that the shape lacks and the type takes all the same.
    pub(super) fn find_alias(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) -> Option<Alias> {
        let alias = self.field_alias(draft, guide).or_else(|| self.variant_alias(draft, guide));
        if alias.is_some() && !self.may_retry() {
            draft.reject(0, Violation::new(LISTED_NAMES));
            return None;
        }
        alias
    }

    /// Shown `"count"` twice, `Order` complains of a duplicate field `qty`. Shown `"colour"` twice,
    /// it says nothing.
    fn field_alias(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) -> Option<Alias> {
        let entries = untried_entries(draft, guide);
        // Most unknown keys are no aliases, and one probe shows that for all of them.
        self.duplicate_field(draft, &entries)?;
        // Of `colour`, `count` and `note`, the shortest run that draws the complaint ends in `count`.
        let lengths = (1..=entries.len()).collect::<Vec<_>>();
        let index =
            lengths.partition_point(|&n| self.duplicate_field(draft, &entries[..n]).is_none());
        let name = self.duplicate_field(draft, entries.get(..=index)?)?;

        // `{"count": 300}` was fitted to one variant of an untagged enum, and `qty` is another's.
        // Serde would take that other one, and none of its rules has been checked.
        let UnknownEntry { at, object } = entries[index];
        let is_own = guide.kind(object).as_object().is_some_and(|it| it.field(name).is_some());
        if !is_own
            && name != draft.key(at)
            && guide.shape.has_untagged()
            && guide.shape.has_field(name)
        {
            draft.reject(at, Violation::new(LISTED_NAMES));
            return None;
        }
        Some(Alias { node: object, text: draft.key(at).to_owned(), name })
    }

    /// The field that the type has twice if `doubled` are shown twice, and no other unknown entry.
    fn duplicate_field(
        &mut self,
        draft: &mut Draft<'_>,
        doubled: &[UnknownEntry],
    ) -> Option<&'static str> {
        if doubled.is_empty() {
            return None;
        }
        let hidden = unknown_entries(draft).map(|entry| (entry.at, Shown::Never));
        let changes: Vec<_> =
            hidden.chain(doubled.iter().map(|it| (it.at, Shown::Probe))).collect();
        // An untagged enum discards the complaint, so the error that comes out is of no use.
        let (_, overheard) = Overheard::during(|| self.probe(draft, &changes));
        // `"qty": null` may be unknown to one variant, and a field of another under that very name.
        let shape = self.shape;
        let is_plain_field = |name| {
            shape.has_untagged()
                && shape.has_field(name)
                && doubled.iter().any(|it| draft.key(it.at) == name)
        };
        overheard.duplicate_fields().find(|name| !is_plain_field(name))
    }

    /// `Size` takes `"XL"`, and makes the same variant of `"Large"`, which the schema lists.
    fn variant_alias(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) -> Option<Alias> {
        let (at, node) = draft.questions().find_map(|(at, question)| match question {
            Question::UnknownName(node) => Some((at, node)),
            _ => None,
        })?;
        let text = draft.tape.value(at).text().to_owned();
        let ResolvedName { variant, names } = self.identify(draft, at, &text)?;
        // Its own name is the nearest listed one on either side.
        let (before, after) = names.split_at(names.iter().position(|&name| name == text)?);
        let is_listed =
            |name: &&str| guide.fit(Tape::scalar(Form::String, name).value(0), node).is_exact();
        let neighbours =
            [before.iter().copied().rfind(is_listed), after.iter().copied().find(is_listed)];
        let name = neighbours.into_iter().flatten().find(|name| {
            self.identify(draft, at, name).is_some_and(|other| other.variant == variant)
        })?;
        Some(Alias { node, text, name })
    }

    /// What the enum at this place makes of `name`. `None` if it does not take it.
    fn identify(&mut self, draft: &mut Draft<'_>, at: usize, name: &str) -> Option<ResolvedName> {
        let error = self.probe_with_strings(draft, &[(at, name.to_owned())], Shown::Probe)?;
        Some(ResolvedName { variant: error.0.identity?, names: error.0.variants })
    }
}

fn unknown_entries(draft: &Draft<'_>) -> impl Iterator<Item = UnknownEntry> {
    draft.questions().filter_map(|(at, question)| match question {
        Question::UnknownKey(object) => Some(UnknownEntry { at, object }),
        _ => None,
    })
}

/// One entry for each key and struct: in a list of orders, only the first `"count"`.
fn untried_entries(draft: &Draft<'_>, guide: Guide<'_>) -> Vec<UnknownEntry> {
    let mut seen = HashSet::new();
    let is_untried = |entry: &UnknownEntry| {
        let key = draft.key(entry.at);
        guide.alias(entry.object, key).is_none() && seen.insert((entry.object, key))
    };
    unknown_entries(draft).filter(is_untried).collect()
}
