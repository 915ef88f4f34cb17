//! Enums, options and other unions.

use super::validator::Validator;
use super::{Change, Draft, Fault, Fit, Fitter, Question, dropped, names};
use crate::Shape;
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Kind, Likeness, NodeId, Object, Selection, Tag, Union};

/// The branch that a tag's value names.
pub(in crate::reader) fn tagged_branch(tag: &Tag, name: &str) -> Option<NodeId> {
    names::find(name, &tag.branches, &tag.styles).map(|(_, &branch)| branch)
}

/// The branch that `value` names, if it is an object with the union's tag, spelled exactly.
pub(in crate::reader) fn named_branch(value: Value<'_>, union: &Union) -> Option<NodeId> {
    let tag = union.tag.as_ref()?;
    if value.form() != Form::Object {
        return None;
    }
    let (_, name) = value.entries().find(|(key, _)| key.text() == tag.field)?;
    tag.branches.get(name.text()).copied()
}

/// How a value fits one branch.
type Trial = (NodeId, Fit);

impl Fitter<'_> {
    pub(super) fn union(&mut self, value: Value<'_>, node: NodeId, union: &Union) {
        let is_null = |id| matches!(self.guide.kind(id), Kind::Null);
        let is_exclusive = union.selection == Selection::Exclusive;
        match (&union.branches[..], &union.tag, value.form()) {
            (_, Some(tag), Form::Object) => self.tagged(value, node, union, tag),
            // An `Option`, where the value's form settles it.
            (&[_, last], _, Form::Null)
                if is_null(last)
                    && !is_exclusive
                    && self.guide.shape.node(last).conditions.is_empty() => {}
            (&[some, last], _, Form::Object | Form::List | Form::Number | Form::Boolean)
                if is_null(last) && !self.is_prose =>
            {
                self.value(value, some);
            }
            _ if union.selection == Selection::Decimal => self.decimal(value, node, union),
            _ => self.untagged(value, node, union),
        }
    }

    fn tagged(&mut self, value: Value<'_>, node: NodeId, union: &Union, tag: &Tag) {
        let is_loosely_tag = |key: &str| names::essence(key.trim()).eq(names::essence(&tag.field));
        let given = value.entries().find(|(key, _)| key.is(&tag.field));
        let given = given.or_else(|| value.entries().find(|(key, _)| is_loosely_tag(key.text())));
        match given.map(|(_, name)| (name, tagged_branch(tag, name.text()))) {
            Some((_, Some(branch))) => self.branch(value, node, union, branch),
            Some((name, None)) => self.fault(name, Fault::Tag(node)),
            None => self.fault(value, Fault::MissingTag(node)),
        }
    }

    fn untagged(&mut self, value: Value<'_>, node: NodeId, union: &Union) {
        let key = (value.index, node, self.wrapping == Some(value.index));
        match self.memo.as_ref().and_then(|memo| memo.branches.get(&key)) {
            Some(&Some(branch)) => return self.branch(value, node, union, branch),
            Some(None) => return self.fault(value, Fault::Expected(node)),
            None => {}
        }
        if self.fits_evident_branch(value, node, union) {
            return;
        }
        let choice = self.try_branches(value, node, union);
        if value.is_container() {
            let branch = choice.as_ref().ok().map(|&(id, _)| id);
            self.memo.get_or_insert_default().branches.insert(key, branch);
        }
        match choice {
            Ok((_, fit)) => self.redo(fit),
            Err(fault) => self.fault(value, fault),
        }
    }

    /// Fits `value` to one of the union's branches.
    fn branch(&mut self, value: Value<'_>, node: NodeId, union: &Union, branch: NodeId) {
        if !union.has_like_variants() {
            return self.value(value, branch);
        }
        // Serde may take a variant that is much alike, and takes long over enums within enums.
        if union.selection == Selection::Untagged(Likeness::Close) || self.guide.shape.nests_enums()
        {
            self.note(value, Change::Ask(Question::Variant { union: node, branch }));
        }
        self.enums += 1;
        self.value(value, branch);
        self.enums -= 1;
    }

    /// Where no value fits two branches, one that fits as it stands need not be tried on the others.
    fn fits_evident_branch(&mut self, value: Value<'_>, node: NodeId, union: &Union) -> bool {
        if !matches!(
            union.selection,
            Selection::Disjoint | Selection::Untagged(Likeness::None | Likeness::Slight)
        ) {
            return false;
        }
        let is_evident = |id: &&NodeId| match (self.guide.kind(**id), value.form()) {
            (Kind::Object(object), Form::Object) => has_required_fields(value, object),
            (Kind::List(_), Form::List)
            | (Kind::String(_), Form::String)
            | (Kind::Number(_), Form::Number) => true,
            _ => false,
        };
        let Some(&branch) = union.branches.iter().find(is_evident) else { return false };
        let before = self.checkpoint();
        self.branch(value, node, union, branch);
        let notes = &self.fit.notes[before.notes..];
        let fits = notes.iter().all(|note| matches!(note.change, Change::Ask(_) | Change::Quote));
        if !fits {
            self.undo(before);
        }
        fits
    }

    /// The branch to read `value` by. Notes nothing.
    fn try_branches(
        &mut self,
        value: Value<'_>,
        node: NodeId,
        union: &Union,
    ) -> Result<Trial, Fault> {
        let shape = self.guide.shape;
        let is_exclusive = union.selection == Selection::Exclusive;
        let before = self.checkpoint();
        let (mut trials, mut contested) = (Vec::new(), None);
        for &branch in &union.branches {
            self.branch(value, node, union, branch);
            let fit = self.undo(before);
            if union.is_untagged() && dropped::may_be_in(&fit) {
                let rivals: Vec<_> =
                    union.branches.iter().copied().filter(|&it| it != branch).collect();
                if let Some(key) = dropped::declared_by(&rivals, value, &fit, shape) {
                    contested = Some(key);
                    continue;
                }
            }
            if fit.needs_no_repair() && !is_exclusive {
                return Ok((branch, fit));
            }
            trials.push((branch, fit));
        }
        let Some((branch, mut fit)) = choose(value, trials, is_exclusive, shape) else {
            let rule = "must have the fields of one variant, and none that only another has";
            return Err(contested.map_or(Fault::Expected(node), |key| Fault::Key(rule.into(), key)));
        };
        // Once repaired, it may fit a second branch of a `oneOf`.
        let fits_one = |repaired: Value<'_>| {
            let mut validator = Validator::new(shape);
            validator.is_of_kind(repaired, &shape.node(node).kind) && !validator.is_undecided
        };
        if is_exclusive && fit.is_sound() && !Draft::inspect(value, &mut fit, shape, fits_one) {
            return Err(Fault::Expected(node));
        }
        Ok((branch, fit))
    }
}

fn has_required_fields(value: Value<'_>, object: &Object) -> bool {
    let is_required =
        |key| names::exact_field(object, key).is_some_and(|at| object.fields[at].required);
    let given = value.entries().filter(|(key, _)| is_required(key.text())).count();
    given == object.fields.iter().filter(|field| field.required).count()
}

/// The one branch that `value` fits, or else the one that it was plainly meant for.
fn choose(
    value: Value<'_>,
    mut trials: Vec<Trial>,
    is_exclusive: bool,
    shape: &Shape,
) -> Option<Trial> {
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
    if trials.len() == 1 { trials.pop() } else { None }
}
