//! Asks a provider, which may be a user's wrapper around another [`Model`](crate::Model).
//!
//! The inner model then does the waiting and the retrying, on the outer call's terms. The two find
//! each other through a task-local value, so a wrapper has nothing to pass on or to forget.

use std::cell::Cell;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::Route;
use crate::{Budget, Deltas, ErrorKind, ModelError, Reply, Request};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

tokio::task_local! {
    static OUTER: Outer;
}

/// How long a call can afford to wait for one model.
#[derive(Clone, Copy, Default)]
pub(super) struct Terms {
    pub(super) deadline: Option<Instant>,
    pub(super) has_fallback: bool,
}

/// The request that a provider is working on.
struct Outer {
    terms: Terms,
    budgets: Vec<Budget>,
    inner: Cell<Inner>,
}

#[derive(Clone, Copy, PartialEq)]
enum Inner {
    Idle,
    Working,
    GaveUp,
}

pub(super) struct Response {
    pub(super) result: Result<Reply, ModelError>,
    /// The error is a passing fault that an inner model has given up on.
    pub(super) was_retried: bool,
}

/// Sends the request once, within the route's timeout.
pub(super) fn ask<'a>(
    route: &'a Route,
    request: &'a Request,
    deltas: Option<&'a Deltas>,
    terms: Terms,
    budgets: &[Budget],
) -> impl Future<Output = Response> + use<'a> {
    let outer = Outer { terms, budgets: budgets.to_vec(), inner: Cell::new(Inner::Idle) };
    OUTER.scope(outer, async move {
        let inner = || OUTER.with(|outer| outer.inner.get());
        let limit = route.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let mut reply = route.provider.complete(request, deltas);
        let mut result = loop {
            match timeout(limit, &mut reply).await {
                Ok(result) => break result,
                // It may only be waiting at its gate, and it has a timeout of its own.
                Err(_) if route.timeout.is_none() && inner() == Inner::Working => {}
                Err(_) => {
                    let message = format!("no reply in {limit:?}");
                    break Err(ModelError::new(ErrorKind::Timeout, message));
                }
            }
        };
        let was_retried = inner() == Inner::GaveUp;
        if was_retried && let Err(error) = &mut result {
            // So that the outer model counts as down, and a wrapper around that learns it too.
            error.0.transient = true;
        }
        Response { result, was_retried }
    })
}

/// Tells the outer model, if there is one, that an inner one is at work, and gives its terms.
pub(super) fn take_over() -> Terms {
    let terms = OUTER.try_with(|outer| {
        outer.inner.set(Inner::Working);
        outer.terms
    });
    terms.unwrap_or_default()
}

pub(super) fn hand_back(result: &Result<Reply, ModelError>) {
    let inner = match result {
        Err(error) if error.0.transient => Inner::GaveUp,
        _ => Inner::Idle,
    };
    _ = OUTER.try_with(|outer| outer.inner.set(inner));
}

/// A contract inside a provider must not wait for the reservation of the request that it serves.
pub(super) fn leave_out_reserved(budgets: &mut Vec<Budget>) {
    _ = OUTER.try_with(|outer| budgets.retain(|budget| !outer.budgets.contains(budget)));
}
