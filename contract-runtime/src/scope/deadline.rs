//! When work must end, and which bound says so.

use std::fmt;
use std::time::Duration;

use futures_util::future::{Either, FutureExt, TryFutureExt};
use tokio::time::{Instant, timeout_at};

#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    pub(crate) at: Instant,
    /// The `timeout` that set it, unless a budget did.
    timeout: Option<Duration>,
}

impl Deadline {
    pub(crate) fn after(timeout: Duration) -> Self {
        Self { at: Instant::now() + timeout, timeout: Some(timeout) }
    }

    pub(crate) fn of_budget(at: Instant) -> Self {
        Self { at, timeout: None }
    }

    pub(crate) fn earlier(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter().chain(other).min_by_key(|deadline| deadline.at)
    }

    pub(crate) fn has_passed(&self) -> bool {
        Instant::now() >= self.at
    }

    /// `future`'s output, or the deadline if that comes first. It is no `async fn`, which would hold
    /// the future twice at each level of nested contracts.
    pub(crate) fn enforce<F: Future>(
        deadline: Option<Self>,
        future: F,
    ) -> impl Future<Output = Result<F::Output, Self>> {
        match deadline {
            Some(deadline) => {
                Either::Left(timeout_at(deadline.at, future).map_err(move |_| deadline))
            }
            None => Either::Right(future.map(Ok)),
        }
    }
}

impl fmt::Display for Deadline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.timeout {
            Some(timeout) => write!(f, "`timeout` ({timeout:?})"),
            None => f.write_str("the budget's time"),
        }
    }
}
