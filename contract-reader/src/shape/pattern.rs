//! A compiled regular expression.

/// The longest text that a backtracking pattern is tried on, since it may take quadratic time.
const MAX_BACKTRACKED_BYTES: usize = 16 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// As the schema wrote it.
    pub(crate) source: String,
    pub(super) engine: RegexEngine,
}

#[derive(Clone, Debug)]
pub(super) enum RegexEngine {
    Linear(regex_automata::meta::Regex),
    /// For look-around and back-references.
    Backtracking(fancy_regex::Regex),
}

impl Pattern {
    /// Whether `text` is known to match.
    #[inline]
    pub(crate) fn matches(&self, text: &str) -> bool {
        self.decide(text) == Some(true)
    }

    /// Whether it would take too long to tell if `text` matches.
    pub(crate) fn is_undecided(&self, text: &str) -> bool {
        matches!(self.engine, RegexEngine::Backtracking(_)) && self.decide(text).is_none()
    }

    #[inline]
    fn decide(&self, text: &str) -> Option<bool> {
        match &self.engine {
            RegexEngine::Linear(regex) => Some(regex.is_match(text)),
            RegexEngine::Backtracking(_) if text.len() > MAX_BACKTRACKED_BYTES => None,
            RegexEngine::Backtracking(regex) => regex.is_match(text).ok(),
        }
    }
}
