//! The built-in providers: one HTTP client, and a row of data for each service.

// The `http` feature alone builds the client and no service.
#![cfg_attr(not(feature = "openai"), allow(dead_code, unused_imports))]

mod builder;
mod clients;
mod endpoint;
mod extra;
mod lessons;
mod registry;
mod response;
mod secrets;
mod services;
mod sse;

pub use builder::ModelBuilder;
