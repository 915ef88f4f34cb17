/// A reply's text, built from tokens that may end in the middle of a character.
#[derive(Default)]
pub(super) struct Text {
    whole: String,
    unfinished: Vec<u8>,
}

impl Text {
    /// Adds a token's bytes, and gives the characters that they complete.
    pub(super) fn push(&mut self, bytes: &[u8]) -> &str {
        let start = self.whole.len();
        let bytes = [&std::mem::take(&mut self.unfinished), bytes].concat();
        let mut chunks = bytes.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            self.whole.push_str(chunk.valid());
            if chunks.peek().is_some() {
                self.whole.push(char::REPLACEMENT_CHARACTER);
            } else {
                self.unfinished = chunk.invalid().to_vec();
            }
        }
        &self.whole[start..]
    }

    /// All the pieces that [`push`](Self::push) gave.
    pub(super) fn into_string(self) -> String {
        self.whole
    }
}
