//! Picks the candidate to show, among those of a reply that is still arriving.

use std::ops::Range;

use super::log::Writer;
use super::walk::{Context, Walk};
use crate::Shape;
use crate::reader::find::Scanner;
use crate::reader::find::setting::Lead;
use crate::reader::fit::Guide;

/// JSON inside a sentence is more likely a draft than the answer, until it is this long.
const MAX_PASSING_BYTES: usize = 200;
/// A string outside all brackets may be a quotation, unless no more than a fence comes before it.
const MAX_FENCE_BYTES: usize = 16;

#[derive(Default)]
pub(super) struct Follower {
    /// Where the reply's reasoning ended when it was last looked at.
    body_start: usize,
    /// How many of the scanner's candidates are behind.
    passed: usize,
    /// The candidate that is being followed, by where it starts.
    walk: Option<(usize, Walk)>,
}

impl Follower {
    /// Shows what is new, and says whether there was any. The first candidate that shows anything
    /// is followed to its end, unless it turns out to have been reasoning.
    pub(super) fn follow(
        &mut self,
        scan: &Scanner<'_>,
        shape: &Shape,
        writer: &mut Writer,
    ) -> bool {
        if scan.body_start != self.body_start {
            *self = Self { body_start: scan.body_start, ..Self::default() };
            *writer = Writer::default();
        }
        let before = writer.length;
        let cx = &mut Context { guide: Guide::new(shape), tape: &scan.tape, writer };
        for candidate in &scan.candidates[self.passed..] {
            self.show(cx, candidate.span.clone(), candidate.tokens.clone(), None);
        }
        self.passed = scan.candidates.len();
        if let Some((start, token, parser)) = scan.unfinished() {
            let may_grow = parser.depth() > 0 || start - scan.body_start < MAX_FENCE_BYTES;
            let growing = parser.growing(&scan.tape).filter(|_| may_grow);
            self.show(cx, start..parser.at, token..scan.tape.tokens.len(), growing);
        }
        cx.writer.length != before
    }

    fn show(
        &mut self,
        cx: &mut Context<'_>,
        span: Range<usize>,
        tokens: Range<usize>,
        growing: Option<&str>,
    ) {
        let walk = match &mut self.walk {
            Some((start, walk)) if *start == span.start => walk,
            _ if cx.writer.length > 0 => return,
            _ if span.len() < MAX_PASSING_BYTES
                && !Lead::of(&cx.tape.source[self.body_start..span.start]).sets_off() =>
            {
                return;
            }
            other => &mut other.insert((span.start, Walk::new(tokens.start))).1,
        };
        walk.advance(cx, tokens.end, growing);
    }
}
