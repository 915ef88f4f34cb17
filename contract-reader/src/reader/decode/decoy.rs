//! An entry that makes one variant of an untagged enum fail at once, and that another ignores.
//!
//! Serde makes `Search { query: None }` of `{"order": 17}`, since that variant comes first. With a
//! `query` twice before the `order`, `Search` fails, and `Refund { order }` gets its turn.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::Decoder;
use crate::Shape;
use crate::reader::fit::Draft;
use crate::reader::tape::{Form, Shown};
use crate::shape::node::{Field, Kind, NodeId, Object, Others};

/// The keys to put first in each object, by its index.
pub(super) type Decoys<'s> = BTreeMap<usize, IndexSet<&'s str>>;

/// A key that `rival` has a field for, and that is ignored whichever of `chosen` the value is.
pub(super) fn against<'s>(rival: NodeId, chosen: &[NodeId], shape: &'s Shape) -> Option<&'s str> {
    let ignores =
        |object: &Object, key| object.others == Others::Ignored && object.member(key).is_none();
    let kinds = chosen.iter().map(|&id| &shape.node(id).kind);
    if kinds.clone().any(|kind| matches!(kind, Kind::Any)) {
        return None;
    }
    let chosen = kinds.filter_map(Kind::as_object);
    let is_ignored = |field: &&'s Field| chosen.clone().all(|object| ignores(object, &field.name));
    let fields = shape.node(rival).kind.as_object()?.fields.iter().filter(is_ignored);
    // A flattened `Option` would swallow the failure.
    fields.min_by_key(|field| field.may_be_flattened).map(|field| field.name.as_str())
}

/// Puts the decoys on the tape. Only the deserializer sees them.
pub(super) fn plant(draft: &mut Draft<'_>, decoys: &Decoys<'_>) {
    let count = draft.tape.tokens.len();
    let (mut moved, mut added) = (Vec::with_capacity(count + 1), 0);
    for index in 0..=count {
        moved.push(index + added);
        added += decoys.get(&index).map_or(0, |keys| 2 * keys.len());
    }
    let mut tokens = draft.tape.tokens.clone();
    for (index, token) in tokens.iter_mut().enumerate() {
        let value = draft.tape.value(index);
        if value.is_container() {
            token.close(value.len(), moved[value.end()]);
        }
    }
    let tape = &mut draft.tape;
    tape.tokens.clear();
    for (index, token) in tokens.into_iter().enumerate() {
        tape.tokens.push(token);
        for key in decoys.get(&index).into_iter().flatten() {
            let at = tape.tokens.len();
            tape.push_text(Form::String, key);
            tape.push_text(Form::Null, "null");
            tape.tokens[at].shown = Shown::Decoy;
            tape.tokens[at + 1].shown = Shown::Never;
        }
    }
    for (at, _) in &mut draft.marks {
        *at = moved[*at];
    }
}

impl Decoder<'_> {
    /// A derived enum copies its value first, and so never fails at a decoy itself. A type that
    /// does, such as a `Value` with an enum's schema, has no variants to be steered past.
    pub(super) fn remove_needless_decoys(&mut self, draft: &mut Draft<'_>) {
        while let Some(error) = self.probe(draft, &[])
            && error.at() > 0
            && draft.tape.tokens[error.at() - 1].shown == Shown::Decoy
            && self.may_retry()
        {
            let key = draft.key(error.at()).to_owned();
            for index in 0..draft.tape.tokens.len() {
                if draft.tape.tokens[index].shown == Shown::Decoy
                    && draft.tape.value(index).is(&key)
                {
                    draft.tape.tokens[index].shown = Shown::Once;
                }
            }
        }
    }
}
