//! JSON Pointers to places on a tape.

use std::fmt::Write;

use super::{Form, Value};

/// The most bytes of pointers for one reply. Without it, many faults under one long key would take
/// quadratic memory.
const MAX_BYTES: usize = 1 << 20;

/// The pointers from `root` to the tokens at `indices`, which ascend. A key has the pointer of its
/// value. The list stops short if it grows too large, but is never empty unless `indices` is.
pub(in crate::reader) fn pointers(
    root: Value<'_>,
    indices: impl Iterator<Item = usize>,
) -> Vec<String> {
    let mut walk =
        Walk { indices: indices.peekable(), path: String::new(), found: Vec::new(), bytes: 0 };
    walk.visit(root);
    walk.found
}

struct Walk<I: Iterator> {
    indices: std::iter::Peekable<I>,
    path: String,
    found: Vec<String>,
    bytes: usize,
}

impl<I: Iterator<Item = usize>> Walk<I> {
    fn wants_any_before(&mut self, end: usize) -> bool {
        self.bytes <= MAX_BYTES && self.indices.peek().is_some_and(|&index| index < end)
    }

    fn visit(&mut self, value: Value<'_>) {
        while self.wants_any_before(value.index + 1) {
            self.indices.next();
            self.bytes += self.path.len();
            self.found.push(self.path.clone());
        }
        let length = self.path.len();
        let mut members = value.items();
        for position in 0.. {
            let key = if value.form() == Form::Object { members.next() } else { None };
            let Some(member) = members.next() else { break };
            if self.wants_any_before(member.end()) {
                self.path.push('/');
                match key {
                    Some(key) => self.path += &key.text().replace('~', "~0").replace('/', "~1"),
                    None => _ = write!(self.path, "{position}"),
                }
                self.visit(member);
                self.path.truncate(length);
            }
        }
    }
}

/// The key that one step of a pointer stands for.
pub(in crate::reader) fn unescape_step(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}
