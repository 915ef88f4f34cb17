//! A tiny Llama with random weights and a token for each byte. It writes noise, so whatever order
//! its replies have comes from the constraint.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use candle_core::{DType, Device, Tensor};
use contract_local::LocalModel;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

pub(crate) const CONTEXT: usize = 1200;
const WIDTH: usize = 16;
/// The bytes, the end of a turn, and rows that stand for no token.
const ROWS: usize = 260;

/// A model's files, by name.
#[derive(Clone)]
pub(crate) struct Toy(pub(crate) BTreeMap<String, Vec<u8>>);

impl Toy {
    pub(crate) fn new() -> Self {
        let mut toy = Self(BTreeMap::new());
        toy.set_json(
            "config.json",
            &json!({
                "model_type": "llama", "vocab_size": ROWS, "hidden_size": WIDTH,
                "intermediate_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4,
                "num_key_value_heads": 2, "max_position_embeddings": CONTEXT, "rms_norm_eps": 1e-5,
            }),
        );
        let template = "{% for m in messages %}{{ m.content.strip() + eos_token }}{% endfor %}";
        let settings = json!({ "eos_token": { "content": "<end>" }, "chat_template": template });
        toy.set_json("tokenizer_config.json", &settings);
        toy.set_json("tokenizer.json", &tokenizer());
        toy.set_tensors("model.safetensors", weights());
        toy
    }

    /// The same model, in two files.
    pub(crate) fn sharded() -> Self {
        let mut toy = Self::new();
        toy.0.remove("model.safetensors");
        let mut first = weights();
        let second = first.split_off(5);
        let mut index = BTreeMap::new();
        for (file, tensors) in [("1.safetensors", first), ("2.safetensors", second)] {
            index.extend(tensors.iter().map(|(name, _)| (name.clone(), file)));
            toy.set_tensors(file, tensors);
        }
        toy.set_json("model.safetensors.index.json", &json!({ "weight_map": index }));
        toy
    }

    pub(crate) fn with(mut self, file: &str, key: &str, value: Value) -> Self {
        let mut json: Value = serde_json::from_slice(&self.0[file]).unwrap();
        json[key] = value;
        self.set_json(file, &json);
        self
    }

    pub(crate) fn set_tensors(&mut self, name: &str, tensors: Vec<(String, Tensor)>) {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(name);
        candle_core::safetensors::save(&HashMap::from_iter(tensors), &path).unwrap();
        self.0.insert(name.into(), fs::read(path).unwrap());
    }

    fn set_json(&mut self, name: &str, json: &Value) {
        self.0.insert(name.into(), json.to_string().into());
    }

    pub(crate) async fn try_load(&self) -> Result<LocalModel, contract_local::LoadError> {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in &self.0 {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        LocalModel::from_folder(folder.path()).await
    }

    pub(crate) async fn load(&self) -> LocalModel {
        self.try_load().await.unwrap()
    }
}

fn tokenizer() -> Value {
    let mut alphabet = Vec::from_iter(ByteLevel::alphabet());
    alphabet.sort_unstable();
    let vocabulary: BTreeMap<_, _> = alphabet.into_iter().zip(0..).collect();
    let bytes = json!({
        "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false,
    });
    json!({
        "model": { "type": "BPE", "vocab": vocabulary, "merges": [] },
        "pre_tokenizer": bytes,
        "decoder": bytes,
        "added_tokens": [{
            "id": 256, "content": "<end>", "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        }],
    })
}

pub(crate) fn weights() -> Vec<(String, Tensor)> {
    let mut shapes = vec![
        ("model.embed_tokens".to_owned(), vec![ROWS, WIDTH]),
        ("model.norm".to_owned(), vec![WIDTH]),
        ("lm_head".to_owned(), vec![ROWS, WIDTH]),
    ];
    for layer in 0..2 {
        let mut add = |names: &[&str], shape: &[usize]| {
            let names = names.iter().map(|name| format!("model.layers.{layer}.{name}"));
            shapes.extend(names.map(|name| (name, shape.to_vec())));
        };
        add(&["input_layernorm", "post_attention_layernorm"], &[WIDTH]);
        add(&["self_attn.q_proj", "self_attn.o_proj"], &[WIDTH, WIDTH]);
        add(&["self_attn.k_proj", "self_attn.v_proj"], &[WIDTH / 2, WIDTH]);
        add(&["mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"], &[WIDTH, WIDTH]);
    }
    let mut random = fastrand::Rng::with_seed(1);
    let tensors = shapes.into_iter().map(|(name, shape)| {
        let values = (0..shape.iter().product()).map(|_| random.f32() * 2.0 - 1.0).collect();
        let tensor = Tensor::from_vec::<_, f32>(values, shape, &Device::Cpu).unwrap();
        (name + ".weight", tensor.to_dtype(DType::BF16).unwrap())
    });
    tensors.collect()
}

/// A model that never ends its turn, since all its scores are equal and the first token wins.
pub(crate) fn endless() -> Toy {
    let mut toy = Toy::new();
    let zeros = weights().into_iter().map(|(name, tensor)| (name, tensor.zeros_like().unwrap()));
    toy.set_tensors("model.safetensors", zeros.collect());
    toy
}
