//! Doubts that the syntax of an object leaves, and that only its type can settle.

use super::{Fault, Fitter, names};
use crate::reader::tape::{Caveat, Form, Value};
use crate::shape::node::{Object, Others};

impl Fitter<'_> {
    /// `object` is `None` where any value will do.
    pub(super) fn caveats(&mut self, value: Value<'_>, object: Option<&Object>) {
        if value.caveat() == Caveat::None {
            return;
        }
        let is_struct =
            |it: &&Object| !matches!(it.others, Others::Hold(_)) && it.patterned.is_empty();
        let may_lack = match object.filter(is_struct) {
            None => value.caveat() >= Caveat::MayLackMembers,
            Some(object) => self.struct_may_lack(value, object),
        };
        if may_lack {
            let rule = "nothing may be left out: write every member, and no comment";
            self.fault(value, Fault::Rule(rule.into()));
        }
    }

    /// No comment can stand for anything in a struct that has all its fields.
    fn struct_may_lack(&mut self, value: Value<'_>, object: &Object) -> bool {
        let mut is_given = vec![false; object.fields.len()];
        let mut follows_bare_text = false;
        for (key, member) in value.entries() {
            match names::field(object, key.text()) {
                Some(position) => is_given[position] = true,
                // In `{reason: fine, however: risky}`, the comma may be part of the text.
                None if follows_bare_text => {
                    self.fault(value, Fault::Rule("each string must be in quotes".into()));
                }
                None => {}
            }
            follows_bare_text = member.form() == Form::Bare;
        }
        value.caveat() == Caveat::MayLackFields && is_given.contains(&false)
    }
}
