//! Untagged enums. Serde takes the first variant that it can, which need not be the one that the
//! value was fitted to, and where enums lie within enums it may try every combination.

use super::Decoder;
use super::attempt::Forecast;
use super::decoy::{self, Decoys};
use crate::reader::fit::{Draft, Question};
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Kind, NodeId};
use crate::{Shape, Violation};

/// One decoding may take this many steps, and [`STEPS_PER_TOKEN`] more for each token.
const FREE_STEPS: usize = 200_000;
const STEPS_PER_TOKEN: usize = 512;
/// All the probes of one reply may take so many times that.
const PROBES_AT_WORST: usize = 10;

/// A value in an untagged enum. Each list has the variants' alternatives, and so no unions.
pub(super) struct Variant<'t> {
    pub(super) value: Value<'t>,
    pub(super) earlier: Vec<NodeId>,
    /// The variant that the value was fitted to.
    pub(super) chosen: Vec<NodeId>,
    pub(super) later: Vec<NodeId>,
}

pub(super) fn variants<'t>(draft: &'t Draft<'_>) -> impl Iterator<Item = Variant<'t>> {
    draft.questions().filter_map(|(at, question)| {
        let Question::Variant { union, branch } = question else { return None };
        let Kind::Union(union) = &draft.shape.node(union).kind else { return None };
        let position = union.branches.iter().position(|&id| id == branch)?;
        let alternatives = |branches| draft.shape.alternatives(branches, |_| None);
        Some(Variant {
            value: draft.tape.value(at),
            earlier: alternatives(&union.branches[..position]),
            chosen: alternatives(&union.branches[position..=position]),
            later: alternatives(&union.branches[position + 1..]),
        })
    })
}

impl Variant<'_> {
    /// Adds a decoy against `rival`, if there can be one.
    fn ward_off<'s>(&self, rival: NodeId, shape: &'s Shape, decoys: &mut Decoys<'s>) -> bool {
        if self.value.form() == Form::Object
            && let Some(key) = decoy::against(rival, &self.chosen, shape)
        {
            decoys.entry(self.value.index).or_default().insert(key);
            return true;
        }
        false
    }
}

impl Decoder<'_> {
    /// Sees to it that serde takes each variant that was fitted, or marks a violation. Says whether
    /// the draft can be decoded in good time. If it cannot, it has a violation.
    pub(super) fn steer(&mut self, draft: &mut Draft<'_>) -> bool {
        let shape = self.shape;
        if !shape.has_untagged() {
            return true;
        }
        let limit = FREE_STEPS + STEPS_PER_TOKEN * draft.tape.tokens.len();
        let is_sound = draft.is_sound();
        let mut forecast = Forecast::new(shape, is_sound);
        let mut steps = forecast.attempt(draft.tape.value(0), shape.root()).steps;

        let (mut decoys, mut unreachable) = (Decoys::new(), Vec::new());
        if is_sound {
            for variant in variants(draft) {
                for &rival in &variant.earlier {
                    if forecast.attempt(variant.value, rival).may_succeed
                        && !variant.ward_off(rival, shape, &mut decoys)
                    {
                        unreachable
                            .push((variant.value.index, taken_by(rival, variant.value, shape)));
                        break;
                    }
                }
                // `Left { next, left }` reads all of `next` before it misses `left`, and then
                // `Right { next, right }` reads it again. A decoy ends that at the first key.
                if steps > limit {
                    for &rival in variant.earlier.iter().chain(&variant.later) {
                        variant.ward_off(rival, shape, &mut decoys);
                    }
                }
            }
        }
        if !unreachable.is_empty() {
            for (at, violation) in unreachable {
                draft.reject(at, violation);
            }
            return false;
        }
        if !decoys.is_empty() {
            decoy::plant(draft, &decoys);
            steps = Forecast::new(shape, true).attempt(draft.tape.value(0), shape.root()).steps;
        }
        if steps > limit {
            if is_sound {
                draft.reject(
                    0,
                    Violation::new("is nested too deep for its type to be read: nest it less"),
                );
            }
            return false;
        }
        self.retries = self.retries.min(PROBES_AT_WORST * limit / steps.max(1));
        if !decoys.is_empty() {
            self.remove_needless_decoys(draft);
        }
        true
    }
}

/// For a value that serde would give to `rival`, whatever is done.
fn taken_by(rival: NodeId, value: Value<'_>, shape: &Shape) -> Violation {
    let rule = format!(
        "would be read as an earlier variant, so it must be that one, with no other field: {}",
        shape.describe(rival),
    );
    Violation::new(rule).with_found(value.excerpt())
}
