//! JSON Pointers to places on a tape.

use std::collections::HashSet;

use super::Value;

/// The most bytes of pointers for one reply. Without it, many faults under one long key would take
/// quadratic memory.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub(in crate::reader) struct Pointer {
    pub(in crate::reader) real: String,
    /// With `*` for each key that is no field, and so is the reply's own text.
    pub(in crate::reader) masked: String,
}

/// The pointers from `root` to the tokens at `indices`, which ascend. A key has the pointer of its
/// value. The list stops short if it grows too large, but is never empty unless `indices` is.
pub(in crate::reader) fn pointers(
    root: Value<'_>,
    indices: impl Iterator<Item = usize>,
    fields: &HashSet<&str>,
) -> Vec<Pointer> {
    let (path, found, bytes) = Default::default();
    let mut walk = Walk { indices: indices.peekable(), fields, path, found, bytes };
    walk.visit(root);
    walk.found
}

struct Walk<'a, I: Iterator> {
    indices: std::iter::Peekable<I>,
    fields: &'a HashSet<&'a str>,
    path: Pointer,
    found: Vec<Pointer>,
    bytes: usize,
}

impl<I: Iterator<Item = usize>> Walk<'_, I> {
    fn wants_any_before(&mut self, end: usize) -> bool {
        self.bytes <= MAX_BYTES && self.indices.peek().is_some_and(|&index| index < end)
    }

    fn visit(&mut self, value: Value<'_>) {
        while self.wants_any_before(value.index + 1) {
            self.indices.next();
            self.bytes += self.path.real.len();
            self.found.push(self.path.clone());
        }
        let lengths = (self.path.real.len(), self.path.masked.len());
        for (position, (key, member)) in value.members().enumerate() {
            if self.wants_any_before(member.end()) {
                let step = key.map_or_else(|| position.to_string(), crate::pointer::escape);
                let is_declared = key.is_none_or(|key| self.fields.contains(key));
                self.path.real.extend(["/", &step]);
                self.path.masked.extend(["/", if is_declared { &step } else { "*" }]);
                self.visit(member);
                self.path.real.truncate(lengths.0);
                self.path.masked.truncate(lengths.1);
            }
        }
    }
}
