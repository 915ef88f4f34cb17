//! Gets one reply from a provider, whatever it takes.
//!
//! `send` starts a delivery on a `task`. `fallback` picks each route in turn, and `sending` makes
//! the attempts on it: a reservation in the budgets, a permit from the `gate`, and the request.
//! `attempts` decides after each failure whether there is another.

mod attempts;
mod backoff;
mod bill;
mod fallback;
mod gate;
mod headers;
mod relay;
mod retry;
mod send;
mod sending;
mod task;
mod wrapper;

use std::sync::Arc;
use std::time::Duration;

pub use backoff::Backoff;
pub(crate) use gate::{Gate, Limits};
pub use headers::RateLimits;
pub use retry::Retry;
pub(crate) use send::{complete, send};

use crate::{Prices, Provider};

/// Longer waits are cut to this, so that adding one to an instant cannot overflow.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// One provider, with the policy and the gate that its requests go through.
#[derive(Clone)]
pub(crate) struct Route {
    pub(crate) name: Arc<str>,
    pub(crate) provider: Arc<dyn Provider>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) retry: Retry,
    /// `None` until the user sets one.
    pub(crate) timeout: Option<Duration>,
    pub(crate) prices: Option<Prices>,
}

impl Route {
    pub(crate) fn new(provider: Arc<dyn Provider>, gate: Arc<Gate>) -> Self {
        gate.adapt_to(&*provider);
        let name = provider.name().into();
        Self { name, provider, gate, retry: Retry::default(), timeout: None, prices: None }
    }
}
