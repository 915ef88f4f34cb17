use contract_runtime::ErrorKind;
use contract_runtime::model::{ModelError, Request};
use fastrand::Rng;

/// Picks a token by its score: the best one, unless the request has a temperature.
pub(super) struct Sampler {
    temperature: f64,
    random: Rng,
}

impl Sampler {
    pub(super) fn new(request: &Request) -> Result<Self, ModelError> {
        let temperature = request.temperature.unwrap_or(0.0);
        if !(0.0..f64::INFINITY).contains(&temperature) {
            let message = format!("`temperature` must be zero or more, not {temperature}");
            return Err(ModelError::new(ErrorKind::Config, message));
        }
        Ok(Self { temperature, random: request.seed.map_or_else(Rng::new, Rng::with_seed) })
    }

    /// One of the tokens that `allowed` accepts, or `None` if there is none.
    pub(super) fn pick(&mut self, scores: &[f32], allowed: impl Fn(u32) -> bool) -> Option<u32> {
        let mut best = (None, f64::NEG_INFINITY);
        for (token, &score) in (0..).zip(scores) {
            if allowed(token) {
                let score = f64::from(score) + self.noise();
                if score > best.1 {
                    best = (Some(token), score);
                }
            }
        }
        best.0
    }

    /// With Gumbel noise added, the best score is a draw from the softmax at this temperature.
    fn noise(&mut self) -> f64 {
        if self.temperature == 0.0 {
            return 0.0;
        }
        -self.temperature * (-self.random.f64().ln()).ln()
    }
}
