//! What a request has spent when it is dropped.

use crate::report::Log;
use crate::{Budget, Model};

/// Enters in the report what a request had spent, if it is dropped before its reply comes. It must
/// be dropped after the request.
pub(super) struct Meter<'a> {
    pub(super) budget: Budget,
    log: &'a Log,
    attempt: usize,
    model: &'a Model,
}

impl<'a> Meter<'a> {
    pub(super) fn new(log: &'a Log, attempt: usize, model: &'a Model) -> Self {
        Self { budget: Budget::new(), log, attempt, model }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        let spent = self.budget.spent();
        self.log.write(|report| {
            // A request that came to its end has its model noted, with what it spent.
            if let Some(attempt) = report.attempts.get_mut(self.attempt)
                && attempt.model.is_none()
            {
                attempt.model = Some(self.model.name().into());
                attempt.usage = spent.usage;
                attempt.cost = (spent.cost > 0.0).then_some(spent.cost);
            }
        });
    }
}
