//! The loop: what is sent after a rejected answer, when, and how it ends.

mod bounds;
mod patches;
mod schedule;
mod stops;
mod wording;

use contract_runtime::{Result, contract};
use contract_tests::fixtures::Person;

/// Extract the person.
#[contract]
async fn extract(text: &str) -> Result<Person>;

/// An answer that fails the type, and differs for each `n`.
fn too_old(n: usize) -> String {
    format!(r#"{{"name": "Ada", "age": {}}}"#, 130 + n)
}
