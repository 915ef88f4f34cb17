//! Keys that one variant of an untagged enum would drop, though another declares them.
//!
//! `{"name": "Ada", "email": "ada@example.com"}` fits `Basic { name }`, as a struct ignores keys
//! that it does not know. If there is a `Full { name, email }`, that reading loses the address.

use super::notes::{Change, Fit, Note};
use super::{named_branch, names};
use crate::Shape;
use crate::reader::tape::{Form, Value};
use crate::shape::node::{NodeId, Object};

fn may_drop(note: &Note) -> bool {
    matches!(note.change, Change::Ignore | Change::Decode(_))
}

/// Whether there is any need to search.
pub(super) fn may_be_in(fit: &Fit) -> bool {
    fit.notes.iter().any(may_drop)
}

/// The first key, at any depth, that `fit` drops and that one of `rivals` has a field for.
pub(super) fn declared_by(
    rivals: &[NodeId],
    value: Value<'_>,
    fit: &Fit,
    shape: &Shape,
) -> Option<String> {
    let mut notes: Vec<_> = fit.notes.iter().filter(|note| may_drop(note)).collect();
    notes.sort_by_key(|note| note.at);
    search(rivals, value, &notes, shape)
}

/// `notes` are those within `value`, in order.
fn search(
    rivals: &[NodeId],
    value: Value<'_>,
    mut notes: &[&Note],
    shape: &Shape,
) -> Option<String> {
    if let Change::Decode(inner) = &notes.first()?.change
        && !value.is_container()
    {
        return declared_by(rivals, inner.0.value(0), &inner.1, shape);
    }
    let parents = shape.alternatives(rivals, |union| named_branch(value, union));
    let mut notes_within = |member: Value<'_>| {
        let within;
        (within, notes) = notes.split_at(notes.partition_point(|note| note.at < member.end()));
        within
    };
    if value.form() == Form::List {
        return value.items().enumerate().find_map(|(index, item)| {
            search(&shape.items_at(&parents, index), item, notes_within(item), shape)
        });
    }
    value.entries().find_map(|(key, member)| {
        let within = notes_within(member);
        let first = within.first()?;
        let objects = parents.iter().filter_map(|&id| shape.node(id).kind.as_object());
        let field = |object: &Object| Some(object.fields[names::field(object, key.text())?].node);
        if first.at == member.index && matches!(first.change, Change::Ignore) {
            // A null says that there is nothing to lose.
            let is_lost =
                member.form() != Form::Null && objects.clone().any(|it| field(it).is_some());
            return if is_lost { Some(key.excerpt()) } else { None };
        }
        let rivals = objects.filter_map(|it| field(it).or_else(|| it.member(key.text())));
        search(&rivals.collect::<Vec<_>>(), member, within, shape)
    })
}
