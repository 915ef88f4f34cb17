//! A plain-text answer: the reply less its reasoning.

use std::borrow::Cow;
use std::ops::Range;

use super::find::reasoning::{self, Tag};
use super::syntax::is_space;

/// A plain-text answer: the reply less its reasoning. `None` if the reasoning never ends.
pub(crate) fn read_text(reply: &str) -> Option<Cow<'_, str>> {
    TextScanner::default().run(reply, true).map(|answer| reply[answer].into())
}

/// Reasoning comes before the answer. A tag further on is part of the text, unless it is a closing
/// tag that begins or ends a line and that nothing has opened.
#[derive(Default)]
pub(super) struct TextScanner {
    at: usize,
    answer: Range<usize>,
    /// The tag that will end the reasoning that the text is in.
    closer: Option<&'static str>,
    /// An opening tag has been taken as text, and so any closing tag is text too.
    talks_of_tags: bool,
}

impl TextScanner {
    /// Where the answer is so far. `text` starts with that of the last run, and `is_all` says that
    /// no more will come.
    pub(super) fn run(&mut self, text: &str, is_all: bool) -> Option<Range<usize>> {
        let bytes = text.as_bytes();
        loop {
            if let Some(closer) = self.closer {
                let end = reasoning::end(bytes, self.at, closer);
                self.at = end.unwrap_or_else(|resume| resume);
                self.restart(end.ok()?);
            }
            let next =
                memchr::memchr2(b'<', b'[', &bytes[self.at..]).map(|offset| self.at + offset);
            self.take(text, next.unwrap_or(text.len()));
            let Some(at) = next else { break };
            match reasoning::tag(&bytes[at..]) {
                Some(Tag::Open { length, closer }) if self.answer.is_empty() => {
                    (self.at, self.closer) = (at + length, Some(closer));
                }
                Some(Tag::Unfinished) if !is_all => break,
                Some(Tag::Close { length }) if !is_all && at + length == text.len() => break,
                Some(Tag::Close { length })
                    if !self.talks_of_tags && reasoning::stands_apart(bytes, at, length) =>
                {
                    self.restart(at + length);
                }
                tag => {
                    self.talks_of_tags |= matches!(tag, Some(Tag::Open { .. }));
                    self.take(text, at + 1);
                }
            }
        }
        Some(self.answer.clone())
    }

    fn restart(&mut self, at: usize) {
        (self.at, self.answer, self.closer) = (at, at..at, None);
    }

    /// Takes the text up to `end` into the answer, less the spaces at the answer's ends.
    fn take(&mut self, text: &str, end: usize) {
        let piece = &text[self.at..end];
        let kept = piece.trim_end_matches(char::is_whitespace).len();
        if self.answer.is_empty() {
            let start = end - piece.trim_start_matches(is_space).len();
            self.answer = start..(self.at + kept).max(start);
        } else if kept > 0 {
            self.answer.end = self.at + kept;
        }
        self.at = end;
    }
}
