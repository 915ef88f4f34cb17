//! What became of the latest requests, in the order that they were sent.
//!
//! The order of responses would mislead: errors come back sooner than replies, so a few stray
//! ones among many requests arrive in an unbroken run.

use std::collections::VecDeque;

use tokio::time::Instant;

const REMEMBERED: usize = 1024;

#[derive(Default)]
pub(super) struct History {
    /// The number of the oldest entry.
    oldest: u64,
    fates: VecDeque<Fate>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// In flight, answered, or turned down for a fault of its own.
    Admitted,
    /// A 429, for a request of so many tokens, with the end of its wait.
    Refused { tokens: u64, until: Instant },
    /// Any other passing fault.
    Failed,
}

impl Fate {
    pub(super) fn is_refused(self) -> bool {
        matches!(self, Self::Refused { .. })
    }
}

impl History {
    pub(super) fn next_number(&self) -> u64 {
        self.oldest + self.fates.len() as u64
    }

    /// Enters a request, and gives its number.
    pub(super) fn push(&mut self) -> u64 {
        if self.fates.len() == REMEMBERED {
            self.fates.pop_front();
            self.oldest += 1;
        }
        self.fates.push_back(Fate::Admitted);
        self.next_number() - 1
    }

    pub(super) fn set(&mut self, number: u64, fate: Fate) {
        if let Some(index) = self.index(number) {
            self.fates[index] = fate;
        }
    }

    pub(super) fn before(&self, number: u64) -> Option<Fate> {
        Some(self.fates[self.index(number.checked_sub(1)?)?])
    }

    /// The most requests that `match` among any `span` in a row that include `number`.
    pub(super) fn most_among(&self, span: usize, number: u64, matches: fn(Fate) -> bool) -> usize {
        let Some(index) = self.index(number) else { return 0 };
        let count_from = |start: usize| {
            self.fates.range(start..).take(span).filter(|fate| matches(**fate)).count()
        };
        (index.saturating_sub(span - 1)..=index).map(count_from).max().unwrap_or(0)
    }

    fn index(&self, number: u64) -> Option<usize> {
        let index = usize::try_from(number.checked_sub(self.oldest)?).ok()?;
        (index < self.fates.len()).then_some(index)
    }
}
