//! An entry that makes one variant of an untagged enum fail at once, and that another ignores.
//!
//! Serde makes `Search { query: None }` of `{"order": 17}`, since that variant comes first. With a
//! `query` twice before the `order`, `Search` fails, and `Refund { order }` gets its turn.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::Decoder;
use crate::Shape;
use crate::reader::fit::Draft;
use crate::reader::tape::{Form, Shown, Tape, Value};
use crate::shape::node::{Field, Kind, NodeId, Others};

/// The keys to put first in each object, by its index.
pub(super) type Decoys<'s> = HashMap<usize, IndexSet<&'s str>>;

/// A key for a map to fail on.
const ANY_KEY: &str = "\0";

/// Whether each of `chosen` that takes an object is a struct, which ignores unknown keys.
pub(super) fn are_tolerant(chosen: &[NodeId], shape: &Shape) -> bool {
    chosen.iter().all(|&id| match &shape.node(id).kind {
        Kind::Object(object) => object.others == Others::Ignored && object.patterned.is_empty(),
        kind => !matches!(kind, Kind::Any),
    })
}

/// A key that `rival` fails on, and that none of `chosen` has a field for.
pub(super) fn against<'s>(rival: NodeId, chosen: &[NodeId], shape: &'s Shape) -> Option<&'s str> {
    let rival = shape.node(rival).kind.as_object()?;
    if rival.others != Others::Ignored {
        return Some(ANY_KEY);
    }
    let chosen = chosen.iter().filter_map(|&id| shape.node(id).kind.as_object());
    let is_unknown = |field: &&Field| chosen.clone().all(|it| it.field(&field.name).is_none());
    // A flattened `Option` would swallow the failure.
    let field =
        rival.fields.iter().filter(is_unknown).min_by_key(|field| field.may_be_flattened)?;
    Some(&field.name)
}

/// Writes the tape anew with the decoys, which only the deserializer sees. The entries after them
/// go from small to large, so that in `{"args": […], "op": "add"}` a wrong variant fails at `op`.
/// Gives the new index of each token.
pub(super) fn plant(tape: &mut Tape<'_>, decoys: &Decoys<'_>) -> Vec<usize> {
    let old = Tape { tokens: std::mem::take(&mut tape.tokens), ..Tape::default() };
    let mut moved = vec![0; old.tokens.len()];
    copy(old.value(0), decoys, tape, &mut moved);
    moved
}

/// Notes in `moved` where each token goes.
fn copy(value: Value<'_>, decoys: &Decoys<'_>, tape: &mut Tape<'_>, moved: &mut [usize]) {
    let at = tape.tokens.len();
    moved[value.index] = at;
    tape.tokens.push(value.tape.tokens[value.index]);
    if !value.is_container() {
        return;
    }
    if let Some(keys) = decoys.get(&value.index) {
        for key in keys {
            let decoy = tape.tokens.len();
            tape.push_text(Form::String, key);
            tape.push_text(Form::Null, "null");
            tape.tokens[decoy].shown = Shown::Decoy;
            tape.tokens[decoy + 1].shown = Shown::Never;
        }
        let mut entries = value.entries().collect::<Vec<_>>();
        entries.sort_by_key(|(_, member)| member.end() - member.index);
        for (key, member) in entries {
            copy(key, decoys, tape, moved);
            copy(member, decoys, tape, moved);
        }
    } else {
        value.items().for_each(|member| copy(member, decoys, tape, moved));
    }
    let end = tape.tokens.len();
    tape.tokens[at].close(value.len(), end);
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
