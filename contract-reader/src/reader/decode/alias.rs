//! `#[serde(alias)]`, which no schema lists. The type is asked what a name stands for, so that the
//! value can be held to the rules of that field or variant.

use std::collections::HashSet;

use super::Decoder;
use crate::Violation;
use crate::reader::fit::{Alias, Draft, Guide, Mark};
use crate::reader::tape::{Form, Shown, Tape};

const LISTED_NAMES: &str = "must use the names that its type lists";

impl Decoder<'_> {
    /// The first name in `draft` that the shape lacks and the type takes all the same.
    pub(in crate::reader) fn find_alias(
        &mut self,
        draft: &mut Draft<'_>,
        guide: Guide<'_>,
    ) -> Result<Option<Alias>, Violation> {
        let alias = self.field_alias(draft, guide).or_else(|| self.variant_alias(draft, guide));
        if alias.is_some() && !self.may_retry() {
            return Err(Violation::new(LISTED_NAMES));
        }
        Ok(alias)
    }

    /// A struct that is shown a key twice names the field that it has now had twice. Of a key that
    /// it ignores, it says nothing.
    fn field_alias(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) -> Option<Alias> {
        let key = |value: usize| draft.tape.value(value - 1).text();
        let (mut unknown, mut untried, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (at, mark) in &draft.marks {
            if let Mark::UnknownKey(node) = *mark {
                unknown.push((*at, Shown::Never));
                if guide.alias(node, key(*at)).is_none() && seen.insert((node, key(*at))) {
                    untried.push((*at, node));
                }
            }
        }
        let doubled = |last: usize| {
            untried.iter().filter(move |&&(at, _)| at <= last).map(|&(at, _)| (at, Shown::Probe))
        };
        let mut error_up_to = |last| {
            self.probe(draft, &unknown.iter().copied().chain(doubled(last)).collect::<Vec<_>>())
        };
        if error_up_to(untried.last()?.0)?.0.repeated_field.is_none() {
            self.refuse_unnamed_alias(draft, &doubled(usize::MAX).collect::<Vec<_>>());
            return None;
        }
        // The shortest run of keys that holds an alias ends in it.
        let mut field_up_to = |last| error_up_to(last)?.0.repeated_field;
        let &(at, node) =
            untried.get(untried.partition_point(|key| field_up_to(key.0).is_none()))?;
        let name = field_up_to(at)?;
        Some(Alias { node, text: draft.tape.value(at - 1).text().to_owned(), name })
    }

    /// An untagged enum only fails, and names no field, so its aliases cannot be held to any rules.
    fn refuse_unnamed_alias(&mut self, draft: &mut Draft<'_>, doubled: &[(usize, Shown)]) {
        if let Some(error) = self.probe(draft, doubled)
            && self.probe(draft, &[]).is_none()
        {
            let violation = Violation::new(LISTED_NAMES).into();
            draft.marks.push((error.0.at.unwrap_or(0), Mark::Violation(violation)));
        }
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
            error.and_then(|error| Some((error.0.identity?, error.0.variants)))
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
