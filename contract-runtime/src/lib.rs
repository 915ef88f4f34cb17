//! Make a language model deliver a function's declared return type.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod kind;
pub mod model;
pub mod prompt;
mod reader;
mod shape;
pub mod tools;
mod violation;

pub use kind::ErrorKind;
pub use model::Model;
pub use prompt::{Media, Prompt};
pub use reader::{Partial, Repair, read};
pub use shape::{SchemaError, Shape};
pub use violation::{Violation, Violations};

/// The future that a [`Provider`](model::Provider) or a [`Tool`](tools::Tool) returns.
pub use futures_core::future::BoxFuture;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
