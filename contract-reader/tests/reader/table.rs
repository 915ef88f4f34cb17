//! Checks many replies at once, and reports all that go wrong.

use contract_reader::{Reader, Shape, read};

use crate::types::Answer;

pub(crate) fn reader<T: Answer>() -> Reader {
    Reader::new(Shape::of::<T>().unwrap())
}

/// Each of `replies` reads as the JSON in `expected`.
#[track_caller]
pub(crate) fn all_read_as<T: Answer>(expected: &str, replies: &[&str]) {
    each_reads::<T>(&replies.iter().map(|&reply| (reply, expected)).collect::<Vec<_>>());
}

/// Each reply reads as the JSON beside it.
#[track_caller]
pub(crate) fn each_reads<T: Answer>(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(reply, expected)| {
        let outcome = read::<T>(reply);
        let is_right = outcome.as_ref().ok() == Some(&serde_json::from_str(expected).unwrap());
        (!is_right).then(|| format!("\n{reply}\n    gave {outcome:?}"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
pub(crate) fn none_reads<T: Answer>(replies: &[&str]) {
    let wrong = replies.iter().filter_map(|reply| {
        read::<T>(reply).ok().map(|value| format!("\n{reply}\n    gave {value:?}"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
