//! The caller's side of a delivery.

use std::sync::Arc;

use tokio::time::{Instant, timeout_at};

use super::bill::Tally;
use super::relay::Relay;
use super::sending::Sending;
use super::task::Task;
use super::{RateLimits, Route, fallback, wrapper};
use crate::{Budget, Delivery, Deltas, ErrorKind, ModelError, Reply, Request, SendOptions};

/// Delivers a request over `routes`, which is never empty.
pub(crate) async fn send(
    routes: &Arc<[Route]>,
    request: &Arc<Request>,
    options: SendOptions,
) -> Delivery {
    run(routes, request.clone(), options, false).await
}

/// Delivers a request for a caller that may be another model's provider.
pub(crate) async fn complete(
    routes: &Arc<[Route]>,
    request: &Request,
    deltas: Option<&Deltas>,
) -> Result<Reply, ModelError> {
    let terms = wrapper::take_over();
    let options =
        SendOptions { deltas: deltas.cloned(), deadline: terms.deadline, budgets: Vec::new() };
    let mut result =
        run(routes, Arc::new(request.clone()), options, terms.has_fallback).await.reply;
    wrapper::hand_back(&result);
    // This model has kept to the limits and made the attempts. The outer one must not do so again.
    match &mut result {
        Ok(reply) => reply.rate_limits = RateLimits::default(),
        Err(error) => error.0.rate_limits = RateLimits::default(),
    }
    result.map_err(ModelError::permanent)
}

async fn run(
    routes: &Arc<[Route]>,
    request: Arc<Request>,
    options: SendOptions,
    has_fallback: bool,
) -> Delivery {
    let SendOptions { deltas, deadline, mut budgets } = options;
    wrapper::leave_out_reserved(&mut budgets);
    Budget::sort(&mut budgets);
    let (relay, outlet) = deltas.map(Relay::to).unzip();
    let tally = Tally::new(&routes[0]);
    let sending = Sending { request, relay, budgets, deadline, tally };

    let mut task = Task::start(Box::pin(deliver(routes.clone(), sending, has_fallback)));
    if let Some(outlet) = outlet {
        outlet.drain().await;
    }
    task.join().await.unwrap_or_else(|| {
        let error = ModelError::transport("the runtime that the call began on has shut down");
        Tally::new(&routes[0]).close(Err(error))
    })
}

/// Holds the delivery to its budgets' prices and time.
async fn deliver(routes: Arc<[Route]>, mut sending: Sending, has_fallback: bool) -> Delivery {
    if let Some(route) = routes.iter().find(|route| route.prices.is_none())
        && sending.budgets.iter().any(Budget::caps_cost)
    {
        let message = format!("the budget caps the cost, so {} needs `with_prices`", route.name);
        return sending.tally.close(Err(ModelError::new(ErrorKind::Config, message)));
    }
    let time_is_up = || Err(ModelError::new(ErrorKind::Timeout, "the budget's time is up"));
    let reply = match sending.budgets.iter().filter_map(Budget::deadline).min() {
        None => fallback::try_each(&routes, &mut sending, has_fallback).await,
        Some(end) if end <= Instant::now() => time_is_up(),
        Some(end) => {
            let reply = fallback::try_each(&routes, &mut sending, has_fallback);
            timeout_at(end, reply).await.unwrap_or_else(|_| time_is_up())
        }
    };
    sending.tally.close(reply)
}
