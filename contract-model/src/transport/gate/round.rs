//! The requests between one pause and the next, and how they are spaced.

use std::time::Duration;

use tokio::time::Instant;

use super::spacing::{Spacing, seconds, slow_start};

/// If fewer get through between pauses, most requests would draw a 429 unless they were paced.
const FEW: u32 = 3;
/// If so many paced requests get through, the pace has grown until it no longer matters.
const MANY: u32 = 64;
/// A paced round starts so much slower than the last one went…
const CAUTION: f64 = 1.1;
/// …and after so many requests has doubled its rate, in case the limit has risen.
const DOUBLING: f64 = 14.0;
/// Or after so long. A slow pace saves few 429s, and wastes much time if it was only what other
/// processes left us before they finished.
const DOUBLING_TIME: Duration = Duration::from_secs(20);
/// A pace with shorter gaps wastes little even if it is wrong.
const HARMLESS_GAP: Duration = Duration::from_millis(300);

/// A round opens with one probe. If that stands, as many go as got through the last time, and a
/// slow start finds out if there is room for more. So against 50 a second, each round is 1, 49,
/// and then a couple that are refused. Against one in 4 s, requests are paced instead.
#[derive(Default)]
pub(super) struct Round {
    /// `None` if no pause came before it, and then nothing is spaced.
    start: Option<Start>,
    sent: u32,
    /// The requests that have not been refused, and their tokens.
    admitted: u32,
    tokens: u64,
    spacing: Spacing,
}

#[derive(Clone, Copy)]
struct Start {
    at: Instant,
    number: u64,
    /// The slow start's unit of time.
    unit: Duration,
    plan: Plan,
    /// The pace of the round before.
    measured: Option<Pace>,
}

/// What the pause before a round allows it.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    pub(super) may_pace: bool,
    pub(super) may_burst: bool,
}

#[derive(Clone, Copy)]
enum Plan {
    /// So many at once, and then a slow start.
    Burst(u32),
    /// A slow start up to so many, where it begins again, so as to meet the limit slowly.
    Ramp(u32),
    Pace(Pace),
}

/// We do not know if the provider counts requests or tokens, so the shorter gap applies.
#[derive(Clone, Copy)]
struct Pace {
    per_request: Duration,
    seconds_per_token: f64,
}

impl Round {
    /// The round after this one, whose slow start has this `unit`.
    pub(super) fn next(&self, now: Instant, number: u64, unit: Duration, opening: Opening) -> Self {
        let measured = self.start.map(|start| self.pace(now - start.at));
        let was_paced = matches!(self.start, Some(Start { plan: Plan::Pace(_), .. }));
        let is_few = self.admitted < if was_paced { MANY } else { FEW };
        let plan = match measured {
            Some(pace) if opening.may_pace && is_few && self.confirms(pace) => Plan::Pace(pace),
            // Requests that went one by one say nothing of how many could go at once.
            _ if was_paced => Plan::Burst(1),
            _ if opening.may_burst => Plan::Burst(self.admitted),
            _ => Plan::Ramp(self.admitted),
        };
        Self { start: Some(Start { at: now, number, unit, plan, measured }), ..Self::default() }
    }

    /// Whether the round before this one went at much the same pace. If not, others are using the
    /// limit or sizes vary, and a pace would only leave room unused.
    fn confirms(&self, pace: Pace) -> bool {
        let Some(Start { plan, measured, .. }) = self.start else { return false };
        if !matches!(plan, Plan::Pace(_)) && pace.per_request <= HARMLESS_GAP {
            return true;
        }
        measured.is_some_and(|it| pace.per_request.abs_diff(it.per_request) <= it.per_request / 6)
    }

    #[expect(clippy::cast_precision_loss, reason = "a pace is rough")]
    fn pace(&self, length: Duration) -> Pace {
        Pace {
            per_request: length / self.admitted.max(1),
            seconds_per_token: length.as_secs_f64() / self.tokens.max(1) as f64,
        }
    }

    pub(super) fn opens_at(&self) -> Option<Instant> {
        self.spacing.0
    }

    pub(super) fn includes(&self, number: u64) -> bool {
        self.start.is_none_or(|start| number >= start.number)
    }

    pub(super) fn has_admitted(&self) -> bool {
        self.admitted > 0
    }

    #[expect(clippy::cast_precision_loss, reason = "a pace is rough")]
    pub(super) fn sent(&mut self, now: Instant, tokens: u64) {
        self.sent = self.sent.saturating_add(1);
        self.admitted = self.admitted.saturating_add(1);
        self.tokens = self.tokens.saturating_add(tokens);
        let Some(Start { at, unit, plan, .. }) = self.start else { return };
        let gap = match plan {
            Plan::Burst(_) if self.sent == 1 => slow_start(unit, 1),
            Plan::Burst(size) if self.sent < size => Duration::ZERO,
            Plan::Ramp(size) if self.sent < size => slow_start(unit, self.sent),
            Plan::Burst(size) | Plan::Ramp(size) => {
                slow_start(unit, (self.sent - size).saturating_add(1))
            }
            Plan::Pace(pace) => {
                let gap = pace.per_request.min(seconds(pace.seconds_per_token * tokens as f64));
                let age = (now - at + gap).div_duration_f64(DOUBLING_TIME);
                let doublings = age.max(f64::from(self.sent) / DOUBLING).powi(2);
                gap.mul_f64(CAUTION / doublings.exp2())
            }
        };
        self.spacing.advance(now, gap);
    }

    /// A refused request has used nothing, so the next need not keep behind it.
    pub(super) fn refused(&mut self, tokens: u64) {
        self.admitted = self.admitted.saturating_sub(1);
        self.tokens = self.tokens.saturating_sub(tokens);
        self.spacing = Spacing::default();
    }
}
