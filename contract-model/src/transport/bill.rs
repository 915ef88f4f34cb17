//! What requests cost, however they end.

use std::sync::Arc;

use super::Route;
use super::relay::Relay;
use crate::budget::Reservation;
use crate::{Delivery, ErrorKind, ModelError, Prices, Reply, Usage};

/// The sum of one delivery's requests.
pub(super) struct Tally {
    /// The model that is being asked, and its prices.
    model: Arc<str>,
    prices: Option<Prices>,
    requests: u32,
    usage: Usage,
    cost: Option<f64>,
}

impl Tally {
    pub(super) fn new(route: &Route) -> Self {
        let model = route.name.clone();
        Self { model, prices: route.prices, requests: 0, usage: Usage::default(), cost: None }
    }

    pub(super) fn turn_to(&mut self, route: &Route) {
        (self.model, self.prices) = (route.name.clone(), route.prices);
    }

    pub(super) fn close(self, reply: Result<Reply, ModelError>) -> Delivery {
        let Self { model, requests, usage, cost, .. } = self;
        Delivery { reply, model, resends: requests.saturating_sub(1), usage, cost }
    }

    fn add(&mut self, usage: Usage) {
        self.requests = self.requests.saturating_add(1);
        self.usage += usage;
        if let Some(prices) = self.prices {
            *self.cost.get_or_insert(0.0) += prices.cost(usage);
        }
    }
}

/// One request in flight. Dropping it charges the tally and the budgets, by estimate if the call
/// was dropped before the bill was settled.
pub(super) struct Bill<'a> {
    tally: &'a mut Tally,
    reservation: Reservation<'a>,
    relay: Option<&'a Relay>,
    settled: Option<Usage>,
}

impl<'a> Bill<'a> {
    pub(super) fn open(
        tally: &'a mut Tally,
        reservation: Reservation<'a>,
        relay: Option<&'a Relay>,
    ) -> Self {
        Self { tally, reservation, relay, settled: None }
    }

    pub(super) fn settle(mut self, result: &Result<Reply, ModelError>) {
        match result {
            Ok(reply) => {
                let usage = match reply.usage.total() {
                    0 => Usage::new(self.reservation.estimate.input, reply.estimated_tokens()),
                    _ => reply.usage,
                };
                self.reservation.learn(usage);
                self.settled = Some(usage);
            }
            // The model may have been at work, and then the provider charges for it.
            Err(error) if error.kind() == ErrorKind::Timeout || self.streamed() > 0 => {}
            Err(_) => self.settled = Some(Usage::default()),
        }
    }

    fn streamed(&self) -> u64 {
        self.relay.map_or(0, Relay::estimated_tokens)
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        let so_far = || Usage::new(self.reservation.estimate.input, self.streamed());
        let usage = self.settled.unwrap_or_else(so_far);
        self.reservation.charge(usage);
        self.tally.add(usage);
    }
}
