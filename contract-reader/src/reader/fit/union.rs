//! Enums, options and other unions.

use super::{Change, Draft, Fault, Fit, Fitter, names, parse};
use crate::Shape;
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Kind, NodeId, Tag, Union};

/// The branch that a tag's value names.
pub(in crate::reader) fn tagged_branch(tag: &Tag, name: &str) -> Option<NodeId> {
    names::find(name, &tag.branches, &tag.styles).map(|(_, &branch)| branch)
}

impl Fitter<'_> {
    pub(super) fn union(&mut self, value: Value<'_>, node: NodeId, union: &Union) {
        let is_null = |id| matches!(self.guide.kind(id), Kind::Null);
        match (&union.branches[..], &union.tag, value.form()) {
            (_, Some(tag), Form::Object) => self.tagged(value, node, tag),
            // An `Option`, where the value's form settles it.
            (&[_, last], _, Form::Null) if is_null(last) && !union.exclusive => {}
            (&[some, last], _, Form::Object | Form::List | Form::Number | Form::Boolean)
                if is_null(last) && !self.is_prose =>
            {
                self.value(value, some);
            }
            _ => {
                self.choices += 1;
                self.fit.choices = self.fit.choices.max(self.choices);
                self.untagged(value, node, union);
                self.choices -= 1;
            }
        }
    }

    fn tagged(&mut self, value: Value<'_>, node: NodeId, tag: &Tag) {
        let is_loosely_tag = |key: &str| names::essence(key.trim()).eq(names::essence(&tag.field));
        let given = value.entries().find(|(key, _)| key.is(&tag.field));
        let given = given.or_else(|| value.entries().find(|(key, _)| is_loosely_tag(key.text())));
        match given.map(|(_, name)| (name, tagged_branch(tag, name.text()))) {
            Some((_, Some(branch))) => self.value(value, branch),
            Some((name, None)) => self.fault(name, Fault::Tag(node)),
            None => self.fault(value, Fault::MissingTag(node)),
        }
    }

    fn untagged(&mut self, value: Value<'_>, node: NodeId, union: &Union) {
        let key = (value.index, node, self.wrapping == Some(value.index));
        match self.memo.as_ref().and_then(|memo| memo.branches.get(&key)) {
            Some(&Some(branch)) => return self.value(value, branch),
            Some(None) => return self.fault(value, Fault::Expected(node)),
            None => {}
        }
        let before = self.checkpoint();
        let mut trials = Vec::new();
        for &branch in &union.branches {
            self.value(value, branch);
            if self.checkpoint() == before && !union.exclusive && trials.is_empty() {
                return;
            }
            let fit = self.undo(before);
            // Serde takes the first branch that it can.
            let settles = fit.is_exact() && !union.exclusive;
            trials.push((branch, fit));
            if settles {
                break;
            }
        }
        let mut choice = choose(value, trials, union.exclusive, self.guide.shape);
        choice.take_if(|(_, fit)| union.exclusive && self.overlaps(value, fit, node));
        if value.is_container() {
            let branch = choice.as_ref().map(|&(id, _)| id);
            self.memo.get_or_insert_default().branches.insert(key, branch);
        }
        match choice {
            Some((_, fit)) => self.redo(fit),
            None => self.fault(value, Fault::Expected(node)),
        }
    }

    /// Whether `value`, once repaired, fits a second branch of a `oneOf`.
    fn overlaps(&self, value: Value<'_>, fit: &mut Fit, union: NodeId) -> bool {
        if self.is_recheck || !fit.is_sound() {
            return false;
        }
        let json = Draft::new(value, fit, self.guide.shape).tape.value(0).to_json();
        let fitter = Fitter { is_recheck: true, ..Fitter::new(self.guide) };
        !parse(json, usize::MAX).is_some_and(|tape| fitter.run(tape.value(0), union).is_exact())
    }
}

/// The one branch that `value` fits, or else the one that it was plainly meant for.
fn choose(
    value: Value<'_>,
    mut trials: Vec<(NodeId, Fit)>,
    is_exclusive: bool,
    shape: &Shape,
) -> Option<(NodeId, Fit)> {
    // The less a reading has to assume, the better.
    let tiers: [&dyn Fn(&Fit) -> bool; 4] = [
        &Fit::is_exact,
        &|fit| fit.is_sound() && !fit.wraps(value) && !fit.stringifies(value),
        &|fit| fit.is_sound() && !fit.wraps(value),
        &Fit::is_sound,
    ];
    if let Some(tier) = tiers.into_iter().find(|tier| trials.iter().any(|(_, fit)| tier(fit))) {
        trials.retain(|(_, fit)| tier(fit));
        if trials.len() > 1 {
            let mut readings =
                trials.iter_mut().map(|(_, fit)| Draft::canonical(value, fit, shape));
            let first = readings.next()?;
            if is_exclusive || readings.any(|reading| reading != first) {
                return None;
            }
        }
        return trials.into_iter().next();
    }
    // A fault in the outline counts for more than any number of faults further in.
    let misses = |fit: &Fit| {
        let is_own = |note: &&super::Note| note.at == value.index;
        let faults = fit.notes.iter().filter(is_own);
        faults.filter(|note| matches!(note.change, Change::Fault(_))).count()
    };
    trials.retain(|(_, fit)| !fit.rejects_whole(value));
    let fewest = trials.iter().map(|(_, fit)| misses(fit)).min()?;
    trials.retain(|(_, fit)| misses(fit) == fewest);
    trials.pop().filter(|_| trials.is_empty())
}
