//! How many tokens a request will take, judging by the provider's counts of earlier ones.

use crate::{Request, Usage};

/// Any text may take a token for each byte, as our estimate is one for four. Earlier counts do not
/// rule that out: prose may be followed by digits, or by another script.
const WORST_RATIO: u64 = 4;
/// Before any count, the provider's template may add so many tokens.
const FIRST_EXCESS: u64 = 1000;
/// Before any count, a reply without `max_tokens` may be this long.
const FIRST_OUTPUT: u64 = 16_000;

/// What is known of a request's size before it is sent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) input: u64,
    pub(crate) max_output: Option<u64>,
}

impl Estimate {
    pub(crate) fn of(request: &Request) -> Self {
        let max_output = request.max_tokens.map(u64::from);
        Self { input: request.estimated_tokens().max(1), max_output }
    }
}

/// The worst that our estimates have been so far, or `None` before the first count.
#[derive(Default)]
pub(crate) struct Forecast(Option<Worst>);

#[derive(Default)]
struct Worst {
    /// Counted input over estimated input.
    ratio: f64,
    /// Counted input less estimated input.
    excess: u64,
    output: u64,
}

#[expect(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "a forecast is rough, and the casts saturate"
)]
impl Forecast {
    pub(crate) fn learn(&mut self, estimate: Estimate, counted: Usage) {
        let worst = self.0.get_or_insert_default();
        worst.ratio = worst.ratio.max(counted.input as f64 / estimate.input as f64);
        worst.excess = worst.excess.max(counted.input.saturating_sub(estimate.input));
        worst.output = worst.output.max(counted.output);
    }

    pub(crate) fn is_informed(&self) -> bool {
        self.0.is_some()
    }

    /// What the request will probably not exceed.
    pub(crate) fn likely(&self, estimate: Estimate) -> Usage {
        let Some(worst) = &self.0 else {
            return Usage::new(estimate.input, estimate.max_output.unwrap_or(0));
        };
        let (scaled, shifted) = Self::inputs(worst, estimate);
        Usage::new(scaled.min(shifted), worst.output.min(estimate.max_output.unwrap_or(u64::MAX)))
    }

    /// What the request is all but sure not to exceed.
    pub(crate) fn at_most(&self, estimate: Estimate) -> Usage {
        let densest = estimate.input.saturating_mul(WORST_RATIO);
        let Some(worst) = &self.0 else {
            let input = densest.saturating_add(FIRST_EXCESS);
            return Usage::new(input, estimate.max_output.unwrap_or(FIRST_OUTPUT));
        };
        let (scaled, shifted) = Self::inputs(worst, estimate);
        let output = estimate.max_output.unwrap_or(worst.output.saturating_mul(2));
        Usage::new(scaled.max(shifted).max(densest), output)
    }

    /// An estimate of 100 that was counted as 150 may be off by half, through the tokenizer, or by
    /// 50, through the template. So one of 1,000 will be 1,500 or 1,050.
    fn inputs(worst: &Worst, estimate: Estimate) -> (u64, u64) {
        let scaled = (estimate.input as f64 * worst.ratio).round() as u64;
        (scaled, estimate.input.saturating_add(worst.excess))
    }
}
