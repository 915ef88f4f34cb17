//! Fixtures that the tests share.

pub mod fixtures;
pub mod limiter;
#[cfg(doctest)]
mod manual;
pub mod scenario;
pub mod server;
