//! Entries that the type leaves out without a word, having discarded its error about them.
//!
//! A flattened `Option<Address>` is `None` if `city` is missing or `zip` does not parse, and the
//! `street` is then lost. So is an `email` that `Full { name, email }` refuses, if a later
//! `Basic { name }` takes the rest. The schema shows neither, but the errors are [`Overheard`].

use indexmap::IndexMap;

use super::Decoder;
use super::attempt::Forecast;
use super::overheard::{Complaint, Overheard};
use super::variant::{Variant, variants};
use crate::reader::fit::{Draft, Guide};
use crate::reader::tape::{Shown, Value};
use crate::shape::node::{NodeId, Object, Others};
use crate::{Shape, Violation};

/// Entries that are probed together: one field of one struct, at one depth.
#[derive(PartialEq, Eq, Hash)]
struct Suspect {
    object: NodeId,
    key: String,
    depth: usize,
}

/// The indices of an entry's value and of its object.
#[derive(Clone, Copy)]
struct Occurrence {
    at: usize,
    parent: usize,
}

/// Whether a discarded error may be a flattened `Option`'s. Untagged enums discard errors all the
/// time, so beside one, the schema must show a sign of it too.
pub(super) fn may_be_flattened(shape: &Shape) -> bool {
    !shape.has_untagged() || shape.may_flatten_option()
}

impl Decoder<'_> {
    pub(super) fn mark_swallowed(&mut self, draft: &mut Draft<'_>, guide: Guide<'_>) {
        let mut entries = lost_to_later_variants(draft);
        let may_be_flattened = may_be_flattened(self.shape);
        if entries.is_empty() && !may_be_flattened {
            return;
        }
        let Some(plain) = self.overhear(draft, &[], Shown::Once) else { return };
        if plain.is_empty() {
            return;
        }
        if may_be_flattened {
            entries.extend(guide.optional_entries(draft.tape.value(0)));
        }
        for (suspect, occurrences) in suspects(draft, entries) {
            if !draft.is_sound() || !self.may_retry() {
                break;
            }
            // An ordinary field that comes twice fails the whole answer.
            let Some(doubled) = self.overhear(draft, &occurrences, Shown::Probe) else { continue };
            mark_missing(draft, &suspect, &occurrences, &plain, &doubled);

            // The second `zip` is not complained of, since the type gave up at the first. And
            // without `zip`, a complaint is gone.
            let is_unreached =
                doubled.count(Complaint::DuplicateField(&suspect.key)) < occurrences.len();
            if is_unreached
                && let Some(hidden) = self.overhear(draft, &occurrences, Shown::Never)
                && plain.objects_more_than(&hidden)
            {
                mark_invalid(draft, &suspect, &occurrences);
            }
        }
    }

    /// What the type discards when these entries are shown so. `None` if it fails.
    fn overhear(
        &mut self,
        draft: &mut Draft<'_>,
        entries: &[Occurrence],
        shown: Shown,
    ) -> Option<Overheard> {
        let changes: Vec<_> = entries.iter().map(|entry| (entry.at, shown)).collect();
        match Overheard::during(|| self.probe(draft, &changes)) {
            (None, overheard) => Some(overheard),
            (Some(_), _) => None,
        }
    }
}

/// With `street` twice, `Address` fails before it can miss `city`. So the two belong together.
fn mark_missing(
    draft: &mut Draft<'_>,
    suspect: &Suspect,
    occurrences: &[Occurrence],
    plain: &Overheard,
    doubled: &Overheard,
) {
    let shape = draft.shape;
    let Some(object) = shape.node(suspect.object).kind.as_object() else { return };
    for field in object.fields.iter().filter(|field| field.may_be_flattened) {
        let complaint = Complaint::MissingField(&field.name);
        if doubled.count(complaint) >= plain.count(complaint) {
            continue;
        }
        for &Occurrence { parent, .. } in occurrences {
            let mut entries = draft.tape.value(parent).entries();
            if !entries.any(|(key, value)| key.is(&field.name) && value.shown() != Shown::Never) {
                let rule = format!(
                    "is missing, and is needed beside {:?}: expected {}",
                    suspect.key,
                    shape.describe(field.node),
                );
                let pointer = format!("/{}", crate::pointer::escape(&field.name));
                draft.reject(parent, Violation::new(rule).at(pointer));
            }
        }
    }
}

fn mark_invalid(draft: &mut Draft<'_>, suspect: &Suspect, occurrences: &[Occurrence]) {
    if let [only] = occurrences {
        let found = draft.tape.value(only.at).excerpt();
        draft
            .reject(only.at, Violation::new("must be a valid value of its type").with_found(found));
    } else {
        let rule = format!("each {:?} must be a valid value of its type", suspect.key);
        draft.reject(0, Violation::new(rule));
    }
}

/// The entries that would be lost if serde went on to a later variant, each with its struct.
fn lost_to_later_variants(draft: &Draft<'_>) -> Vec<(usize, NodeId)> {
    let mut entries = Vec::new();
    let mut forecast = Forecast::new(draft.shape, true);
    let variants = variants(draft);
    let mut enums: Vec<_> = variants.iter().map(|variant| variant.value.index).collect();
    enums.sort_unstable();
    let holds_enum = |at: usize| {
        let next = enums.get(enums.partition_point(|&index| index < at));
        next.is_some_and(|&index| index < draft.tape.value(at).end())
    };
    for variant in &variants {
        let lost = lost_to_later(variant, draft.shape, &mut forecast);
        // A lone key may be an external tag, as in `{"Card": …}`, which is taken twice without
        // complaint. The errors of an untagged enum within it would then pass for its own.
        if !matches!(lost[..], [(at, _)] if holds_enum(at)) {
            entries.extend(lost);
        }
    }
    entries
}

fn suspects(
    draft: &Draft<'_>,
    mut entries: Vec<(usize, NodeId)>,
) -> IndexMap<Suspect, Vec<Occurrence>> {
    entries.sort_by_key(|&(at, _)| at);
    entries.dedup_by_key(|&mut (at, _)| at);

    let mut suspects = IndexMap::<_, Vec<_>>::new();
    // The containers around the token, the outermost first.
    let mut open: Vec<Value<'_>> = Vec::new();
    let mut next = 0;
    for (at, object) in entries {
        for value in (next..=at).map(|index| draft.tape.value(index)) {
            open.truncate(open.partition_point(|outer| outer.end() > value.index));
            open.push(value);
        }
        next = at + 1;
        let [.., parent, _] = open[..] else { continue };
        // A map with an enum's keys looks like a closed struct, and takes a key twice.
        if struct_of(object, draft.shape).is_some() {
            let suspect = Suspect { object, key: draft.key(at).to_owned(), depth: open.len() };
            suspects.entry(suspect).or_default().push(Occurrence { at, parent: parent.index });
        }
    }
    suspects
}

fn struct_of(id: NodeId, shape: &Shape) -> Option<&Object> {
    shape.node(id).kind.as_object().filter(|object| object.others != Others::Denied)
}

/// The entries that a later variant would drop if the chosen one failed, each with its struct.
fn lost_to_later(
    variant: &Variant<'_>,
    shape: &Shape,
    forecast: &mut Forecast<'_>,
) -> Vec<(usize, NodeId)> {
    let value = variant.value;
    let mut takes =
        |id: &NodeId| struct_of(*id, shape).is_some() && forecast.attempt(value, *id).may_succeed;
    let Some(rival) =
        variant.order.later.iter().copied().find(&mut takes).and_then(|id| struct_of(id, shape))
    else {
        return Vec::new();
    };
    let Some(chosen) = variant.order.chosen.iter().copied().find(takes) else { return Vec::new() };
    let is_field = |key: &str| struct_of(chosen, shape).is_some_and(|it| it.field(key).is_some());
    let is_lost = |(key, member): &(Value<'_>, Value<'_>)| {
        member.shown() != Shown::Never && is_field(key.text()) && rival.member(key.text()).is_none()
    };
    value.entries().filter(is_lost).map(|(_, member)| (member.index, chosen)).collect()
}
