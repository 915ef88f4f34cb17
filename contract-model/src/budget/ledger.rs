//! One budget's accounts, and whether a request fits in them.

use tokio::time::Instant;

use super::Spent;
use crate::forecast::{Estimate, Forecast};
use crate::{ErrorKind, ModelError, Prices, Usage};

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) max_tokens: Option<u64>,
    pub(super) max_cost: Option<f64>,
    pub(super) deadline: Option<Instant>,
    pub(super) spent: Spent,
    pub(super) forecast: Forecast,
    reserved: Amount,
    reservations: usize,
}

/// Tokens, and what they cost.
#[derive(Clone, Copy, Default)]
pub(super) struct Amount {
    tokens: u64,
    cost: f64,
}

impl Amount {
    fn of(usage: Usage, prices: Option<Prices>) -> Self {
        Self { tokens: usage.total(), cost: prices.map_or(0.0, |prices| prices.cost(usage)) }
    }

    fn plus(self, other: Self) -> Self {
        Self { tokens: self.tokens.saturating_add(other.tokens), cost: self.cost + other.cost }
    }
}

impl Ledger {
    /// Reserves the most that a request may take, or gives `None` if it must wait for others.
    ///
    /// The most decides only who goes together. What is likely decides who goes at all, so a
    /// generous `max_tokens` leaves no part of the budget unused. With 1,000 tokens left, requests
    /// that may take 600 and have been taking 100 go one at a time, until fewer than 100 are left.
    pub(super) fn reserve(
        &mut self,
        estimate: Estimate,
        prices: Option<Prices>,
    ) -> Result<Option<Amount>, ModelError> {
        let is_alone = self.reservations == 0;
        let likely = Amount::of(self.forecast.likely(estimate), prices);
        if let Some(error) = self.overdraft(likely) {
            // The first count may yet show that it fits.
            return if is_alone || self.forecast.is_informed() { Err(error) } else { Ok(None) };
        }
        let most = Amount::of(self.forecast.at_most(estimate), prices);
        let reserved = self.reserved.plus(most);
        if !is_alone && self.overdraft(reserved).is_some() {
            return Ok(None);
        }
        self.reserved = reserved;
        self.reservations += 1;
        Ok(Some(most))
    }

    pub(super) fn release(&mut self, amount: Amount) {
        self.reservations -= 1;
        self.reserved.tokens = self.reserved.tokens.saturating_sub(amount.tokens);
        self.reserved.cost -= amount.cost;
        if self.reservations == 0 {
            // Rounding errors must not add up over a long job.
            self.reserved = Amount::default();
        }
    }

    pub(super) fn charge(&mut self, usage: Usage, prices: Option<Prices>) {
        self.spent += Spent::new(usage, Amount::of(usage, prices).cost);
    }

    /// The error for the cap that spending `more` would pass, if any.
    fn overdraft(&self, more: Amount) -> Option<ModelError> {
        let (tokens, cost) = (self.spent.usage.total(), self.spent.cost);
        let message = if let Some(cap) = self.max_tokens
            && tokens.saturating_add(more.tokens) > cap
        {
            format!("{tokens} of {cap} tokens are spent, and a request needs about {}", more.tokens)
        } else if let Some(cap) = self.max_cost
            && cost + more.cost > cap
        {
            format!("{cost:.4} of {cap} is spent, and a request costs about {:.4}", more.cost)
        } else {
            return None;
        };
        Some(ModelError::new(ErrorKind::Budget, message))
    }
}
