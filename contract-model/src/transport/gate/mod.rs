//! The queue that all calls to one model share, and the permits that it gives out.
//!
//! This file waits, and the rest only decide, from the time that they are given. The first call in
//! the `queue` gets its permit once each of these allows it, as `state` works out:
//!
//! - `limits`: what the user has set.
//! - `meters`: what the provider's headers say, with a `meter` for each limit.
//! - `throttle`: what its 429s say, where headers do not explain them.
//! - `breaker`: whether it is out of order.

mod breaker;
mod health;
mod history;
mod limits;
mod meter;
mod meters;
mod queue;
mod refill;
mod round;
mod spacing;
mod state;
mod throttle;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::attempts::Attempts;
use crate::forecast::Estimate;
use crate::{ModelError, Provider, Reply, lock};
pub(crate) use limits::Limits;
use queue::Place;
use state::{InFlight, State, Turn};

/// Admits requests in the order that they came. It has no task or timer of its own, so it belongs
/// to no runtime: the first in the queue keeps the time.
#[derive(Default)]
pub(crate) struct Gate(Mutex<State>);

/// The right to have one request in flight. Dropping it lets the next one go.
pub(super) struct Permit<'a> {
    gate: &'a Gate,
    /// `None` once the gate has been told how it ended.
    request: Option<InFlight>,
}

/// A call in the queue. Dropping it leaves the queue.
struct Waiter<'a> {
    gate: &'a Gate,
    place: Place,
    wake: Arc<Notify>,
}

impl Gate {
    pub(super) fn adapt_to(&self, provider: &dyn Provider) {
        let (concurrency, has_headers) = (provider.concurrency(), provider.reports_rate_limits());
        let mut state = lock(&self.0);
        state.limits.provider_concurrency = concurrency;
        state.meters.expects_headers = has_headers;
    }

    pub(crate) fn set_limits(&self, change: impl FnOnce(&mut Limits)) {
        let mut state = lock(&self.0);
        change(&mut state.limits);
        state.queue.wake_first();
    }

    /// Waits for the call's turn, unless that would take longer than the call can afford.
    pub(super) async fn acquire(
        &self,
        call: &mut Attempts<'_>,
        estimate: Estimate,
    ) -> Result<Permit<'_>, ModelError> {
        let waiter = {
            let (mut state, now) = (lock(&self.0), Instant::now());
            let ticket = *call.ticket.get_or_insert_with(|| state.queue.new_ticket());
            if let Some(request) = state.arrive(now, call, estimate) {
                return Ok(Permit { gate: self, request: Some(request) });
            }
            let was_down = state.health.is_down();
            let place =
                Place { ticket, joined: now, due: call.not_before.unwrap_or(now), was_down };
            Waiter { gate: self, place, wake: state.queue.join(place) }
        };
        loop {
            let turn = lock(&self.0).turn(Instant::now(), waiter.place, call, estimate)?;
            match turn {
                Turn::Now(request) => return Ok(Permit { gate: self, request: Some(request) }),
                Turn::At(time) => _ = timeout_at(time, waiter.wake.notified()).await,
                Turn::Later => waiter.wake.notified().await,
            }
        }
    }

    pub(super) fn is_down(&self) -> bool {
        lock(&self.0).health.is_down()
    }

    pub(super) fn is_worth_trying(&self) -> bool {
        lock(&self.0).health.is_worth_trying(Instant::now())
    }

    /// A call has given up on the model. Those in the queue that have a fallback follow it.
    pub(super) fn gave_up(&self, error: &ModelError) {
        let mut state = lock(&self.0);
        let was_down = state.health.is_down();
        state.health.gave_up(Instant::now(), error);
        if state.health.is_down() && !was_down {
            state.queue.wake_all();
        }
    }

    /// Whether a new gate would act otherwise.
    #[cfg(feature = "http")]
    pub(crate) fn has_learnt(&self) -> bool {
        lock(&self.0).has_learnt()
    }

    #[cfg(feature = "http")]
    pub(crate) fn last_used(&self) -> Option<Instant> {
        lock(&self.0).last_used
    }
}

impl Permit<'_> {
    pub(super) fn answered(mut self, reply: &Reply) {
        if let Some(request) = self.request.take() {
            lock(&self.gate.0).answered(Instant::now(), &request, reply);
        }
    }

    /// Says whether the failure is excused, as the provider's state and no fault of this request.
    pub(super) fn failed(
        mut self,
        error: &ModelError,
        wait: Duration,
        call: &Attempts<'_>,
    ) -> bool {
        let Some(request) = self.request.take() else { return false };
        lock(&self.gate.0).failed(Instant::now(), &request, error, wait, call)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        if self.request.is_some() {
            lock(&self.gate.0).release(Instant::now());
        }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        lock(&self.gate.0).queue.leave(self.place);
    }
}
