//! Helpers that every stage needs.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards an invariant that a panic elsewhere could break, so poison is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
