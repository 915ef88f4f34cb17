//! Whether a model is down, so that calls with a fallback need not each find out.

use std::time::Duration;

use tokio::time::Instant;

use crate::transport::LONGEST_WAIT;
use crate::{ErrorKind, ModelError};

/// How long a model that is down is left alone.
const REST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Health {
    /// Set while the model is down: when one call may try it again.
    next_trial: Option<Instant>,
}

impl Health {
    pub(super) fn is_down(&self) -> bool {
        self.next_trial.is_some()
    }

    /// True if the model is up, and for one call after each rest.
    pub(super) fn is_worth_trying(&mut self, now: Instant) -> bool {
        match &mut self.next_trial {
            Some(trial) if now < *trial => return false,
            Some(trial) => *trial = now + REST,
            None => {}
        }
        true
    }

    pub(super) fn answered(&mut self) {
        self.next_trial = None;
    }

    /// An error that nobody has classed may be this request's alone, and says nothing of the model.
    pub(super) fn gave_up(&mut self, now: Instant, error: &ModelError) {
        if error.0.transient || error.kind() == ErrorKind::Quota {
            let rest = error.0.retry_after.unwrap_or_default().clamp(REST, LONGEST_WAIT);
            self.next_trial = Some(now + rest);
        }
    }
}
