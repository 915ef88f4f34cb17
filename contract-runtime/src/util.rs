//! Helpers that every stage needs.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards an invariant that a panic elsewhere could break, so poison is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The start of `text` on one line, so that it cannot pose as part of the message around it.
pub(crate) fn excerpt(text: &str, characters: usize) -> String {
    let mut rest = text.chars();
    let mut line = String::new();
    for c in rest.by_ref().take(characters) {
        if c.is_control() { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line.extend(rest.next().map(|_| '…'));
    line
}

/// A key as one step of a JSON Pointer.
pub(crate) fn escape_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The key that one step of a JSON Pointer stands for.
pub(crate) fn unescape_step(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}
