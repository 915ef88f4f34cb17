//! Make a language model deliver a function's declared return type.
#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod ask;
mod call;
mod check;
mod error;
mod kind;
pub mod model;
pub mod options;
pub mod prompt;
mod reader;
mod recording;
mod remedy;
pub mod report;
mod scope;
mod shape;
pub mod testing;
pub mod tools;
mod trace;
mod util;
mod violation;

pub use call::{CallExt, Contract, Event, Events, Scoped, WithReport};
pub use check::Outcome;
pub use error::{Error, Result};
pub use kind::ErrorKind;
pub use model::Model;
pub use options::Policy;
pub use prompt::{Media, Prompt};
pub use reader::{Partial, Repair, RepairKind, read};
pub use recording::Recording;
pub use report::{Report, Statistics};
pub use scope::RetryReason;
pub use shape::{SchemaError, Shape};
use util::{excerpt, lock};
pub use violation::{Violation, Violations};

#[doc = include_str!("private/contract.md")]
pub use contract_macros::contract;
#[doc = include_str!("private/tool.md")]
pub use contract_macros::tool;

/// The future that a [`Provider`](model::Provider) or a [`Tool`](tools::Tool) returns.
pub use futures_core::future::BoxFuture;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
