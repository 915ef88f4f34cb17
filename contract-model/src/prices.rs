use crate::Usage;

/// What providers charge for writing to the cache, as a multiple of the input's price.
const CACHE_WRITE_SURCHARGE: f64 = 1.25;

/// What a model charges for a million tokens, in any one currency.
///
/// ```
/// # use contract_model::{Prices, Usage};
/// let prices = Prices::new(2.0, 10.0).cache_read(0.2);
/// assert_eq!(prices.cost(Usage::new(500_000, 100_000)), 2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Prices {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Prices {
    /// The prices of input and output. Until they are given their own, cache reads get no discount
    /// and cache writes cost a quarter more than other input.
    pub fn new(input: f64, output: f64) -> Self {
        Self { input, output, cache_read: input, cache_write: input * CACHE_WRITE_SURCHARGE }
    }

    /// Sets the price of input that is read from the provider's cache.
    pub fn cache_read(self, price: f64) -> Self {
        Self { cache_read: price, ..self }
    }

    /// Sets the price of input that is written to the provider's cache.
    pub fn cache_write(self, price: f64) -> Self {
        Self { cache_write: price, ..self }
    }

    /// What `usage` costs.
    #[expect(clippy::cast_precision_loss, reason = "counts of tokens are far below 2^53")]
    pub fn cost(&self, usage: Usage) -> f64 {
        let uncached = usage.input.saturating_sub(usage.cached).saturating_sub(usage.cache_write);
        let millions = uncached as f64 * self.input
            + usage.cached as f64 * self.cache_read
            + usage.cache_write as f64 * self.cache_write
            + usage.output as f64 * self.output;
        millions / 1e6
    }

    /// A price that is negative or no number would let a job spend past any cap.
    pub(crate) fn are_valid(&self) -> bool {
        let prices = [self.input, self.output, self.cache_read, self.cache_write];
        prices.iter().all(|price| price.is_finite() && *price >= 0.0)
    }
}
