//! Untagged enums. Serde takes the first variant that it can, which need not be the one that the
//! value was fitted to, and where enums lie within enums it may try every combination.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Decoder;
use super::decoy::{self, Decoys};
use super::overheard::Overheard;
use super::simulation::Simulation;
use crate::reader::fit::{Draft, Question};
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Kind, NodeId};
use crate::{Shape, Violation};

/// One decoding may take this many steps, and [`STEPS_PER_TOKEN`] more for each token.
const FREE_STEPS: usize = 200_000;
const STEPS_PER_TOKEN: usize = 512;
/// All the probes of one reply may take so many times that.
const PROBES_AT_WORST: usize = 10;

/// A value in an untagged enum.
pub(super) struct Variant<'t> {
    pub(super) value: Value<'t>,
    pub(super) order: Rc<VariantOrder>,
}

/// An enum's variants as serde tries them, with each union among them replaced by its branches.
pub(super) struct VariantOrder {
    pub(super) earlier: Vec<NodeId>,
    /// How many of the enum's own variants come before the chosen one.
    position: usize,
    /// The variant that the value was fitted to.
    pub(super) chosen: Vec<NodeId>,
    pub(super) later: Vec<NodeId>,
}

pub(super) fn variants<'t>(draft: &'t Draft<'_>) -> Vec<Variant<'t>> {
    let mut orders = BTreeMap::new();
    let mut variants = Vec::new();
    for (at, question) in draft.questions() {
        if let Question::Variant { union, branch } = question {
            let order = orders.entry((union, branch));
            let order =
                order.or_insert_with(|| Rc::new(VariantOrder::new(union, branch, draft.shape)));
            variants.push(Variant { value: draft.tape.value(at), order: Rc::clone(order) });
        }
    }
    variants
}

impl VariantOrder {
    fn new(union: NodeId, chosen: NodeId, shape: &Shape) -> Self {
        let branches = match &shape.node(union).kind {
            Kind::Union(union) => &union.branches[..],
            _ => &[],
        };
        let mut others = branches.splitn(2, |&id| id == chosen);
        let flat = |branches: &[NodeId]| shape.alternatives(branches, |_| None);
        Self {
            earlier: flat(others.next().unwrap_or_default()),
            position: branches.iter().take_while(|&&id| id != chosen).count(),
            chosen: flat(&[chosen]),
            later: flat(others.next().unwrap_or_default()),
        }
    }
}

impl Variant<'_> {
    /// Adds a decoy against `rival`, and says whether there can be one. The value's entries are put
    /// in their best order either way.
    fn ward_off<'s>(&self, rival: NodeId, shape: &'s Shape, decoys: &mut Decoys<'s>) -> bool {
        if self.value.form() != Form::Object || !decoy::are_tolerant(&self.order.chosen, shape) {
            return false;
        }
        let key = decoy::against(rival, &self.order.chosen, shape);
        decoys.entry(self.value.index).or_default().extend(key);
        key.is_some()
    }
}

impl Decoder<'_> {
    /// Sees to it that serde takes each variant that was fitted, and in good time. If it says that
    /// the draft is not to be decoded, the draft has a violation.
    pub(super) fn steer(&mut self, draft: &mut Draft<'_>) -> bool {
        if !self.shape.has_untagged() {
            return true;
        }
        let limit = FREE_STEPS + STEPS_PER_TOKEN * draft.tape.tokens.len();
        let mut steps = worst_steps(draft);
        let mut decoys = Decoys::new();
        if draft.is_sound() {
            let unreachable = ward_off_earlier(draft, self.shape, &mut decoys);
            if !unreachable.is_empty() {
                for (at, violation) in unreachable {
                    draft.reject(at, violation);
                }
                return false;
            }
            if steps > limit {
                ward_off_all(draft, self.shape, &mut decoys);
            }
        }
        if !decoys.is_empty() {
            let moved = decoy::plant(&mut draft.tape, &decoys);
            for (at, _) in &mut draft.marks {
                *at = moved[*at];
            }
            steps = worst_steps(draft);
        }
        if steps > limit {
            if draft.is_sound() {
                let rule = "is nested too deep for its type to be read: nest it less";
                draft.reject(0, Violation::new(rule));
            }
            return false;
        }
        let affordable = PROBES_AT_WORST * limit / steps.max(1);
        self.retries = self.retries.min(affordable);
        self.suspects = self.suspects.min(affordable);
        if !decoys.is_empty() {
            self.remove_needless_decoys(draft);
        }
        true
    }

    /// Marks the values that only a named type's own check keeps from an earlier variant, if the
    /// type turns out to have none, as `struct Code(#[schemars(length(max = 2))] String)` has not.
    ///
    /// Each variant that serde passes over makes an error. Too few errors prove that it stopped early.
    pub(super) fn mark_unchecked(&mut self, draft: &mut Draft<'_>) {
        if !self.shape.has_untagged() {
            return;
        }
        let mut simulation = Simulation::distrustful(self.shape);
        let (mut errors_due, mut doubtful) = (0, Vec::new());
        for Variant { value, order } in variants(draft) {
            errors_due += order.position;
            let mut earlier = order.earlier.iter().copied();
            if let Some(rival) = earlier.find(|&id| simulation.attempt(value, id).may_succeed) {
                doubtful.push((value.index, taken_by(rival, value, self.shape)));
            }
        }
        if doubtful.is_empty() {
            return;
        }
        let (error, overheard) = Overheard::during(|| self.probe(draft, &[]));
        if error.is_none() && overheard.total() < errors_due {
            for (at, violation) in doubtful {
                draft.reject(at, violation);
            }
        }
    }
}

fn worst_steps(draft: &Draft<'_>) -> usize {
    let mut simulation = Simulation::new(draft.shape, draft.is_sound());
    simulation.attempt(draft.tape.value(0), draft.shape.root()).steps
}

/// Adds a decoy against each earlier variant that serde might take. Gives a violation for each
/// value where there can be none, as for `Full { name, email }` after `Basic { name }`.
fn ward_off_earlier<'s>(
    draft: &Draft<'_>,
    shape: &'s Shape,
    decoys: &mut Decoys<'s>,
) -> Vec<(usize, Violation)> {
    let mut simulation = Simulation::new(shape, true);
    let mut unreachable = Vec::new();
    for variant in variants(draft) {
        let value = variant.value;
        for &rival in &variant.order.earlier {
            if simulation.attempt(value, rival).may_succeed
                && !variant.ward_off(rival, shape, decoys)
            {
                unreachable.push((value.index, taken_by(rival, value, shape)));
                break;
            }
        }
    }
    unreachable
}

fn taken_by(rival: NodeId, value: Value<'_>, shape: &Shape) -> Violation {
    let rule = format!(
        "would be read as an earlier variant, so it must be that one, with no other field: {}",
        shape.describe(rival),
    );
    Violation::new(rule).with_found(value.excerpt())
}

/// `Left { next, left }` reads all of `next` before it misses `left`, and `Right { next, right }`
/// then reads it again. A decoy ends the first attempt at once.
fn ward_off_all<'s>(draft: &Draft<'_>, shape: &'s Shape, decoys: &mut Decoys<'s>) {
    for variant in variants(draft) {
        for &rival in variant.order.earlier.iter().chain(&variant.order.later) {
            variant.ward_off(rival, shape, decoys);
        }
    }
}
