//! Compile errors. Each case in `fail/` holds one mistake, and has the compiler's output beside it.
//!
//! After a change to a message, or of compiler, run with `TRYBUILD=overwrite` and read the diff.

#[rustversion::attr(not(stable(1.95)), ignore = "each compiler words its own notes differently")]
#[test]
fn each_mistake_gives_its_message() {
    trybuild::TestCases::new().compile_fail("fail/*.rs");
}

fn snapshots() -> Vec<(String, String)> {
    let paths = std::fs::read_dir("fail").unwrap().map(|entry| entry.unwrap().path());
    let cases = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    let read = |case: std::path::PathBuf| {
        let snapshot = std::fs::read_to_string(case.with_extension("stderr")).unwrap();
        (case.file_name().unwrap().display().to_string(), snapshot)
    };
    cases.map(read).collect()
}

#[test]
fn one_mistake_gives_one_error_in_the_users_own_file() {
    for (case, snapshot) in snapshots() {
        let is_message = |line: &&str| line.starts_with("error") || line.starts_with("warning");
        // A macro cannot see a trait, so the compiler finds the hook missing where it is called too.
        let expected = if case == "hook_not_in_the_trait.rs" { 2 } else { 1 };
        assert_eq!(snapshot.lines().filter(is_message).count(), expected, "{case}");
        let place = snapshot.lines().find(|line| line.contains("-->")).unwrap();
        assert!(place.contains(&case), "{case} is blamed on {place}");
    }
}

#[test]
fn no_snapshot_depends_on_other_crates_or_features() {
    for (case, snapshot) in snapshots() {
        for volatile in ["other types implement", "$CARGO", "$RUST"] {
            assert!(!snapshot.contains(volatile), "{case} mentions {volatile}");
        }
    }
}
