//! Where tokens stand in the text: their rotary embedding, and which others each may see.

use std::f64::consts::TAU;

use candle_core::{DType, Device, Result, Tensor};

use crate::files::{Config, RopeScaling};

/// How fast each pair of a head's dimensions turns, in radians a token.
pub(super) struct Rotary(Vec<f64>);

#[expect(clippy::cast_precision_loss, reason = "sizes and positions are far below 2^52")]
impl Rotary {
    pub(super) fn new(config: &Config) -> Self {
        let size = config.head_size();
        let speeds = (0..size / 2).map(|pair| {
            let speed = config.rope_theta().powf(-2.0 * pair as f64 / size as f64);
            config.rope_scaling.as_ref().map_or(speed, |scaling| stretch(speed, scaling))
        });
        Self(speeds.collect())
    }

    /// The `count` positions from `start`.
    pub(super) fn positions(&self, start: usize, count: usize) -> Result<Positions> {
        let end = start + count;
        let angles = (start..end).flat_map(|at| self.0.iter().map(move |speed| speed * at as f64));
        let angles = Tensor::from_iter(angles, &Device::Cpu)?.reshape((count, self.0.len()))?;
        let mut mask = vec![0.0; count * end];
        for (row, at) in mask.chunks_mut(end).zip(start..) {
            row[at + 1..].fill(f32::NEG_INFINITY);
        }
        Ok(Positions {
            start,
            cos: angles.cos()?.to_dtype(DType::F32)?,
            sin: angles.sin()?.to_dtype(DType::F32)?,
            mask: Tensor::from_vec(mask, (count, end), &Device::Cpu)?,
        })
    }
}

/// Slows the slow rotations by the whole factor, keeps the fast ones, and blends those between.
fn stretch(speed: f64, scaling: &RopeScaling) -> f64 {
    let turns = scaling.original_max_position_embeddings * speed / TAU;
    let band = scaling.high_freq_factor - scaling.low_freq_factor;
    let kept = ((turns - scaling.low_freq_factor) / band).clamp(0.0, 1.0);
    speed * (kept + (1.0 - kept) / scaling.factor)
}

/// A run of consecutive positions.
pub(super) struct Positions {
    pub(super) start: usize,
    cos: Tensor,
    sin: Tensor,
    /// Added to attention scores, it hides later tokens from earlier ones.
    pub(super) mask: Tensor,
}

impl Positions {
    /// Turns `(heads, tokens, head size)` by each token's angles.
    pub(super) fn rotate(&self, heads: &Tensor) -> Result<Tensor> {
        candle_nn::rotary_emb::rope(&heads.unsqueeze(0)?, &self.cos, &self.sin)?.squeeze(0)
    }
}
