//! `provider/name`.

use std::str::FromStr;

use super::{InvalidModel, Model};

/// Each prefix, and the cargo feature that builds its client.
const PREFIXES: [(&str, &str); 10] = [
    ("openai", "openai"),
    ("anthropic", "anthropic"),
    ("gemini", "gemini"),
    ("azure", "openai"),
    ("openrouter", "openai"),
    ("deepseek", "openai"),
    ("groq", "openai"),
    ("ollama", "openai"),
    ("vllm", "openai"),
    ("llamacpp", "openai"),
];

/// Reads `provider/name`, with the key and base URL from the provider's usual variables. A missing
/// key is an error of the first request, since a test may yet replace the model.
impl FromStr for Model {
    type Err = InvalidModel;

    fn from_str(name: &str) -> Result<Self, InvalidModel> {
        #[cfg(feature = "http")]
        return Self::builder(name).build();
        #[cfg(not(feature = "http"))]
        Err(unavailable(name.trim()))
    }
}

impl Model {
    /// The model that `CONTRACT_MODEL` names, so that a service can fail at start-up and not at its
    /// first call. As with `parse`, a missing key is an error only of the first request.
    pub fn from_env() -> Result<Self, InvalidModel> {
        let name = std::env::var("CONTRACT_MODEL").unwrap_or_default();
        if name.trim().is_empty() {
            return Err(InvalidModel(
                "no model is set: set CONTRACT_MODEL to a `provider/name`, add `model = \
                \"provider/name\"` to the contract, or call it with `.using(model)`"
                    .into(),
            ));
        }
        name.parse().map_err(|error| InvalidModel(format!("CONTRACT_MODEL: {error}")))
    }
}

/// The provider in `name`, if a model follows it.
pub(super) fn prefix(name: &str) -> Option<&str> {
    name.split_once('/').filter(|(_, model)| !model.is_empty()).map(|(prefix, _)| prefix)
}

/// Why no client in this build answers to `name`.
pub(super) fn unavailable(name: &str) -> InvalidModel {
    let prefix = prefix(name);
    InvalidModel(match PREFIXES.iter().find(|(known, _)| Some(*known) == prefix) {
        Some((prefix, feature)) => {
            format!("`{prefix}/` models need the `{feature}` feature of contract-runtime")
        }
        None => format!(
            "{name:?} is not a model: write `provider/name`, where the provider is one of {}",
            PREFIXES.map(|(prefix, _)| prefix).join(", ")
        ),
    })
}
