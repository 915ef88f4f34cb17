use std::collections::HashSet;

use serde::Serialize;

use super::json::{Argument, to_argument};
use super::{Media, Prompt};

/// Named values as one user turn, each inside a delimiter that its text cannot close.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// What goes ahead of that turn.
    conversation: Prompt,
    text: String,
    attachments: Vec<Media>,
    error: Option<String>,
}

impl Arguments {
    /// No arguments yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one: a string as it is, [`Media`] as media, a [`Prompt`] as earlier turns, and
    /// anything else as JSON.
    #[must_use]
    pub fn with<T: Serialize + ?Sized>(mut self, name: &str, value: &T) -> Self {
        match to_argument(value, &mut self.attachments) {
            Ok(Argument::Text(text)) => self.enclose(name, &text),
            Ok(Argument::Conversation(turns)) => {
                self.conversation = self.conversation.followed_by(turns);
            }
            Err(error) => self.error = Some(format!("`{name}` does not serialize: {error}")),
        }
        self
    }

    /// The text is never escaped, since a check may look for the model's quotes in it.
    fn enclose(&mut self, name: &str, text: &str) {
        let suffix = free_suffix(name, text).map(|n| format!("-{n}")).unwrap_or_default();
        let gap = if self.text.is_empty() { "" } else { "\n" };
        let pieces = [gap, "<", name, &suffix, ">\n", text, "\n</", name, &suffix, ">"];
        self.text.reserve(pieces.iter().map(|piece| piece.len()).sum());
        self.text.extend(pieces);
    }

    /// The turns, or why an argument did not serialize.
    pub(crate) fn into_prompt(self) -> Result<Prompt, String> {
        let Self { conversation, text, attachments, error } = self;
        if let Some(error) = error {
            return Err(error);
        }
        let prompt = attachments.into_iter().fold(conversation, Prompt::user);
        Ok(if text.is_empty() { prompt } else { prompt.user(text) })
    }
}

/// A number that makes `<name-N>` a tag that `text` does not close, if it closes `<name>`.
/// A text with `</page>` and `</page-1>` in it goes inside `<page-2>`.
fn free_suffix(name: &str, text: &str) -> Option<usize> {
    let closings = memchr::memchr_iter(b'<', text.as_bytes()).filter_map(|at| {
        let tag = text[at + 1..].trim_start().strip_prefix('/')?.trim_start();
        let (start, rest) = tag.split_at_checked(name.len())?;
        start.eq_ignore_ascii_case(name).then_some(rest)
    });
    let taken: HashSet<usize> = closings
        .map(|rest| {
            let mut runs =
                rest.strip_prefix('-').unwrap_or("").split(|c: char| !c.is_ascii_digit());
            runs.next().and_then(|digits| digits.parse().ok()).unwrap_or(0)
        })
        .collect();
    if taken.is_empty() {
        return None;
    }
    (1..=taken.len() + 1).find(|n| !taken.contains(n))
}
