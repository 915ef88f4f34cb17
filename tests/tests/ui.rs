//! Compile errors, and programs that must compile. Each failing case holds one mistake.
//!
//! After a change to a message, or of compiler, run with `TRYBUILD=overwrite` and read the diff.

#[test]
fn ui() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/fail/*.rs");
    cases.pass("tests/ui/pass/*.rs");
}

#[test]
fn one_mistake_gives_one_error() {
    for entry in std::fs::read_dir("tests/ui/fail").unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "stderr") {
            let snapshot = std::fs::read_to_string(&path).unwrap();
            let is_message = |line: &&str| line.starts_with("error") || line.starts_with("warning");
            assert_eq!(snapshot.lines().filter(is_message).count(), 1, "{}", path.display());
        }
    }
}
