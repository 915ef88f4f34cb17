//! Record and replay.

mod files;
mod replay;
mod resume;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use contract_runtime::tools::{self, FnTool};
use contract_runtime::{Result, contract};
use contract_tests::fixtures::Person;
use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::TempDir;

/// Extract the person.
#[contract(tries = 1)]
async fn extract(text: &str) -> Result<Person>;

/// Do it.
#[contract(tries = 1, tools = [&tool], skip(tool))]
async fn agent(tool: FnTool<'_>) -> Result<Person>;

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

/// A tool named `act` that counts its runs, and never ends if it `hangs`.
fn counting(runs: &AtomicUsize, hangs: bool) -> FnTool<'_> {
    tools::from_fn("act", "Act.", move |Nothing {}| async move {
        let run = runs.fetch_add(1, Ordering::Relaxed);
        if hangs {
            std::future::pending::<()>().await;
        }
        Ok::<_, String>(run)
    })
}

fn new_path() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("recordings/calls.json");
    (folder, path)
}
