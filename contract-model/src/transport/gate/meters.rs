//! The limits that a provider's headers report, kept before any 429 comes.

use std::time::Duration;

use tokio::time::Instant;

use super::meter::{Charge, Meter, Observation};
use super::spacing::{Spacing, slow_start};
use super::state::InFlight;
use crate::forecast::{Estimate, Forecast};
use crate::transport::RateLimits;
use crate::transport::headers::Unit;
use crate::{ModelError, Reply, Usage};

/// The unit of the first requests' slow start, which sends 200 in 1.2 s.
const SLOW_START: Duration = Duration::from_millis(250);
/// The slow start ends early if there is room for so many processes like this one.
const AMPLE: f64 = 8.0;

#[derive(Default)]
pub(super) struct Meters {
    pub(super) expects_headers: bool,
    /// It is empty while no limit is known or expected.
    by_unit: Vec<Meter>,
    forecast: Forecast,
    has_answered: bool,
    /// Until the limits are known to be far off, a burst could overshoot them many times over.
    is_clear: bool,
    sent: u32,
    spacing: Spacing,
}

/// What a request was charged on each meter, by [`Unit`].
pub(super) struct Charges(Vec<Option<Charge>>);

impl Meters {
    /// When every limit has room for the request, if not now.
    pub(super) fn room_at(&mut self, now: Instant, estimate: Estimate) -> Option<Instant> {
        let likely = self.forecast.likely(estimate);
        let meters = self.by_unit.iter_mut().zip(Unit::ALL);
        meters.filter_map(|(meter, unit)| meter.room_at(now, size(unit, likely))).max()
    }

    pub(super) fn opens_at(
        &mut self,
        now: Instant,
        estimate: Estimate,
        in_flight: usize,
    ) -> Option<Instant> {
        let slow_start = if in_flight > 0 && !self.is_clear { self.spacing.0 } else { None };
        let spaced = self.by_unit.iter().filter_map(Meter::spaced_until).max();
        self.room_at(now, estimate).max(spaced).max(slow_start)
    }

    pub(super) fn charge(&mut self, now: Instant, estimate: Estimate) -> Charges {
        if self.expects_headers && !self.is_clear {
            self.by_unit.resize_with(Unit::ALL.len(), Meter::default);
            self.sent = self.sent.saturating_add(1);
            self.spacing.advance(now, slow_start(SLOW_START, self.sent));
        }
        let likely = self.forecast.likely(estimate);
        let charge = |(meter, unit): (&mut Meter, Unit)| {
            let is_wanted = meter.is_known() || !self.has_answered;
            is_wanted.then(|| meter.charge(now, size(unit, likely)))
        };
        Charges(self.by_unit.iter_mut().zip(Unit::ALL).map(charge).collect())
    }

    pub(super) fn answered(
        &mut self,
        now: Instant,
        request: &InFlight,
        reply: &Reply,
        concurrency: usize,
    ) {
        let mut usage = reply.usage;
        if usage.total() > 0 {
            self.forecast.learn(request.estimate, usage);
        } else {
            usage = self.forecast.likely(request.estimate);
        }
        self.observe(now, request, &reply.rate_limits, Some(usage), None);
        self.has_answered = true;

        let burst = AMPLE * f64::from(u32::try_from(concurrency).unwrap_or(u32::MAX));
        let mut readings = reply.rate_limits.0.iter();
        self.is_clear |= readings.all(|it| it.remaining >= burst * size(it.unit, usage));
        if !self.by_unit.iter().any(Meter::is_known) {
            self.by_unit = Vec::new();
        }
    }

    /// Says whether the headers explain the 429. Groq, for one, has a limit that they do not show.
    pub(super) fn refused(&mut self, now: Instant, request: &InFlight, error: &ModelError) -> bool {
        for (meter, charge) in self.by_unit.iter_mut().zip(&request.charges.0) {
            if let Some(charge) = charge {
                meter.refund(now, request.sent, charge);
            }
        }
        self.observe(now, request, &error.0.rate_limits, None, error.retry_after());
        let likely = self.forecast.likely(request.estimate);
        error.0.rate_limits.0.iter().any(|it| it.remaining < size(it.unit, likely))
    }

    #[cfg(feature = "http")]
    pub(super) fn are_low(&self) -> bool {
        self.by_unit.iter().any(Meter::is_low)
    }

    fn observe(
        &mut self,
        now: Instant,
        request: &InFlight,
        limits: &RateLimits,
        usage: Option<Usage>,
        retry_after: Option<Duration>,
    ) {
        let likely = self.forecast.likely(request.estimate);
        for reading in &limits.0 {
            self.by_unit.resize_with(Unit::ALL.len(), Meter::default);
            let index = reading.unit as usize;
            let is_spent = reading.remaining < size(reading.unit, likely);
            let seen = Observation {
                reading,
                number: request.number,
                sent: request.sent,
                counted: usage.map(|usage| size(reading.unit, usage)),
                // The wait is that of the limit that was hit.
                retry_after: if is_spent { retry_after } else { None },
            };
            let charge = request.charges.0.get(index).and_then(Option::as_ref);
            self.by_unit[index].observe(now, &seen, charge);
        }
    }
}

/// How much of a limit in `unit` a request takes.
#[expect(clippy::cast_precision_loss, reason = "counts of tokens are far below 2^53")]
fn size(unit: Unit, usage: Usage) -> f64 {
    let count = match unit {
        Unit::Requests => 1,
        Unit::Tokens | Unit::ProjectTokens => usage.total(),
        Unit::InputTokens => usage.input,
        Unit::OutputTokens => usage.output,
    };
    count.max(1) as f64
}
