//! The errors that a type makes while it is decoded, those that it then discards among them.
//!
//! An untagged enum and a flattened `Option` both discard errors. They must make them first, and
//! they make them by calling our [`Error`](super::Error). Those calls carry no context, so a
//! thread-local is the only place to note them.

use std::cell::RefCell;

use indexmap::IndexMap;

thread_local! {
    /// `None` while no one listens.
    static CURRENT: RefCell<Option<Overheard>> = const { RefCell::new(None) };
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ErrorClass<'n> {
    MissingField(&'n str),
    DuplicateField(&'n str),
    /// By the hash of its message, which may quote much of the reply.
    Other(u64),
}

/// How often each complaint was made, in the order in which they first were.
#[derive(Default)]
pub(super) struct Overheard(IndexMap<ErrorClass<'static>, usize>);

impl Overheard {
    pub(super) fn during<T>(decode: impl FnOnce() -> T) -> (T, Self) {
        // A type's own code may read another reply.
        let outer = CURRENT.replace(Some(Self::default()));
        let result = decode();
        (result, CURRENT.replace(outer).unwrap_or_default())
    }

    pub(super) fn note(complaint: impl FnOnce() -> ErrorClass<'static>) {
        // This fails only while the thread ends.
        _ = CURRENT.try_with(|current| {
            if let Some(overheard) = &mut *current.borrow_mut() {
                *overheard.0.entry(complaint()).or_default() += 1;
            }
        });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub(super) fn count(&self, complaint: ErrorClass<'_>) -> usize {
        let counts: &IndexMap<ErrorClass<'_>, usize> = &self.0;
        counts.get(&complaint).copied().unwrap_or(0)
    }

    /// Whether it has a complaint about a value more often than `other` has.
    pub(super) fn objects_more_than(&self, other: &Self) -> bool {
        self.0.iter().any(|(&complaint, &count)| {
            matches!(complaint, ErrorClass::Other(_)) && count > other.count(complaint)
        })
    }

    pub(super) fn duplicate_fields(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().filter_map(|complaint| match *complaint {
            ErrorClass::DuplicateField(name) => Some(name),
            _ => None,
        })
    }
}
