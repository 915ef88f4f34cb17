//! `delay` is compared with the `max_delay` that each `ask!` ends up with.

use contract_runtime::{Result, contract};

/// Holds a time.
pub struct Desk(f64);

#[contract(delay = 1.0)]
impl Desk {
    /// Count.
    #[contract(max_delay = 2.0)]
    pub async fn forward(&self) -> Result<u8>;

    /// Count.
    #[contract(delay = 0.1)]
    pub async fn lowered(&self) -> Result<u8>;

    /// Count.
    #[contract(max_delay = self.0)]
    pub async fn known_later(&self) -> Result<u8>;

    /// Count.
    #[contract]
    pub async fn raised_in_the_body(&self) -> Result<u8> {
        ask!(; max_delay = 5).await
    }
}
