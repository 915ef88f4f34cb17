//! A request's claim on its budgets, from before it is sent until its cost is known.

use super::Budget;
use super::ledger::Amount;
use crate::forecast::Estimate;
use crate::{ModelError, Prices, Usage, lock};

/// Dropping it gives back what was reserved.
pub(crate) struct Reservation<'a> {
    held: Vec<(&'a Budget, Amount)>,
    pub(crate) estimate: Estimate,
    prices: Option<Prices>,
}

impl<'a> Reservation<'a> {
    /// Waits for room in each of `budgets`, which are in the order of [`Budget::sort`].
    pub(crate) async fn new(
        budgets: &'a [Budget],
        estimate: Estimate,
        prices: Option<Prices>,
    ) -> Result<Self, ModelError> {
        let mut reservation = Self { held: Vec::new(), estimate, prices };
        for budget in budgets {
            let _first_in_line = budget.0.queue.lock().await;
            let amount = loop {
                let reserved = lock(&budget.0.ledger).reserve(estimate, prices)?;
                match reserved {
                    Some(amount) => break amount,
                    None => budget.0.changed.notified().await,
                }
            };
            reservation.held.push((budget, amount));
        }
        Ok(reservation)
    }

    /// Lets what a whole reply took inform later reservations.
    pub(crate) fn learn(&self, usage: Usage) {
        for (budget, _) in &self.held {
            lock(&budget.0.ledger).forecast.learn(self.estimate, usage);
        }
    }

    pub(crate) fn charge(&self, usage: Usage) {
        for (budget, _) in &self.held {
            lock(&budget.0.ledger).charge(usage, self.prices);
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        for (budget, amount) in &self.held {
            budget.update(|ledger| ledger.release(*amount));
        }
    }
}
