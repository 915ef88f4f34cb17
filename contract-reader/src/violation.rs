//! What is wrong with a value, and where.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::BoxError;

/// One broken rule, at one place in a value.
///
/// ```
/// # use contract_reader::Violation;
/// let violation = Violation::new("must be the sum of the items").at("/total");
/// assert_eq!(violation.to_string(), "/total: must be the sum of the items");
/// ```
#[derive(Clone, Serialize)]
pub struct Violation {
    pointer: String,
    /// The pointer less the reply's own text, if the reader made it.
    #[serde(skip)]
    masked: Option<Box<str>>,
    rule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    found: Option<Box<str>>,
    /// The source text of the check that raised it, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<Cow<'static, str>>,
    #[serde(skip)]
    abort: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Violation {
    /// A violation of `rule` by the value as a whole. The model reads the rule, so say what to do.
    pub fn new(rule: impl Into<String>) -> Self {
        let (pointer, rule) = (String::new(), rule.into());
        Self { pointer, masked: None, rule, found: None, check: None, abort: None }
    }

    /// Ends the call with `ErrorKind::Aborted`, because the check itself could
    /// not run. The model never hears of it.
    pub fn abort(error: impl Into<BoxError>) -> Self {
        Self { abort: Some(error.into().into()), ..Self::new("the check could not run") }
    }

    /// Names the place, as a JSON Pointer such as `/items/3/qty`.
    #[must_use]
    pub fn at(mut self, pointer: impl Into<String>) -> Self {
        (self.pointer, self.masked) = (pointer.into(), None);
        self
    }

    /// The place, as a JSON Pointer. It is empty for the value as a whole.
    ///
    /// Where a reply did not fit its type, `Display` and `Debug` show `*` for each key that is no
    /// field, such as a map's, to keep replies out of logs.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// What was expected there.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// What the reply held there instead. `Display` and `Debug` leave it out, to keep replies out
    /// of logs.
    pub fn found(&self) -> Option<&str> {
        self.found.as_deref()
    }

    /// The source text of the check that raised it, or `None` if the reply did not fit the type.
    pub fn check(&self) -> Option<&str> {
        self.check.as_deref()
    }

    /// Puts `pointer` before its own. `Display` and `Debug` show `masked` in its place, which is for
    /// a pointer that holds a reply's text.
    #[must_use]
    pub fn under(mut self, pointer: &str, masked: &str) -> Self {
        self.masked = Some([masked, self.shown_pointer()].concat().into());
        self.pointer.insert_str(0, pointer);
        self
    }

    /// Puts `name` in place of its pointer's first step: `/0/qty` becomes `/name/qty`.
    #[must_use]
    pub fn with_first_step(mut self, name: &str) -> Self {
        let renamed = |pointer: &str| {
            let rest = pointer.match_indices('/').nth(1).map_or("", |(at, _)| &pointer[at..]);
            format!("/{name}{rest}")
        };
        self.masked = Some(renamed(self.shown_pointer()).into());
        self.pointer = renamed(&self.pointer);
        self
    }

    /// As `Display` has it, but with the real pointer, for the model.
    pub fn unmasked(&self) -> String {
        located(&self.pointer, &self.rule)
    }

    fn shown_pointer(&self) -> &str {
        self.masked.as_deref().unwrap_or(&self.pointer)
    }

    /// Says what the reply held there.
    #[must_use]
    pub fn with_found(mut self, found: impl Into<String>) -> Self {
        self.found = Some(found.into().into_boxed_str());
        self
    }

    /// Names the check that raised it.
    #[must_use]
    pub fn raised_by(mut self, check: impl Into<Cow<'static, str>>) -> Self {
        self.check = Some(check.into());
        self
    }

    /// The error that was given to [`abort`](Self::abort).
    pub fn abort_cause(&self) -> Option<&Arc<dyn std::error::Error + Send + Sync>> {
        self.abort.as_ref()
    }
}

/// `text`, after its pointer if it has one.
pub(crate) fn located(pointer: &str, text: &dyn fmt::Display) -> String {
    let separator = if pointer.is_empty() { "" } else { ": " };
    format!("{}{separator}{text}", crate::excerpt(pointer, 200))
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&located(self.shown_pointer(), &self.rule))
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Violation {}

impl From<String> for Violation {
    fn from(rule: String) -> Self {
        Self::new(rule)
    }
}

impl From<&str> for Violation {
    fn from(rule: &str) -> Self {
        Self::new(rule)
    }
}

/// Every violation found in one value. It derefs to a slice.
///
/// ```
/// # use contract_reader::{Violation, Violations};
/// fn no_blanks(words: &[String]) -> Result<(), Violations> {
///     let blanks = words.iter().enumerate().filter(|(_, word)| word.is_empty());
///     blanks
///         .map(|(i, _)| Violation::new("must not be blank").at(format!("/{i}")))
///         .collect::<Violations>()
///         .into_result()
/// }
/// assert!(no_blanks(&["a".into()]).is_ok());
/// ```
#[derive(Clone, Default, Serialize)]
pub struct Violations(Vec<Violation>);

impl Violations {
    /// No violations yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one.
    pub fn push(&mut self, violation: Violation) {
        self.0.push(violation);
    }

    /// `Ok` if there are none, as a check returns it.
    pub fn into_result(self) -> Result<(), Self> {
        if self.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl std::ops::Deref for Violations {
    type Target = [Violation];

    fn deref(&self) -> &[Violation] {
        &self.0
    }
}

impl<V: Into<Violation>> From<V> for Violations {
    fn from(violation: V) -> Self {
        Self(vec![violation.into()])
    }
}

impl FromIterator<Violation> for Violations {
    fn from_iter<I: IntoIterator<Item = Violation>>(violations: I) -> Self {
        Self(violations.into_iter().collect())
    }
}

impl Extend<Violation> for Violations {
    fn extend<I: IntoIterator<Item = Violation>>(&mut self, violations: I) {
        self.0.extend(violations);
    }
}

impl IntoIterator for Violations {
    type Item = Violation;
    type IntoIter = std::vec::IntoIter<Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Violations {
    type Item = &'a Violation;
    type IntoIter = std::slice::Iter<'a, Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// The first few, one to a line.
impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        for (i, violation) in self.iter().take(SHOWN).enumerate() {
            write!(f, "{}- {violation}", if i == 0 { "" } else { "\n" })?;
        }
        match self.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n- and {more} more"),
        }
    }
}

impl fmt::Debug for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Violations {}
