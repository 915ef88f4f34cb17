//! `provider/name`.

use std::str::FromStr;

use super::{InvalidModel, Model};

/// Declares [`Prefix`] and [`PREFIXES`] from one list.
macro_rules! prefixes {
    ($($variant:ident = $text:literal in $feature:literal,)*) => {
        /// What comes before the `/`. `http/services.rs` must say where each one leads.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Prefix {
            $($variant,)*
        }

        /// Every prefix, whatever features are on.
        #[doc(hidden)]
        pub const PREFIXES: &[&str] = &[$($text,)*];

        impl Prefix {
            fn parse(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The cargo feature that most of its models need.
            #[cfg(not(feature = "http"))]
            fn feature(self) -> &'static str {
                match self {
                    $(Self::$variant => $feature,)*
                }
            }
        }
    };
}

prefixes! {
    OpenAi = "openai" in "openai",
    Anthropic = "anthropic" in "anthropic",
    Gemini = "gemini" in "gemini",
    Azure = "azure" in "openai",
    OpenRouter = "openrouter" in "openai",
    DeepSeek = "deepseek" in "openai",
    Groq = "groq" in "openai",
    Ollama = "ollama" in "openai",
    Vllm = "vllm" in "openai",
    LlamaCpp = "llamacpp" in "openai",
    OpenAiResponses = "openai-responses" in "openai",
    OpenAiChat = "openai-chat" in "openai",
    Bedrock = "bedrock" in "anthropic",
    Vertex = "vertex" in "gemini",
    Xai = "xai" in "openai",
    Mistral = "mistral" in "openai",
}

/// Reads `provider/name`, with the key and base URL from the provider's usual variables. A missing
/// key is an error of the first request, since a test may yet replace the model.
impl FromStr for Model {
    type Err = InvalidModel;

    fn from_str(name: &str) -> Result<Self, InvalidModel> {
        #[cfg(feature = "http")]
        return Self::builder(name).build();
        #[cfg(not(feature = "http"))]
        Err(needs_feature(name.trim(), split(name.trim())?.0.feature()))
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
        // Only a fault in the name is this variable's. One in a key or an address names its own.
        split(name.trim()).map_err(|error| InvalidModel(format!("CONTRACT_MODEL: {error}")))?;
        name.parse()
    }
}

/// The provider in `name`, and the model that follows it.
pub(crate) fn split(name: &str) -> Result<(Prefix, &str), InvalidModel> {
    let (prefix, model) = name.split_once('/').unwrap_or_default();
    match Prefix::parse(prefix) {
        Some(prefix) if !model.is_empty() => Ok((prefix, model)),
        _ => Err(InvalidModel(format!(
            "{name:?} is not a model: write `provider/name`, where the provider is one of {}",
            PREFIXES.join(", ")
        ))),
    }
}

/// The client for `name` is not in this build.
pub(crate) fn needs_feature(name: &str, feature: &str) -> InvalidModel {
    InvalidModel(format!("{name:?} needs the `{feature}` feature of contract-runtime"))
}
