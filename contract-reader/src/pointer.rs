//! The steps of a JSON Pointer (RFC 6901), which is how a [`Violation`](crate::Violation) names its
//! place.

/// A key as one step: `a/b` is `a~1b`.
pub fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The key that one step stands for.
pub fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}
