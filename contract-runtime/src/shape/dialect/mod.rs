//! A shape as JSON Schema again, in the subset that a provider takes.

/// A provider's subset of JSON Schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    OpenAiStrict,
    Anthropic,
    Gemini,
    /// Servers that turn the schema into a grammar: llama.cpp, vLLM and Ollama.
    Grammar,
}
