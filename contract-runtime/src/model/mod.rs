//! Models: the handle, the trait behind it, and what passes through.
//!
//! A request goes from a [`Model`] through `transport` (fallback, gate, retries) to a [`Provider`].
//! The built-in one is `http`, which speaks the formats in `wire`.

mod deltas;
mod error;
mod handle;
#[cfg(feature = "http")]
mod http;
mod name;
mod provider;
mod reply;
mod request;
mod transport;
mod wire;

pub use deltas::Deltas;
pub(crate) use deltas::Listener;
pub use error::{InvalidModel, ModelError};
pub use handle::Model;
#[cfg(feature = "http")]
pub use http::ModelBuilder;
pub use provider::Provider;
pub use reply::{Reply, Stop, Usage};
pub use request::{Request, ToolSpec};
pub(crate) use transport::Delivery;
pub use transport::Retry;
