//! Caps on what any number of calls may spend together.
//!
//! `ledger` decides whether a request fits, and `reservation` waits until it does.

mod ledger;
mod reservation;

use std::fmt;
use std::ops::AddAssign;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::transport::LONGEST_WAIT;
use crate::{Usage, lock};
use ledger::Ledger;
pub(crate) use reservation::Reservation;

/// Caps on the tokens, money and time of any number of calls. Clones share them.
///
/// A request's estimate is reserved before it is sent, and replaced by the true count after. A
/// request that does not fit only because of others' reservations waits for them. Without caps, a
/// budget just counts.
///
/// ```
/// # use std::time::Duration;
/// # use contract_model::Budget;
/// let budget = Budget::new().tokens(2_000_000).cost(50.0).time(Duration::from_secs(3600));
/// assert_eq!(budget.spent().usage.total(), 0);
/// ```
#[derive(Clone)]
#[doc(alias = "spending limit", alias = "usage limit")]
pub struct Budget(Arc<Shared>);

struct Shared {
    /// Counts up from one budget to the next.
    id: u64,
    ledger: Mutex<Ledger>,
    /// Held by the first request that waits, so that the rest queue behind it.
    queue: tokio::sync::Mutex<()>,
    /// Tells that request that the ledger has changed.
    changed: Notify,
}

/// What a [`Budget`]'s calls have spent, without what is only reserved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spent {
    /// The providers' counts. A request that was dropped, timed out or got no count is estimated.
    pub usage: Usage,
    /// What that cost, on the models that have [`Prices`](crate::Prices).
    pub cost: f64,
}

impl Spent {
    /// So many tokens, at this cost.
    pub fn new(usage: Usage, cost: f64) -> Self {
        Self { usage, cost }
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        self.usage += other.usage;
        self.cost += other.cost;
    }
}

impl Budget {
    /// A budget without caps.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(Shared {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            ledger: Mutex::default(),
            queue: tokio::sync::Mutex::default(),
            changed: Notify::new(),
        }))
    }

    /// Caps input and output tokens together. Past the cap, a call ends as
    /// [`Budget`](crate::ErrorKind::Budget).
    #[must_use]
    pub fn tokens(self, tokens: u64) -> Self {
        self.update(|ledger| ledger.max_tokens = Some(tokens));
        self
    }

    /// Caps the cost, in the currency of the models' [`Prices`](crate::Prices). A call to a model
    /// without prices is then a [`Config`](crate::ErrorKind::Config) error.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        // `max` also turns NaN, which nothing exceeds, into 0.
        self.update(|ledger| ledger.max_cost = Some(cost.max(0.0)));
        self
    }

    /// Caps the time, from now. Past it, a call ends as [`Timeout`](crate::ErrorKind::Timeout).
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        let deadline = Instant::now() + time.min(LONGEST_WAIT);
        self.update(|ledger| ledger.deadline = Some(deadline));
        self
    }

    /// Counts what an earlier run spent, so that a cap outlives a restart.
    #[must_use]
    pub fn already_spent(self, spent: Spent) -> Self {
        self.update(|ledger| ledger.spent += Spent::new(spent.usage, spent.cost.max(0.0)));
        self
    }

    /// What has been spent so far.
    pub fn spent(&self) -> Spent {
        lock(&self.0.ledger).spent
    }

    /// When the time is up, if it is capped.
    pub fn deadline(&self) -> Option<Instant> {
        lock(&self.0.ledger).deadline
    }

    pub(crate) fn caps_cost(&self) -> bool {
        lock(&self.0.ledger).max_cost.is_some()
    }

    /// Puts budgets in the one order that every request reserves in, so that no two requests can
    /// wait for each other. It is newest first: a call that waits for an inner budget then holds
    /// nothing of the outer one.
    pub(crate) fn sort(budgets: &mut Vec<Self>) {
        budgets.sort_unstable_by_key(|budget| std::cmp::Reverse(budget.0.id));
        budgets.dedup();
    }

    fn update(&self, change: impl FnOnce(&mut Ledger)) {
        change(&mut lock(&self.0.ledger));
        self.0.changed.notify_one();
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new()
    }
}

/// A budget equals its clones, and no other.
impl PartialEq for Budget {
    fn eq(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }
}

impl Eq for Budget {}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ledger = lock(&self.0.ledger);
        f.debug_struct("Budget")
            .field("tokens", &ledger.max_tokens)
            .field("cost", &ledger.max_cost)
            .field("deadline", &ledger.deadline)
            .field("spent", &ledger.spent)
            .finish()
    }
}
