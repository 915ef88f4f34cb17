//! Read a language model's reply as a Rust type: repair what has one meaning, and guess nothing.
//!
//! This crate is synchronous and sends nothing, so it works beside any client. `contract-runtime`
//! adds the model and the loop that asks again.
//!
//! ```
//! #[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
//! struct Person {
//!     name: String,
//!     age: u8,
//! }
//!
//! let person: Person = contract_reader::read("Sure! {name: 'Ada', age: '36',}")?;
//! assert_eq!(person, Person { name: "Ada".into(), age: 36 });
//! # Ok::<(), contract_reader::Violations>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Tell a model what to answer | [`Shape::notation`] in the prompt, and [`Shape::native`] for structured output |
//! | Read its reply | [`read`], or a [`Reader`] for run-time schemas, plain text and the list of [`Repair`]s |
//! | Follow a reply as it arrives | [`Reader::stream`] |
//! | Say what was wrong | The [`Violations`] of a [`Rejection`], and [`Shape::patch`] to ask for a part again |
#![warn(missing_debug_implementations)]

mod excerpt;
pub mod pointer;
mod reader;
mod shape;
mod violation;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use excerpt::excerpt;
pub use reader::{Input, Partial, PartialReader, Reader, Reading, Rejection, read};
pub use reader::{Repair, RepairKind};
pub use shape::{Dialect, SchemaError, Shape};
pub use violation::{Violation, Violations};

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// No lock here guards an invariant that a panic elsewhere could break, so poison is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
