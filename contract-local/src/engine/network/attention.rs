//! Grouped-query attention over the keys and values of all the tokens so far.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::{Linear, VarBuilder};

use super::linear;
use super::positions::Positions;
use crate::files::Config;

pub(super) struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    keys: Cache,
    values: Cache,
    head_size: usize,
}

impl Attention {
    pub(super) fn new(config: &Config, weights: &VarBuilder<'_>) -> Result<Self> {
        let (width, head_size) = (config.hidden_size, config.head_size());
        let queries = config.heads().saturating_mul(head_size);
        let keys = config.key_value_heads().saturating_mul(head_size);
        Ok(Self {
            query: linear(width, queries, weights.pp("q_proj"))?,
            key: linear(width, keys, weights.pp("k_proj"))?,
            value: linear(width, keys, weights.pp("v_proj"))?,
            output: linear(queries, width, weights.pp("o_proj"))?,
            keys: Cache::new(config)?,
            values: Cache::new(config)?,
            head_size,
        })
    }

    /// From `(tokens, width)` to the same.
    pub(super) fn forward(&mut self, states: &Tensor, positions: &Positions) -> Result<Tensor> {
        let (count, size) = (states.dim(0)?, self.head_size);
        let heads = |projection: &Linear| {
            states.apply(projection)?.reshape((count, (), size))?.transpose(0, 1)?.contiguous()
        };
        #[expect(clippy::cast_precision_loss, reason = "a head has a few hundred dimensions")]
        let queries = (positions.rotate(&heads(&self.query)?)? / (size as f64).sqrt())?;
        let keys = self.keys.write(positions.start, &positions.rotate(&heads(&self.key)?)?)?;
        let values = self.values.write(positions.start, &heads(&self.value)?)?;

        // The heads that share a key are stacked as rows, which saves repeating the cache for each.
        let (groups, length, _) = keys.dims3()?;
        let scores = queries.reshape((groups, (), size))?.matmul(&keys.t()?)?;
        let scores = scores.reshape(((), count, length))?.broadcast_add(&positions.mask)?;
        let shares = candle_nn::ops::softmax_last_dim(&scores)?.reshape((groups, (), length))?;
        let mixed = shares.matmul(&values)?.reshape(((), count, size))?;
        mixed.transpose(0, 1)?.reshape((count, ()))?.apply(&self.output)
    }
}

/// `(heads, tokens, head size)`, with room for more tokens.
struct Cache(Tensor);

impl Cache {
    fn new(config: &Config) -> Result<Self> {
        let shape = (config.key_value_heads(), 1, config.head_size());
        Tensor::zeros(shape, DType::F32, &Device::Cpu).map(Self)
    }

    /// Replaces everything from `start` on with `new`, and gives all that it then holds.
    fn write(&mut self, start: usize, new: &Tensor) -> Result<Tensor> {
        let (end, capacity) = (start + new.dim(1)?, self.0.dim(1)?);
        if end > capacity {
            self.0 = self.0.pad_with_zeros(1, 0, end.next_power_of_two() - capacity)?;
        }
        self.0.slice_set(new, 1, start)?;
        self.0.narrow(1, 0, end)
    }
}
