//! Gets one reply from a provider, whatever it takes: fallback, the gate and retries.
//!
//! This file and `gate` wait. The rest only decide, from the time that they are given.

mod backoff;
mod bill;
mod gate;
mod headers;
mod health;
mod limits;
mod pace;
mod relay;
mod retry;
mod task;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::{Budget, Prices, SendOptions, Usage, budget::Reservation, forecast::Estimate};
pub use backoff::Backoff;
pub(super) use gate::Gate;
pub use headers::RateLimits;
pub(super) use limits::Limits;
use retry::Attempts;
pub(crate) use retry::LONGEST_WAIT;
pub use retry::Retry;
use {bill::Bill, relay::Relay, task::Task};

use super::{Delivery, ModelError, Provider, Reply, Request};
use crate::{ErrorKind, TARGET};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// One provider, with the policy and the gate that its requests go through.
#[derive(Clone)]
pub(super) struct Route {
    pub(super) name: Arc<str>,
    pub(super) provider: Arc<dyn Provider>,
    pub(super) gate: Arc<Gate>,
    pub(super) retry: Retry,
    pub(super) timeout: Duration,
    pub(super) prices: Option<Prices>,
}

/// One request on its way.
struct Errand<'a> {
    request: &'a Request,
    relay: Option<&'a Relay>,
    budgets: &'a [Budget],
    usage: Usage,
    cost: Option<f64>,
    deadline: Option<Instant>,
    sent: u32,
}

/// The routes in the order to try them: one that is known to be down comes after those that are not.
struct Choices<'a> {
    rest: std::slice::Iter<'a, Route>,
    passed_over: VecDeque<&'a Route>,
}

impl<'a> Choices<'a> {
    /// The next route, and whether to give up on it early.
    fn next(&mut self) -> Option<(&'a Route, bool)> {
        while let Some(route) = self.rest.next() {
            let has_fallback = self.rest.clone().any(|later| !later.gate.is_down());
            if !has_fallback || route.gate.is_worth_trying() {
                return Some((route, has_fallback));
            }
            self.passed_over.push_back(route);
        }
        self.passed_over.pop_front().map(|route| (route, true))
    }
}

pub(super) async fn send(
    routes: &Arc<[Route]>,
    request: &Arc<Request>,
    options: SendOptions,
) -> Delivery {
    let SendOptions { deltas, deadline, mut budgets } = options;
    Budget::sort(&mut budgets);
    let (relay, outlet) = deltas.map(Relay::to).unzip();
    let failed = |route: &Route, error| Delivery {
        reply: Err(error),
        model: route.name.clone(),
        resends: 0,
        usage: Usage::default(),
        cost: None,
    };
    if let Some(route) = routes.iter().find(|route| route.prices.is_none())
        && budgets.iter().any(Budget::caps_cost)
    {
        let message = format!("the budget caps the cost, so {} needs `with_prices`", route.name);
        return failed(route, ModelError::new(ErrorKind::Config, message));
    }
    let (all, request) = (routes.clone(), request.clone());
    let mut task = Task::start(Box::pin(async move {
        let relay = relay.as_ref();
        let errand = Errand {
            request: &request,
            relay,
            budgets: &budgets,
            deadline,
            sent: 0,
            usage: Usage::default(),
            cost: None,
        };
        let late =
            || failed(&all[0], ModelError::new(ErrorKind::Timeout, "the budget's time is up"));
        match budgets.iter().filter_map(Budget::deadline).min() {
            Some(end) if end <= Instant::now() => late(),
            Some(end) => timeout_at(end, deliver(&all, errand)).await.unwrap_or_else(|_| late()),
            None => deliver(&all, errand).await,
        }
    }));
    if let Some(outlet) = outlet {
        outlet.drain().await;
    }
    task.join()
        .await
        .unwrap_or_else(|| failed(&routes[0], ModelError::transport("the runtime shut down")))
}

/// Tries each route in turn, for as long as the fault is the provider's.
async fn deliver(routes: &[Route], mut errand: Errand<'_>) -> Delivery {
    let mut failed: Option<(&Route, ModelError)> = None;
    let mut choices = Choices { rest: routes.iter(), passed_over: VecDeque::new() };
    while let Some((route, is_hasty)) = choices.next() {
        if failed.is_some() {
            errand.restart();
        }
        let mut error = match route.send(&mut errand, is_hasty).await {
            Ok(reply) => return errand.end(route.name.clone(), Ok(reply)),
            Err(error) => error,
        };
        if let Some((earlier, cause)) = failed {
            error = error.noting(format!("before that, {} failed: {cause}", earlier.name));
        }
        let is_outage = health::is_outage(&error);
        failed = Some((route, error));
        if !is_outage {
            break;
        }
    }
    match failed {
        Some((route, error)) => errand.end(route.name.clone(), Err(error)),
        None => errand.end("".into(), Err(ModelError::new(ErrorKind::Config, "no model to ask"))),
    }
}

impl Errand<'_> {
    fn restart(&self) {
        if let Some(relay) = self.relay {
            relay.deltas.restart();
        }
    }

    fn end(&self, model: Arc<str>, reply: Result<Reply, ModelError>) -> Delivery {
        Delivery {
            reply,
            model,
            resends: self.sent.saturating_sub(1),
            usage: self.usage,
            cost: self.cost,
        }
    }
}

impl Route {
    pub(super) fn new(provider: Arc<dyn Provider>, gate: Arc<Gate>) -> Self {
        let name = provider.name().into();
        Self {
            name,
            provider,
            gate,
            retry: Retry::default(),
            timeout: DEFAULT_TIMEOUT,
            prices: None,
        }
    }

    /// Without the provider's text, which may quote the prompt.
    fn log_resend(&self, kind: ErrorKind, wait: Duration) {
        let model = &*self.name;
        if kind == ErrorKind::RateLimited {
            tracing::info!(target: TARGET, model, ?kind, ?wait, "sending again");
        } else {
            tracing::warn!(target: TARGET, model, ?kind, ?wait, "sending again");
        }
    }

    /// Sends the request until it is answered, or the policy gives up.
    async fn send(&self, errand: &mut Errand<'_>, is_hasty: bool) -> Result<Reply, ModelError> {
        let mut attempts = Attempts::default();
        let mut ticket = None;
        loop {
            let estimate = Estimate::of(errand.request);
            let reservation = Reservation::new(errand.budgets, estimate, self.prices).await?;
            let (pass, is_admitted) = self.gate.join(ticket, errand.request);
            if !is_admitted {
                let was_up = !self.gate.is_down();
                Box::pin(pass.wait(errand.deadline)).await?;
                if is_hasty && was_up && self.gate.is_down() {
                    return Err(ModelError::transport("it went down while this call waited"));
                }
            }
            errand.sent = errand.sent.saturating_add(1);
            let bill = Bill::open(reservation, estimate, errand.relay);
            let reply = self.provider.complete(errand.request, errand.relay.map(|it| &it.deltas));
            let result = timeout(self.timeout, reply).await.unwrap_or_else(|_| {
                Err(ModelError::new(ErrorKind::Timeout, format!("no reply in {:?}", self.timeout)))
            });
            let usage = bill.settle(&result);
            errand.usage += usage;
            if let Some(prices) = self.prices {
                *errand.cost.get_or_insert(0.0) += prices.cost(usage);
            }
            let error = match result {
                Ok(reply) => {
                    pass.answered(reply.usage);
                    return Ok(reply);
                }
                Err(error) => error,
            };

            let wait = attempts.fail(&self.retry, &error, fastrand::f64());
            // A call keeps its place in the queue once. After that, others take turns at finding
            // out whether the provider is back, and no call spends all its attempts on that.
            ticket = attempts.is_first().then_some(pass.ticket());
            pass.failed(&error, Some(wait).filter(|wait| self.retry.allows(*wait)));

            let is_spent = attempts.are_spent(&self.retry)
                || is_hasty && (attempts.justify_fallback() || self.gate.is_down());
            if !error.0.transient || is_spent || !self.retry.allows(wait) {
                self.gate.gave_up(&error);
                return Err(attempts.explain(&self.retry, error));
            }
            if errand.deadline.is_some_and(|deadline| Instant::now() + wait >= deadline) {
                return Err(retry::past_deadline(error, wait));
            }
            self.log_resend(error.kind(), wait);
            errand.restart();
            sleep(wait).await;
        }
    }
}
