//! What a server has refused, so that it is not asked for it again.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::lock;
use crate::wire::{Call, Quirks};

/// How many refused schemas are remembered.
const SCHEMAS: usize = 256;

/// These are about one schema or one conversation, not about the server.
const PARTICULAR: Quirks = Quirks::NO_SCHEMA.with(Quirks::NO_SIGNATURES);

#[derive(Default)]
pub(super) struct Lessons {
    /// The quirks in which the server differs from its row. `NO_SCHEMA` says to look in `schemas`.
    differences: AtomicU16,
    schemas: Mutex<VecDeque<u64>>,
}

impl Lessons {
    pub(super) fn is_empty(&self) -> bool {
        self.differences.load(Relaxed) == 0
    }

    /// The quirks to toggle for this call.
    pub(super) fn recall(&self, call: &Call<'_>) -> Quirks {
        let known = Quirks(self.differences.load(Relaxed));
        let is_refused = known.has(Quirks::NO_SCHEMA)
            && fingerprint(call).is_some_and(|schema| lock(&self.schemas).contains(&schema));
        known.without(PARTICULAR).with(if is_refused { Quirks::NO_SCHEMA } else { Quirks::NONE })
    }

    /// Notes that `call` got through once these quirks were toggled.
    pub(super) fn learn(&self, call: &Call<'_>, toggled: Quirks) {
        if let Some(schema) = fingerprint(call).filter(|_| toggled.has(Quirks::NO_SCHEMA)) {
            let mut schemas = lock(&self.schemas);
            if !schemas.contains(&schema) {
                schemas.truncate(SCHEMAS - 1);
                schemas.push_front(schema);
            }
        }
        self.differences.fetch_or(toggled.0, Relaxed);
    }
}

/// Some servers take a schema only while no tool is declared.
fn fingerprint(call: &Call<'_>) -> Option<u64> {
    let subject = (call.schema()?.get(), call.request.tools.is_empty());
    Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(subject))
}
