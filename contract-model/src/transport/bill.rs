//! What one request costs its budgets, however it ends.

use super::relay::Relay;
use crate::budget::Reservation;
use crate::forecast::Estimate;
use crate::{ErrorKind, ModelError, Reply, Usage};

/// Opened when a request is sent. If it is dropped before it is settled, so was the call, and the
/// request is charged by estimate.
pub(super) struct Bill<'a> {
    /// `None` once it is settled.
    reservation: Option<Reservation<'a>>,
    estimate: Estimate,
    relay: Option<&'a Relay>,
}

impl<'a> Bill<'a> {
    pub(super) fn open(
        reservation: Reservation<'a>,
        estimate: Estimate,
        relay: Option<&'a Relay>,
    ) -> Self {
        Self { reservation: Some(reservation), estimate, relay }
    }

    /// Replaces the reservation with what the request took, and gives that.
    pub(super) fn settle(mut self, result: &Result<Reply, ModelError>) -> Usage {
        let usage = match result {
            Ok(reply) if reply.usage.total() > 0 => reply.usage,
            Ok(reply) => Usage::new(self.estimate.input, reply.estimated_tokens()),
            // The model may have been at work, and then the provider charges for it.
            Err(error) if error.kind() == ErrorKind::Timeout || self.streamed() > 0 => {
                self.so_far()
            }
            Err(_) => Usage::default(),
        };
        match (self.reservation.take(), result) {
            (Some(reservation), Ok(_)) => reservation.charge_reply(usage),
            (Some(reservation), Err(_)) => reservation.charge_unfinished(usage),
            (None, _) => {}
        }
        usage
    }

    fn streamed(&self) -> u64 {
        self.relay.map_or(0, Relay::estimated_tokens)
    }

    fn so_far(&self) -> Usage {
        Usage::new(self.estimate.input, self.streamed())
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        if let Some(reservation) = &self.reservation {
            reservation.charge_unfinished(self.so_far());
        }
    }
}
