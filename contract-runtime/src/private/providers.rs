//! The attribute checks a literal `model = "provider/name"`, and so needs the prefixes too. This
//! keeps the two lists from drifting apart.

use crate::model::PREFIXES;

const _: () = assert!(
    are_equal(PREFIXES, &contract_macros::providers!()),
    "`PROVIDERS` in contract-macros/src/check/values.rs must be the list in contract-model/src/name.rs"
);

const fn are_equal(one: &[&str], other: &[&str]) -> bool {
    match (one, other) {
        ([a, one @ ..], [b, other @ ..]) => {
            is_same(a.as_bytes(), b.as_bytes()) && are_equal(one, other)
        }
        _ => one.is_empty() && other.is_empty(),
    }
}

/// `==` on strings cannot be used in a constant.
const fn is_same(one: &[u8], other: &[u8]) -> bool {
    match (one, other) {
        ([a, one @ ..], [b, other @ ..]) => *a == *b && is_same(one, other),
        _ => one.is_empty() && other.is_empty(),
    }
}
