//! The reader as the loop and the wire use it. Its own tests are in `contract-reader`.

mod reports;
mod splits;
#[expect(unused_imports, reason = "only the reader's own tests declare further types")]
#[path = "../../../contract-reader/tests/reader/types.rs"]
mod types;
