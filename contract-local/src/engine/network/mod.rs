//! The Llama decoder. It is written out here because candle-transformers compiles every other
//! architecture too, and its cache cannot go back to a shared prefix.

mod attention;
mod positions;

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::{Embedding, Linear, RmsNorm, VarBuilder};

use crate::files::Config;
use attention::Attention;
use positions::{Positions, Rotary};

pub(super) struct Network {
    embedding: Embedding,
    rotary: Rotary,
    layers: Vec<Layer>,
    norm: RmsNorm,
    head: Linear,
    /// The tokens whose keys and values every layer holds.
    history: Vec<u32>,
}

impl Network {
    pub(super) fn new(config: &Config, weights: &VarBuilder<'_>) -> Result<Self> {
        let (vocabulary, width) = (config.vocab_size, config.hidden_size);
        let embedding = candle_nn::embedding(vocabulary, width, weights.pp("model.embed_tokens"))?;
        let head = if config.tie_word_embeddings {
            Linear::new(embedding.embeddings().clone(), None)
        } else {
            linear(width, vocabulary, weights.pp("lm_head"))?
        };
        let layers = (0..config.num_hidden_layers)
            .map(|index| Layer::new(config, &weights.pp("model.layers").pp(index)))
            .collect::<Result<_>>()?;
        let norm = norm(config, weights.pp("model.norm"))?;
        Ok(Self { embedding, rotary: Rotary::new(config), layers, norm, head, history: Vec::new() })
    }

    /// Goes back to where `prompt` departs from what was read last, and gives that position.
    /// The prompt's last token is always left to read, since the first scores come from it.
    pub(super) fn rewind(&mut self, prompt: &[u32]) -> usize {
        let shared = self.history.iter().zip(prompt).take_while(|(old, new)| old == new).count();
        self.history.truncate(shared.min(prompt.len().saturating_sub(1)));
        self.history.len()
    }

    /// Reads more tokens, and gives the state after the last.
    pub(super) fn read(&mut self, tokens: &[u32]) -> Result<Tensor> {
        let positions = self.rotary.positions(self.history.len(), tokens.len())?;
        let mut states = self.embedding.forward(&Tensor::new(tokens, &Device::Cpu)?)?;
        for layer in &mut self.layers {
            states = layer.forward(&states, &positions)?;
        }
        self.history.extend(tokens);
        states.narrow(0, tokens.len().saturating_sub(1), 1)
    }

    /// How likely each token is to come next, as logits.
    pub(super) fn scores(&self, state: &Tensor) -> Result<Vec<f32>> {
        state.apply(&self.norm)?.apply(&self.head)?.flatten_all()?.to_vec1()
    }
}

struct Layer {
    attention_norm: RmsNorm,
    attention: Attention,
    feed_forward_norm: RmsNorm,
    gate: Linear,
    up: Linear,
    down: Linear,
}

impl Layer {
    fn new(config: &Config, weights: &VarBuilder<'_>) -> Result<Self> {
        let (outer, inner) = (config.hidden_size, config.intermediate_size);
        Ok(Self {
            attention_norm: norm(config, weights.pp("input_layernorm"))?,
            attention: Attention::new(config, &weights.pp("self_attn"))?,
            feed_forward_norm: norm(config, weights.pp("post_attention_layernorm"))?,
            gate: linear(outer, inner, weights.pp("mlp.gate_proj"))?,
            up: linear(outer, inner, weights.pp("mlp.up_proj"))?,
            down: linear(inner, outer, weights.pp("mlp.down_proj"))?,
        })
    }

    fn forward(&mut self, states: &Tensor, positions: &Positions) -> Result<Tensor> {
        let attended = self.attention.forward(&states.apply(&self.attention_norm)?, positions)?;
        let states = (states + attended)?;
        let normed = states.apply(&self.feed_forward_norm)?;
        let gated = (normed.apply(&self.gate)?.silu()? * normed.apply(&self.up)?)?;
        states + gated.apply(&self.down)?
    }
}

/// A projection, with a bias if the weights have one.
fn linear(inputs: usize, outputs: usize, weights: VarBuilder<'_>) -> Result<Linear> {
    candle_nn::linear_b(inputs, outputs, weights.contains_tensor("bias"), weights)
}

fn norm(config: &Config, weights: VarBuilder<'_>) -> Result<RmsNorm> {
    candle_nn::rms_norm(config.hidden_size, config.rms_norm_eps, weights)
}
