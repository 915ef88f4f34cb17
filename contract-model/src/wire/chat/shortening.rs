//! Ollama shortens an overlong prompt, and answers as if it had read it all.

use crate::message::{Part, Turn};
use crate::{ModelError, Request};

/// How Ollama signs its replies, whatever prefix it is reached by.
pub(super) const FINGERPRINT: &str = "fp_ollama";

/// No server's context is smaller.
const SMALLEST_CONTEXT: usize = 512;

/// No tokenizer takes less than a token for a word, or for four letters outside ASCII, so a lower
/// count of tokens `read` gives a shortened prompt away.
pub(super) fn check(request: &Request, read: u64) -> Result<(), ModelError> {
    let texts = request.turns.iter().flat_map(Turn::parts).filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        Part::ToolResult(result) => Some(&result.content),
        _ => None,
    });
    let words = texts.chain([&*request.system]).flat_map(|text| {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    });
    let least: usize = words
        .map(|word| if word.is_ascii() { word.len() / 16 } else { word.len() / 12 }.max(1))
        .sum();
    if read == 0 || least <= SMALLEST_CONTEXT || read >= least as u64 {
        return Ok(());
    }
    let message = format!(
        "the server read {read} tokens of a prompt that has at least {least}: \
         raise its context length (OLLAMA_CONTEXT_LENGTH)"
    );
    Err(ModelError::prompt_too_long(message))
}
