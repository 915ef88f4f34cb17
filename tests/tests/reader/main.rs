//! The reader as the loop and the wire use it. Its own tests are in `contract-reader`.

mod reports;
mod splits;
#[path = "../../../contract-reader/tests/reader/types.rs"]
mod types;
