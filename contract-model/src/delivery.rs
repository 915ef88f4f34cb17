//! What a caller adds to a request, and what it learns besides the reply.

use std::sync::Arc;

use tokio::time::Instant;

use crate::{Budget, Deltas, ModelError, Reply, Usage};

/// How [`Model::send`](crate::Model::send) is to deliver one request.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SendOptions {
    /// Where the answer's text goes as it arrives.
    pub deltas: Option<Deltas>,
    /// When the caller stops waiting. A wait that could not end in time fails at once.
    pub deadline: Option<Instant>,
    /// The budgets that the request must fit in and is charged to, in any order.
    ///
    /// If the call is dropped, they have been charged by the time that the drop returns. So a
    /// [`Budget`] without caps tells what a dropped call spent.
    pub budgets: Vec<Budget>,
}

/// What came of one [`Model::send`](crate::Model::send).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Delivery {
    /// The reply, or why there is none.
    pub reply: Result<Reply, ModelError>,
    /// The model that was asked last, which differs from the first after a fallback.
    pub model: Arc<str>,
    /// How many times the request was sent again.
    pub resends: u32,
    /// What budgets were charged: the reply's usage, and an estimate for a reply without a count
    /// and for each request that timed out or broke off.
    pub usage: Usage,
    /// What `usage` cost, or `None` if no model that was asked has [`Prices`](crate::Prices).
    pub cost: Option<f64>,
}
