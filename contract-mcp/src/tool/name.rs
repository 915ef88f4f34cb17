use std::collections::{HashMap, HashSet};

use contract_runtime::model::ToolSpec;

/// For each of some distinct names, a distinct one that every provider accepts. Those that are
/// acceptable already stay as they are: `a.b` and `a_b` become `a_b_2` and `a_b`.
pub(crate) fn portable_names(names: &[String]) -> Vec<String> {
    let mut taken: HashSet<_> = names.iter().filter(|name| tidy(name) == **name).cloned().collect();
    let mut counts = HashMap::new();
    let rename = |name: &String| {
        let stem = tidy(name);
        if stem == *name {
            return stem;
        }
        let count = counts.entry(stem.clone()).or_insert(1_usize);
        let mut candidate = stem.clone();
        while !taken.insert(candidate.clone()) {
            *count += 1;
            let suffix = format!("_{count}");
            let room = ToolSpec::MAX_NAME_LEN - suffix.len();
            candidate = format!("{stem:.room$}{suffix}");
        }
        candidate
    };
    names.iter().map(rename).collect()
}

/// `files.read` becomes `files_read`, and `2fa` becomes `_2fa`.
fn tidy(name: &str) -> String {
    let is_allowed = |c: char| ToolSpec::is_valid_name(c.encode_utf8(&mut [0; 4]));
    let mut tidied = name.replace(|c| !is_allowed(c), "_");
    // Gemini wants a letter or `_` first.
    if !tidied.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        tidied.insert(0, '_');
    }
    tidied.truncate(ToolSpec::MAX_NAME_LEN);
    tidied
}
