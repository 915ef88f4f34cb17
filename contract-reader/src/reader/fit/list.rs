//! Lists, tuples and sets.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Change, Draft, Fault, Fitter};
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Count, Kind, List};

impl Fitter<'_> {
    pub(super) fn list(&mut self, value: Value<'_>, list: &List) {
        let mut prefix = list.prefix.iter().copied();
        let mut seen = list.unique.then(HashSet::new);
        let (mut has_repeat, shape) = (false, self.guide.shape);
        for item in value.items() {
            let node = prefix.next().unwrap_or(list.rest);
            let Some(seen) = &mut seen else {
                self.value(item, node);
                continue;
            };
            // Items are compared as they will be read: a set would drop one of `1` and `"1"`.
            let before = self.checkpoint();
            self.value(item, node);
            let mut fit = self.undo(before);
            has_repeat |= fit.is_sound() && !seen.insert(Draft::canonical(item, &mut fit, shape));
            self.redo(fit);
        }
        if has_repeat {
            self.fault(value, Fault::Rule("must not hold the same item twice".into()));
        }
        self.count(value, value.len(), list.length, "items");
    }

    #[inline(always)]
    pub(super) fn count(&mut self, value: Value<'_>, found: usize, count: Count, things: &str) {
        if !count.admits(found) {
            self.fault(value, miscount(found, count, things));
        }
    }

    /// Takes `value` as the only item of `list`, if it can be nothing else.
    pub(super) fn wrap(&mut self, value: Value<'_>, list: &List) -> bool {
        let node = list.prefix.first().copied().unwrap_or(list.rest);
        let is_one_item = match (value.form(), self.guide.kind(node)) {
            (_, Kind::Any | Kind::List(_)) | (Form::Number, Kind::String(_)) => false,
            (Form::Object, _) => value.len() > 0,
            (Form::Number | Form::Boolean, _) => true,
            // A string may name several items or none: `"a, b"`, `"keine"`.
            _ => false,
        };
        if !is_one_item
            || !list.length.admits(1)
            || self.is_prose
            || self.wrapping == Some(value.index)
        {
            return false;
        }
        let outer = self.wrapping.replace(value.index);
        let fits = self.attempt(|fitter| {
            fitter.note(value, Change::Wrap);
            fitter.value(value, node);
        });
        self.wrapping = outer;
        fits
    }
}

#[cold]
fn miscount(found: usize, count: Count, things: &str) -> Fault {
    Fault::Rule(Cow::Owned(match count.max {
        Some(max) if max == count.min => format!("must have exactly {max} {things}"),
        Some(max) if found > max => format!("must have at most {max} {things}"),
        _ => format!("must have at least {} {things}", count.min),
    }))
}
