//! A plain-text answer: the reply less its reasoning.
//!
//! Text is lost only to a marker that the input does not hold, and the loss is listed as a repair.

use std::ops::Range;

use super::reasoning::{self, Extent, Marker, Role, Unfinished};
use super::repair::{Kinds, RepairKind};
use super::sent::Sent;
use super::syntax::is_space;
use crate::Violation;

/// Finds the answer in one pass that can be resumed.
#[derive(Default)]
pub(super) struct TextScanner {
    sent: Sent,
    /// Where the search for markers goes on.
    at: usize,
    /// How much of the text has been taken into the answer or left out.
    settled: usize,
    answer: Range<usize>,
    /// The marker that will end the reasoning that the text is in.
    reasoning: Option<&'static str>,
    /// The markers that close what the answer itself has opened.
    awaited: Vec<&'static str>,
    /// Reasoning ended twice, so the text between may be either reasoning or answer.
    is_ambiguous: bool,
    pub(super) repairs: Kinds,
}

impl TextScanner {
    pub(super) fn new(sent: Sent) -> Self {
        Self { sent, ..Self::default() }
    }

    /// Where the answer is in a whole reply.
    pub(super) fn answer(&mut self, reply: &str) -> Result<Range<usize>, Violation> {
        let answer = self.run(reply, true);
        if self.is_ambiguous {
            let rule =
                "the reasoning must end once: if the answer names a tag, put it in backticks";
            return Err(Violation::new(rule));
        }
        if answer.is_empty() {
            return Err(Violation::new("the reply must hold an answer"));
        }
        Ok(answer)
    }

    /// Where the answer is so far. `text` starts with that of the last run, and `is_all` says that
    /// no more will come.
    pub(super) fn run(&mut self, text: &str, is_all: bool) -> Range<usize> {
        loop {
            if let Some(closer) = self.reasoning {
                match reasoning::extent(text, self.at, closer, is_all, &self.sent) {
                    Extent::EndsAt(end) => self.end_reasoning(end),
                    Extent::Reaches(at) => {
                        self.at = at;
                        break;
                    }
                }
            }
            let next = text.as_bytes()[self.at..].iter().position(|&b| reasoning::may_start(b));
            self.at = next.map_or(text.len(), |offset| self.at + offset);
            self.take(text, self.at);
            if next.is_none() {
                break;
            }
            match reasoning::marker_at(text, self.at, is_all) {
                Ok(Some(marker)) => self.marker(text, marker),
                Ok(None) => self.at += 1,
                Err(Unfinished) => {
                    // `<th` is held back, but a word must not wait on account of its `a`.
                    if text[self.at..].starts_with('a') {
                        self.take(text, text.len());
                    }
                    break;
                }
            }
        }
        if is_all && !text[self.answer.end..].trim().is_empty() && !self.answer.is_empty() {
            self.repairs.add(RepairKind::Surroundings);
        }
        self.answer.clone()
    }

    fn marker(&mut self, text: &str, marker: Marker) {
        self.at = marker.end;
        if self.is_content(text, marker) {
            return self.take(text, marker.end);
        }
        match marker.role {
            Role::Opens(closer) => self.reasoning = Some(closer),
            Role::Closes | Role::ClosesOwn => {
                let has_text = !self.answer.is_empty();
                self.is_ambiguous |= has_text && self.repairs.has(RepairKind::Reasoning);
                self.end_reasoning(marker.end);
            }
            // If more text follows, the answer grows over it.
            Role::Frames => {
                self.settled = marker.end;
                if self.answer.is_empty() {
                    self.repairs.add(RepairKind::Surroundings);
                }
            }
        }
    }

    fn is_content(&mut self, text: &str, marker: Marker) -> bool {
        if marker.is_quoted(text) {
            return true;
        }
        let is_content = match marker.role {
            // Reasoning comes first. In `Like so: <think>x</think>`, both markers are text.
            Role::Opens(closer) if !self.answer.is_empty() => {
                // But harmony's `<|start|>` also follows reasoning that the template opened.
                if !self.awaited.contains(&closer) && !marker.name.starts_with("<|start|>") {
                    self.awaited.push(closer);
                }
                true
            }
            // With its opener in the input, `<think>x</think>` is text from end to end.
            Role::Opens(closer) => {
                let is_held = self.sent.has_marker(marker.name);
                if is_held {
                    self.awaited.push(closer);
                }
                return is_held;
            }
            // `Close it with </think> at the end.`
            Role::Closes => self.awaited.contains(&marker.name) || marker.is_mid_sentence(text),
            Role::ClosesOwn => true,
            Role::Frames => marker.is_mid_sentence(text),
        };
        is_content || self.sent.has_marker(marker.name) || self.is_in_fence(text, marker)
    }

    /// Whether a closer stands in a block of code. It is then text, as are all others of its name.
    fn is_in_fence(&mut self, text: &str, marker: Marker) -> bool {
        if marker.role != Role::Closes {
            return false;
        }
        let is_in_fence = text[self.answer.clone()].matches("```").count() % 2 == 1;
        if is_in_fence {
            self.awaited.push(marker.name);
        }
        is_in_fence
    }

    fn end_reasoning(&mut self, end: usize) {
        (self.at, self.settled, self.answer) = (end, end, end..end);
        self.reasoning = None;
        self.awaited.clear();
        self.repairs.add(RepairKind::Reasoning);
    }

    /// Takes the text up to `end` into the answer, less the spaces at the answer's ends.
    fn take(&mut self, text: &str, end: usize) {
        let Some(piece) = text.get(self.settled..end) else { return };
        let kept = self.settled + piece.trim_end().len();
        if self.answer.is_empty() {
            let start = end - piece.trim_start_matches(is_space).len();
            self.answer = start..kept.max(start);
        } else if kept > self.settled {
            self.answer.end = kept;
        }
        self.settled = end;
    }
}
