//! A request as the tokens that the model reads.

use contract_runtime::ErrorKind;
use contract_runtime::model::{ModelError, Request};
use contract_runtime::prompt::{Part, Turn};

use super::vocabulary::Vocabulary;
use crate::files::{ChatTemplate, Message};

/// The request's tokens, which are fewer than `context`.
pub(super) fn encode(
    request: &Request,
    template: &ChatTemplate,
    vocabulary: &Vocabulary,
    context: usize,
) -> Result<Vec<u32>, ModelError> {
    check_text_only(request)?;
    let system = (!request.system.is_empty()).then(|| ("system", (*request.system).into()));
    let turns = request.turns.iter().map(|turn| (turn.role().as_str(), turn.text()));
    let turns: Vec<_> = system.into_iter().chain(turns).collect();

    let overflow = |size: String| {
        let message = format!("the prompt takes {size} tokens, and the context holds {context}");
        ModelError::new(ErrorKind::Rejected, message)
    };
    // Tokenizing takes far more time and memory than refusing what cannot possibly fit.
    let fewest = turns.iter().map(|(_, text)| vocabulary.fewest_tokens(text)).sum::<usize>();
    if fewest >= context {
        return Err(overflow(format!("at least {fewest}")));
    }

    let messages: Vec<_> = turns
        .iter()
        .map(|(role, text)| Message { role, content: vocabulary.escape(text) })
        .collect();
    let text = template.render(&messages).map_err(|error| {
        ModelError::new(ErrorKind::Rejected, format!("the model's chat template failed: {error}"))
    })?;
    let tokens = vocabulary.encode(&text)?;
    if tokens.len() >= context {
        return Err(overflow(tokens.len().to_string()));
    }
    Ok(tokens)
}

fn check_text_only(request: &Request) -> Result<(), ModelError> {
    let mut parts = request.turns.iter().flat_map(Turn::parts);
    let problem = if parts.clone().any(|part| matches!(part, Part::Media(_))) {
        "a local model cannot read images or PDFs"
    } else if !request.tools.is_empty()
        || parts.any(|part| matches!(part, Part::ToolCall(_) | Part::ToolResult(_)))
    {
        "a local model cannot use tools"
    } else {
        return Ok(());
    };
    Err(ModelError::new(ErrorKind::Config, problem))
}
