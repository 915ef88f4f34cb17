//! Entries that the type leaves out without a word, having discarded its error about them.
//!
//! A flattened `Option<Address>` is `None` if `city` is missing or `zip` does not parse, and the
//! `street` is then lost. So is an `email` that `Full { name, email }` refuses, if a later
//! `Basic { name }` takes the rest. The schema shows neither, but the errors are [`Overheard`].

use indexmap::IndexMap;

use super::Decoder;
use super::decoy::{self, Decoys};
use super::overheard::{ErrorClass, Overheard};
use super::simulation::Simulation;
use super::variant::{Variant, variants};
use crate::reader::fit::{Draft, Guide};
use crate::reader::tape::{Shown, Value};
use crate::shape::node::{Field, NodeId, Object, Others};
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
        let suspects = suspects(draft, entries);
        if suspects.len() > self.suspects {
            let rule = "has too many different optional fields to be checked: nest it less";
            return draft.reject(0, Violation::new(rule));
        }
        for (suspect, occurrences) in suspects {
            if draft.is_sound() {
                self.test(draft, &suspect, &occurrences, &plain);
            }
        }
    }

    /// `plain` is what the type discards of the draft as it stands.
    fn test(
        &mut self,
        draft: &mut Draft<'_>,
        suspect: &Suspect,
        occurrences: &[Occurrence],
        plain: &Overheard,
    ) {
        let shape = self.shape;
        let Some(object) = struct_of(suspect.object, shape) else { return };
        // An ordinary field that comes twice fails the whole answer.
        let Some(doubled) = self.overhear(draft, occurrences, Shown::Probe) else { return };
        let duplicates = doubled.count(ErrorClass::DuplicateField(&suspect.key));
        let misses =
            |heard: &Overheard, field: &Field| heard.count(ErrorClass::MissingField(&field.name));
        let mut absent =
            object.fields.iter().filter(|it| it.may_be_flattened && misses(plain, it) > 0);

        // With `street` twice, `Address` fails before it can miss `city`.
        for field in absent.clone().filter(|field| misses(&doubled, field) < misses(plain, field)) {
            let lacking = lacking(draft, occurrences, &field.name);
            // So it would if `city` were in a further flattened `Option` of its own. But then a
            // decoy `city` would not make `Address` fail before the second `street`.
            let decoys =
                lacking.iter().map(|&parent| (parent, [field.name.as_str()].into())).collect();
            if self.duplicates_after(draft, &decoys, suspect, occurrences) < duplicates {
                for parent in lacking {
                    draft.reject(parent, missing(field, &suspect.key, shape));
                }
            }
        }
        if duplicates >= occurrences.len() || !draft.is_sound() {
            return;
        }
        // The second `zip` drew no complaint, so the type gave up before it. If a complaint is gone
        // without `zip`, its value is why. Otherwise a struct around its own lacks a field.
        let hidden = self.overhear(draft, occurrences, Shown::Never);
        let is_optional = object.field(&suspect.key).is_some_and(|field| !field.required);
        let rule = if hidden.is_some_and(|hidden| plain.objects_more_than(&hidden)) {
            "must be a valid value of its type"
        } else if is_optional && absent.next().is_some() {
            "can be given only together with the other fields that it belongs to"
        } else {
            return;
        };
        if let [only] = occurrences {
            let found = draft.tape.value(only.at).excerpt();
            draft.reject(only.at, Violation::new(rule).with_found(found));
        } else {
            draft.reject(0, Violation::new(format!("each {:?} {rule}", suspect.key)));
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

    /// How many of the doubled entries the type complains of, when `decoys` come before them.
    fn duplicates_after(
        &mut self,
        draft: &Draft<'_>,
        decoys: &Decoys<'_>,
        suspect: &Suspect,
        occurrences: &[Occurrence],
    ) -> usize {
        let mut tape = draft.tape.clone();
        for entry in occurrences {
            tape.tokens[entry.at].shown = Shown::Probe;
        }
        decoy::plant(&mut tape, decoys);
        let (_, overheard) = Overheard::during(|| (self.decode)(tape.value(0)));
        overheard.count(ErrorClass::DuplicateField(&suspect.key))
    }
}

/// The objects of `occurrences` that have no entry for `name`.
fn lacking(draft: &Draft<'_>, occurrences: &[Occurrence], name: &str) -> Vec<usize> {
    let has_it = |parent| {
        let mut entries = draft.tape.value(parent).entries();
        entries.any(|(key, value)| key.is(name) && value.shown() != Shown::Never)
    };
    occurrences.iter().map(|entry| entry.parent).filter(|&parent| !has_it(parent)).collect()
}

fn missing(field: &Field, beside: &str, shape: &Shape) -> Violation {
    let expected = shape.describe(field.node);
    Violation::new(format!("is missing, and is needed beside {beside:?}: expected {expected}"))
        .at(format!("/{}", crate::pointer::escape(&field.name)))
}

/// The entries that would be lost if serde went on to a later variant, each with its struct.
fn lost_to_later_variants(draft: &Draft<'_>) -> Vec<(usize, NodeId)> {
    let mut entries = Vec::new();
    let mut simulation = Simulation::new(draft.shape, true);
    let variants = variants(draft);
    let mut enums: Vec<_> = variants.iter().map(|variant| variant.value.index).collect();
    enums.sort_unstable();
    let holds_enum = |at: usize| {
        let next = enums.get(enums.partition_point(|&index| index < at));
        next.is_some_and(|&index| index < draft.tape.value(at).end())
    };
    for variant in &variants {
        let lost = lost_to_later(variant, draft.shape, &mut simulation);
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
        let suspect = Suspect { object, key: draft.key(at).to_owned(), depth: open.len() };
        suspects.entry(suspect).or_default().push(Occurrence { at, parent: parent.index });
    }
    suspects
}

/// A closed object may be a map with an enum's keys, which takes a key twice without complaint.
fn struct_of(id: NodeId, shape: &Shape) -> Option<&Object> {
    shape.node(id).kind.as_object().filter(|object| object.others != Others::Denied)
}

/// The entries that a later variant would drop if the chosen one failed, each with its struct.
fn lost_to_later(
    variant: &Variant<'_>,
    shape: &Shape,
    simulation: &mut Simulation<'_>,
) -> Vec<(usize, NodeId)> {
    let value = variant.value;
    let mut takes =
        |id: &NodeId| struct_of(*id, shape).is_some() && simulation.attempt(value, *id).may_succeed;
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
