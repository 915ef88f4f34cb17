//! What to say to a model whose answer was rejected.
//!
//! A remedy is the first request's turns, the latest answer, and one message. Older answers are
//! left out, so remedies do not grow and the provider's prompt cache holds.

mod edit;
pub(crate) mod listing;
mod patch;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexMap;

pub(crate) use patch::Merged;
use patch::Patch;

use crate::prompt::{Role, Turn};
use crate::reader::read_text;
use crate::report::Purpose;
use crate::{Shape, Violation, Violations};

/// The turns that follow the first request's, and what they ask for.
#[derive(Clone)]
pub(crate) struct Remedy {
    pub(crate) turns: Vec<Turn>,
    pub(crate) shape: Option<Shape>,
    pub(crate) purpose: Purpose,
}

/// What one `ask!` remembers of its rejected answers.
#[derive(Default)]
pub(crate) struct Remedies {
    /// `None` for plain text.
    shape: Option<Shape>,
    /// Each violation so far, by place and rule, if `accumulate_errors` is on.
    earlier: Option<IndexMap<(String, String), Violation>>,
    seen: HashSet<u64>,
    rejections: usize,
    /// The latest answer, if it can be patched, and how often a patch has been asked for in a row.
    patch: Option<(Patch, usize)>,
}

impl Remedies {
    pub(crate) fn new(shape: Option<Shape>, accumulate_errors: bool) -> Self {
        Self { shape, earlier: accumulate_errors.then(IndexMap::new), ..Self::default() }
    }

    /// Forgets the answers so far.
    pub(crate) fn clear(&mut self) {
        *self = Self::new(self.shape.take(), self.earlier.is_some());
    }

    pub(crate) fn merge(&self, reply: &str) -> Merged {
        let Some(((patch, asked), shape)) = self.patch.as_ref().zip(self.shape.as_ref()) else {
            return Merged::Whole;
        };
        patch.merge(reply).unwrap_or_else(|| {
            if *asked == 0 || patch.is_replaced_by(shape, reply) {
                return Merged::Whole;
            }
            Merged::Broken("the reply must be the patch that was asked for".into())
        })
    }

    /// The remedy for `reply`, whose one whole answer, if it had one, is `draft`.
    pub(crate) fn for_answer(
        &mut self,
        reply: &str,
        draft: Option<&str>,
        violations: &Violations,
    ) -> Remedy {
        self.rejections += 1;
        let text = read_text(reply).unwrap_or_default();
        let answer = draft.unwrap_or(&text).trim();
        let earlier = self.remember(violations);
        let patch = self.shape.as_ref().zip(draft);
        self.patch =
            patch.and_then(|(shape, draft)| Patch::plan(shape, draft, violations)).map(|p| (p, 0));

        let is_repeat = !self.seen.insert(fingerprint(answer));
        if is_repeat || answer.is_empty() {
            // A model that is shown its answer tends to copy it. The count makes each request new.
            let message = format!(
                "Attempt {} was rejected:{}{earlier}\nWork from the input afresh. Answer{}:",
                self.rejections,
                listing::list(violations, |_| String::new()),
                if self.shape.is_some() { " in JSON" } else { "" },
            );
            let purpose = if is_repeat { Purpose::Stall } else { Purpose::Remedy };
            return Remedy { turns: vec![user(message)], shape: self.shape.clone(), purpose };
        }
        match &mut self.patch {
            Some((patch, asked)) => {
                *asked = 1;
                ask_for_patch(patch, &earlier)
            }
            None => self.ask_for_whole(answer, violations, &earlier),
        }
    }

    /// The remedy for a patch that could not be merged: one more chance, and then the whole answer.
    pub(crate) fn for_broken_patch(&mut self, faults: &Violations) -> Remedy {
        self.rejections += 1;
        let note = format!(
            "\nAttempt {} could not be used:{}",
            self.rejections,
            listing::list(faults, listing::found)
        );
        let Some((patch, asked)) = self.patch.take() else {
            return Remedy {
                turns: vec![user(note)],
                shape: self.shape.clone(),
                purpose: Purpose::Remedy,
            };
        };
        let (remedy, asked) = match asked {
            1 => (ask_for_patch(&patch, &note), 2),
            _ => (self.ask_for_whole(&patch.draft, &patch.violations, &note), 0),
        };
        self.patch = Some((patch, asked));
        remedy
    }

    /// What is still wrong with the answer that a patch was to mend.
    pub(crate) fn unpatched(&self) -> impl Iterator<Item = &Violation> {
        self.patch.iter().flat_map(|(patch, _)| &patch.violations)
    }

    fn ask_for_whole(&self, answer: &str, violations: &Violations, note: &str) -> Remedy {
        let faults = listing::list(violations, listing::found);
        let turns = show(answer, &faults, note, "Reply with the whole answer, corrected.");
        Remedy { turns, shape: self.shape.clone(), purpose: Purpose::Remedy }
    }

    /// Notes `violations`, and lists the earlier ones that are not among them.
    fn remember(&mut self, violations: &Violations) -> String {
        let Some(earlier) = &mut self.earlier else { return String::new() };
        let key =
            |violation: &Violation| (violation.pointer().to_owned(), violation.rule().to_owned());
        let current: IndexMap<_, _> = violations.iter().map(|v| (key(v), v.clone())).collect();
        let others = earlier.iter().filter(|(key, _)| !current.contains_key(*key));
        let others: Vec<_> = others.map(|(_, violation)| violation.clone()).collect();
        earlier.extend(current);
        if others.is_empty() {
            return String::new();
        }
        format!("\nEarlier answers failed on:{}", listing::list(&others, |_| String::new()))
    }
}

fn ask_for_patch(patch: &Patch, note: &str) -> Remedy {
    let turns = show(&patch.draft, &patch.listing(), note, &patch.instruction());
    Remedy { turns, shape: patch.shape(), purpose: Purpose::Patch }
}

fn show(answer: &str, faults: &str, note: &str, instruction: &str) -> Vec<Turn> {
    vec![
        Turn::new(Role::Assistant, vec![answer.into()]),
        user(format!("That answer was rejected:{faults}{note}\n{instruction}")),
    ]
}

pub(crate) fn user(text: impl Into<String>) -> Turn {
    Turn::new(Role::User, vec![text.into().into()])
}

fn fingerprint(answer: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    answer.hash(&mut hasher);
    hasher.finish()
}
