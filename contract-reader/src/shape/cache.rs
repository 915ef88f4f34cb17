//! Compiled shapes, kept so that a call does not compile its own.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use super::{SchemaError, Shape};
use crate::lock;

type Compilation = Result<Shape, SchemaError>;
/// It is bounded by the number of types in the program.
pub(super) type ByType = Mutex<BTreeMap<TypeId, Compilation>>;

/// How many run-time schemas are kept, and the most bytes that one of them may have.
const RECENT: usize = 32;
const MAX_KEPT_BYTES: usize = 256 << 10;

/// The shape of a type. After a thread's first use of it, this takes no lock.
pub(super) fn of_type(id: TypeId, compile: fn() -> Compilation) -> Compilation {
    static SHARED: ByType = Mutex::new(BTreeMap::new());
    thread_local! {
        static LOCAL: RefCell<BTreeMap<TypeId, Compilation>> = const { RefCell::new(BTreeMap::new()) };
    }

    if let Ok(Some(hit)) = LOCAL.try_with(|local| local.borrow().get(&id).cloned()) {
        return hit;
    }
    let compiled = in_table(&SHARED, id, compile);
    // This fails only while the thread ends.
    _ = LOCAL.try_with(|local| local.borrow_mut().insert(id, compiled.clone()));
    compiled
}

pub(super) fn in_table(
    table: &ByType,
    id: TypeId,
    compile: impl FnOnce() -> Compilation,
) -> Compilation {
    let known = lock(table).get(&id).cloned();
    known.unwrap_or_else(|| {
        // Not under the lock, since this may run the user's `JsonSchema` impl.
        let compiled = compile();
        lock(table).entry(id).or_insert(compiled).clone()
    })
}

/// The shape of a run-time schema. The key is its text, since `Value`s that differ in the order of
/// their fields are equal.
pub(super) fn of_text(text: String, compile: impl FnOnce() -> Compilation) -> Compilation {
    static KEPT: Mutex<VecDeque<(String, Shape)>> = Mutex::new(VecDeque::new());

    if let Some((_, shape)) = lock(&KEPT).iter().find(|(kept, _)| *kept == text) {
        return Ok(shape.clone());
    }
    let shape = compile()?;
    if text.len() <= MAX_KEPT_BYTES {
        let mut kept = lock(&KEPT);
        kept.truncate(RECENT - 1);
        kept.push_front((text, shape.clone()));
    }
    Ok(shape)
}
