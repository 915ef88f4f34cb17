//! Which of a model's routes is asked next.

use std::collections::VecDeque;

use super::Route;
use super::sending::Sending;
use crate::{ErrorKind, ModelError, Reply};

/// Tries each route in turn, for as long as another may do better. With `has_fallback`, the caller
/// has more to try after the last.
pub(super) async fn try_each(
    routes: &[Route],
    sending: &mut Sending,
    has_fallback: bool,
) -> Result<Reply, ModelError> {
    let mut order = Order { rest: routes.iter(), passed_over: VecDeque::new() };
    let mut failed: Option<(&Route, ModelError)> = None;
    while let Some((route, has_next)) = order.next() {
        let mut error = match sending.send_on(route, has_next || has_fallback).await {
            Ok(reply) => return Ok(reply),
            Err(error) => error,
        };
        if let Some((earlier, cause)) = failed {
            error = error.noting(format!("before that, {} failed: {cause}", earlier.name));
        }
        if !another_may_do_better(&error) {
            return Err(error);
        }
        failed = Some((route, error));
    }
    Err(failed.map_or_else(|| ModelError::new(ErrorKind::Config, "no model to ask"), |it| it.1))
}

fn another_may_do_better(error: &ModelError) -> bool {
    use ErrorKind::{Quota, RateLimited, Timeout, Transport};
    matches!(error.kind(), Quota | RateLimited | Timeout | Transport) || error.is_prompt_too_long()
}

/// The routes in the order to try them: one that is known to be down comes after those that are not.
struct Order<'a> {
    rest: std::slice::Iter<'a, Route>,
    passed_over: VecDeque<&'a Route>,
}

impl<'a> Order<'a> {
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
