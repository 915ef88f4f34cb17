//! What a response's headers say of the provider's rate limits.

/// The provider's rate limits, as one response gave them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RateLimits {}

impl RateLimits {
    /// Reads a response's headers, whose names are in lower case.
    pub fn from_headers<'a>(_headers: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self {}
    }
}
