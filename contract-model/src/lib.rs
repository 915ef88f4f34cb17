//! Get one reply from a language model: clients, retries, rate limits and fallback.
//!
//! A [`Request`] goes from a [`Model`] through `transport` (fallback, rate limits, retries) to a
//! [`Provider`], and a [`Reply`] comes back. The built-in provider is `http`, which speaks the
//! formats in `wire`.
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_debug_implementations)]

mod adaptation;
mod budget;
mod delivery;
mod deltas;
mod error;
mod forecast;
#[cfg(feature = "http")]
mod http;
mod kind;
pub mod message;
mod model;
mod name;
mod prices;
mod provider;
mod reply;
mod request;
mod transport;
mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use adaptation::Adaptation;
pub use budget::{Budget, Spent};
pub use delivery::{Delivery, SendOptions};
pub use deltas::{Deltas, Listener};
pub use error::{InvalidModel, InvalidRequest, ModelError};
#[cfg(feature = "http")]
pub use http::{AuthRequest, ModelBuilder};
pub use kind::ErrorKind;
pub use model::Model;
pub use name::PREFIXES;
pub use prices::Prices;
pub use provider::Provider;
pub use reply::{Reply, Stop, Usage};
pub use request::{Effort, Request, Sampling, ToolSpec};
pub use transport::{Backoff, RateLimits, Retry};

/// The future that a [`Provider`] returns.
pub use futures_core::future::BoxFuture;

use contract_reader::{Shape, excerpt};

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The target of every span and event.
const TARGET: &str = "contract";

/// No lock here guards an invariant that a panic elsewhere could break, so poison is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
