//! Text to tokens, and tokens to bytes.

use std::path::Path;
use std::sync::Arc;

use llguidance::toktrie::{ApproximateTokEnv, TokEnv, TokRxInfo, TokTrie};
use tokenizers::Tokenizer;

use crate::error::{AtPath, BoxError, LoadError};
use crate::files::{TOKENIZER, end_tokens, read_json};

/// Where [`Vocabulary::encode`] ends a token. Unicode sets this code point aside for internal use.
const SEAM: char = '\u{FDD0}';

pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    environment: TokEnv,
    /// How each control token is spelt, and the same with a seam after its first character.
    controls: Vec<(String, String)>,
}

impl Vocabulary {
    /// Reads the tokenizer of a network that knows `size` tokens.
    pub(super) fn read(folder: &Path, size: usize, end_token: &str) -> Result<Self, LoadError> {
        let path = folder.join(TOKENIZER);
        let mut tokenizer = Tokenizer::from_file(&path).at(&path)?;
        tokenizer.with_padding(None).with_truncation(None).at(&path)?;
        let mut tokens =
            llguidance::token_bytes_from_tokenizer_json(&read_json(&path)?).at(&path)?;
        tokens.truncate(size);
        let size = u32::try_from(tokens.len()).at(&path)?;

        let mut ends = end_tokens(folder)?;
        ends.extend(tokenizer.token_to_id(end_token));
        ends.retain(|&token| token < size);
        let &end = ends.first().ok_or("no token ends a reply").at(&path)?;
        let trie = TokTrie::from(&TokRxInfo::new(size, end), &tokens).with_eos_tokens(&ends);

        let added = tokenizer.get_added_tokens_decoder().into_values();
        let mut controls: Vec<_> = added
            .filter(|token| token.special)
            .filter_map(|token| {
                let mut rest = token.content.chars();
                let escaped = format!("{}{SEAM}{}", rest.next()?, rest.as_str());
                Some((token.content, escaped))
            })
            .collect();
        controls.sort_unstable();
        Ok(Self { tokenizer, environment: Arc::new(ApproximateTokEnv::new(trie)), controls })
    }

    pub(super) fn environment(&self) -> &TokEnv {
        &self.environment
    }

    pub(super) fn len(&self) -> usize {
        self.trie().vocab_size()
    }

    /// Keeps a text that spells a control token, such as the end of a turn, from becoming one.
    pub(super) fn escape(&self, text: &str) -> String {
        let present = self.controls.iter().filter(|(control, _)| text.contains(control));
        present.fold(text.to_owned(), |text, (control, escaped)| text.replace(control, escaped))
    }

    pub(super) fn encode(&self, text: &str) -> Result<Vec<u32>, BoxError> {
        let mut tokens = Vec::new();
        for piece in text.split(SEAM) {
            tokens.extend(self.tokenizer.encode_fast(piece, false)?.get_ids());
        }
        Ok(tokens)
    }

    /// A lower bound on the length of `text` in tokens.
    pub(super) fn fewest_tokens(&self, text: &str) -> usize {
        text.len() / self.trie().max_token_len().max(1)
    }

    /// What a token adds to the reply's text: for a control token, nothing.
    pub(super) fn bytes(&self, token: u32) -> &[u8] {
        if self.trie().is_special_token(token) { &[] } else { self.trie().token(token) }
    }

    pub(super) fn is_end(&self, token: u32) -> bool {
        self.trie().eos_tokens().contains(&token)
    }

    fn trie(&self) -> &TokTrie {
        self.environment.tok_trie()
    }
}
