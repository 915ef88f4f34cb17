//! The built-in providers: one HTTP client, and a row of data for each service.
//!
//! `builder` finds a model's row in `services`, and its `target`. A request then goes through
//! `adapt`, which changes it until the server takes it, to `endpoint`, which sends it. `response` and
//! `stream` read what comes back, and `secrets` and `redact` make that safe to show.

mod adapt;
mod address;
mod auth;
mod builder;
mod clients;
mod endpoint;
mod extra;
mod redact;
mod registry;
mod response;
mod secrets;
mod services;
mod settings;
mod sse;
mod stream;
mod target;

pub use auth::AuthRequest;
pub use builder::ModelBuilder;
