//! Fixtures that the tests share.

pub mod fixtures;
pub mod limiter;
pub mod server;
