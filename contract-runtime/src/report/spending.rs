use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::Attempt;
use crate::model::Usage;

/// What was spent on one model. Replays are not in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spending {
    /// How many attempts went to it.
    pub attempts: u64,
    /// Their tokens.
    pub usage: Usage,
    /// What they cost, or 0 if the model has no [`Prices`](crate::model::Prices).
    pub cost: f64,
}

/// Adds each attempt that went live to its model.
pub(super) fn add(models: &mut BTreeMap<Arc<str>, Spending>, attempts: &[Attempt]) {
    for attempt in attempts.iter().filter(|attempt| !attempt.replayed) {
        let Some(model) = &attempt.model else { continue };
        let spending = models.entry(model.clone()).or_default();
        spending.attempts += 1;
        spending.usage += attempt.usage();
        spending.cost += attempt.cost.unwrap_or(0.0);
    }
}
