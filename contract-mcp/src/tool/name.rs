use std::collections::{HashMap, HashSet};

const MAX_LENGTH: usize = 64;

/// For each of some distinct names, a distinct one that every provider accepts. Those that are
/// acceptable already stay as they are.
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
            candidate = format!("{stem:.0$}{suffix}", MAX_LENGTH - suffix.len());
        }
        candidate
    };
    names.iter().map(rename).collect()
}

fn tidy(name: &str) -> String {
    let replaced =
        name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    // Gemini wants a letter or `_` first.
    let starts_badly = name.chars().next().is_none_or(|c| c.is_ascii_digit() || c == '-');
    starts_badly.then_some('_').into_iter().chain(replaced).take(MAX_LENGTH).collect()
}
