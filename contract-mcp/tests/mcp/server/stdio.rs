use std::path::Path;

use contract_mcp::Program;

use super::{Response, State};

const FOLDER: &str = "FIXTURE_FOLDER";

/// This test binary again, running only [`serve`].
pub(super) fn program(folder: &Path) -> Program {
    Program::new(std::env::current_exe().unwrap())
        .args(["--exact", "server::stdio::serve", "--ignored", "--nocapture"])
        .env(FOLDER, folder)
}

#[test]
#[ignore = "not a test: the other tests run it as their child process"]
fn serve() {
    let Some(folder) = std::env::var_os(FOLDER) else { return };
    let state = State::new(folder.as_ref());
    state.log("processes", &std::process::id().to_string());
    for (name, _) in std::env::vars() {
        state.log("variables", &name);
    }
    // The harness has begun a line. Like many real servers' banners, it is not JSON.
    println!();
    for line in std::io::stdin().lines() {
        match state.respond(&serde_json::from_str(&line.unwrap()).unwrap()) {
            Response::Message(message) | Response::Rejection(message) => println!("{message}"),
            Response::Fault(fault) if fault != "hang" => std::process::exit(1),
            Response::Fault(_) | Response::Nothing => {}
        }
    }
    if !state.lines("stubborn").is_empty() {
        std::thread::sleep(std::time::Duration::from_secs(120));
    }
    // Before the harness can complain that nobody reads its summary.
    std::process::exit(0);
}
