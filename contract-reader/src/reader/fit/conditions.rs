//! `not`, `if`, `contains` and their like. They are held against a value as it will be read, so
//! that no repair can slip past one.

use super::validator::Validator;
use super::{Change, Draft, Fault, Fitter};
use crate::Shape;
use crate::reader::tape::Value;
use crate::shape::node::{Condition, NodeId};

/// How a value breaks a condition.
enum Breach {
    /// It must fit this node too, for the reason given.
    Misfit {
        node: NodeId,
        reason: String,
    },
    Rule(String),
}

impl Fitter<'_> {
    #[cold]
    pub(super) fn conditional(&mut self, value: Value<'_>, node: NodeId) {
        let shape = self.guide.shape;
        let before = self.checkpoint();
        self.of_kind(value, node, self.guide.kind(node));
        if self.fit.faults > before.faults {
            return;
        }
        let mut fit = self.undo(before);
        let breaches = Draft::inspect(value, &mut fit, shape, |it| breaches(it, node, shape));
        self.redo(fit);
        for breach in breaches {
            match breach {
                Breach::Misfit { node, .. } if self.explain(value, node) => {}
                Breach::Misfit { node, reason } => {
                    let rule = format!("must also be {}{reason}", shape.describe(node));
                    self.fault(value, Fault::Rule(rule.into()));
                }
                Breach::Rule(rule) => self.fault(value, Fault::Rule(rule.into())),
            }
        }
    }

    /// Notes each place where `value` does not fit `node`, and says whether it found any. It finds
    /// none where a repair would do, since only one set of repairs can be made.
    fn explain(&mut self, value: Value<'_>, node: NodeId) -> bool {
        if self.is_explaining {
            return false;
        }
        let mut fit = Fitter { is_explaining: true, ..Fitter::new(self.guide) }.run(value, node);
        fit.notes.retain(|note| matches!(note.change, Change::Fault(_)));
        fit.faults = fit.notes.len();
        let has_found = !fit.is_sound();
        self.redo(fit);
        has_found
    }
}

fn breaches(value: Value<'_>, node: NodeId, shape: &Shape) -> Vec<Breach> {
    let mut validator = Validator::new(shape);
    let mut breaches = Vec::new();
    for &condition in &shape.node(node).conditions {
        if validator.meets(value, condition) {
            continue;
        }
        breaches.extend(match condition {
            Condition::Also(node) => Some(Breach::Misfit { node, reason: String::new() }),
            Condition::Not(id) => Some(Breach::Rule(format!("must not be {}", shape.describe(id)))),
            Condition::If { test, then, otherwise } => {
                let (node, is) = if validator.allows(value, test) {
                    (then, "is")
                } else {
                    (otherwise, "is not")
                };
                let reason = format!(", since it {is} {}", shape.describe(test));
                node.map(|node| Breach::Misfit { node, reason })
            }
            Condition::Contains { item, count } => {
                Some(Breach::Rule(format!("must have {}", shape.describe_contents(item, count))))
            }
        });
    }
    if validator.is_undecided {
        return vec![Breach::Rule(
            "has text that is too long or too intricate to be matched".into(),
        )];
    }
    breaches
}
