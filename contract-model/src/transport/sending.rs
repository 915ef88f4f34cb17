//! The attempts to get a reply on one route.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Route;
use super::attempts::Attempts;
use super::bill::{Bill, Tally};
use super::relay::Relay;
use super::wrapper::{self, Terms};
use crate::budget::Reservation;
use crate::forecast::Estimate;
use crate::{Budget, ErrorKind, ModelError, Reply, Request, TARGET};

/// One request on its way.
pub(super) struct Sending {
    pub(super) request: Arc<Request>,
    pub(super) relay: Option<Relay>,
    pub(super) budgets: Vec<Budget>,
    pub(super) deadline: Option<Instant>,
    pub(super) tally: Tally,
}

impl Sending {
    /// Sends the request until it is answered, or the policy gives up.
    pub(super) async fn send_on(
        &mut self,
        route: &Route,
        has_fallback: bool,
    ) -> Result<Reply, ModelError> {
        let Self { request, relay, budgets, deadline, tally } = self;
        let terms = Terms { deadline: *deadline, has_fallback };
        let estimate = Estimate::of(request);
        let deltas = relay.as_ref().map(|relay| &relay.deltas);
        let mut attempts = Attempts::new(&route.retry, terms);
        tally.turn_to(route);
        loop {
            if let Some(deltas) = deltas {
                deltas.restart();
            }
            let reservation = Reservation::new(budgets, estimate, route.prices).await?;
            let permit = route.gate.acquire(&mut attempts, estimate).await?;
            let bill = Bill::open(tally, reservation, relay.as_ref());
            let response = wrapper::ask(route, request, deltas, terms, budgets).await;
            bill.settle(&response.result);
            let error = match response.result {
                Ok(reply) => {
                    permit.answered(&reply);
                    return Ok(reply);
                }
                Err(error) if response.was_retried => {
                    route.gate.gave_up(&error);
                    return Err(error);
                }
                Err(error) => error,
            };

            let wait = attempts.wait_after(&error);
            let is_excused = permit.failed(&error, wait, &attempts);
            attempts.record(&error, wait, is_excused);
            if attempts.are_over(&error, wait) || has_fallback && route.gate.is_down() {
                route.gate.gave_up(&error);
                return Err(attempts.explain(error));
            }
            attempts.check_deadline(&error, wait)?;
            log_resend(&route.name, error.kind(), wait);
        }
    }
}

/// Without the provider's text, which may quote the prompt.
fn log_resend(model: &str, kind: ErrorKind, wait: Duration) {
    if kind == ErrorKind::RateLimited {
        tracing::info!(target: TARGET, model, ?kind, ?wait, "sending again");
    } else {
        tracing::warn!(target: TARGET, model, ?kind, ?wait, "sending again");
    }
}
