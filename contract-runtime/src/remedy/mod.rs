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
use serde::de::IgnoredAny;

use patch::Patch;
pub(crate) use patch::{Merged, Patched};

use crate::prompt::{Role, Turn};
use crate::reader::Reader;
use crate::report::Purpose;
use crate::{Repair, RepairKind, Shape, Violation, Violations};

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
    latest: Option<Rejected>,
    /// An answer was a list of several, so one bare item is only the corrected one.
    had_list: bool,
}

struct Rejected {
    answer: String,
    violations: Violations,
    patch: Option<Patch>,
    wanted: Wanted,
}

/// What the latest remedy asked for.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Patch,
    PatchAgain,
    Whole,
}

impl Remedies {
    pub(crate) fn new(shape: Option<Shape>, accumulate_errors: bool) -> Self {
        Self { shape, earlier: accumulate_errors.then(IndexMap::new), ..Self::default() }
    }

    /// Forgets the answers so far.
    pub(crate) fn clear(&mut self) {
        *self = Self::new(self.shape.take(), self.earlier.is_some());
    }

    /// What `reply` is, given what the latest remedy asked for.
    pub(crate) fn merge(&self, reader: &Reader, reply: &str) -> Merged {
        let Some(latest) = &self.latest else { return Merged::Whole };
        if let Some(patch) = &latest.patch
            && let Some(merged) = patch.merge(reader, reply)
        {
            return merged;
        }
        let wanted_patch = match latest.wanted {
            Wanted::Patch | Wanted::PatchAgain => latest.patch.as_ref(),
            Wanted::Whole => None,
        };
        if wanted_patch.is_none() && !self.had_list {
            return Merged::Whole;
        }
        let (answer, repairs) = match reader.read_json(reply) {
            Ok(reading) => (Some(reading.value), reading.repairs),
            Err(rejection) => (rejection.draft, rejection.repairs),
        };
        // After `[a, b, c]` was rejected for `b`, a bare `b` must not become the list `[b]`.
        let is_wrapped =
            |it: &Repair| it.kind() == RepairKind::OneItemList && it.pointer().is_empty();
        if self.had_list && repairs.iter().any(is_wrapped) {
            return Merged::Broken("one item cannot stand for the whole list".into());
        }
        if let Some(patch) = wanted_patch
            && !answer.is_some_and(|answer| patch.is_replaced_by(&answer))
        {
            return Merged::Broken("the reply must be the patch that was asked for".into());
        }
        Merged::Whole
    }

    /// The remedy for `reply`, whose one whole answer, if it had one, is `draft`.
    pub(crate) fn for_answer(
        &mut self,
        reader: &Reader,
        reply: &str,
        draft: Option<&str>,
        violations: &Violations,
    ) -> Remedy {
        self.rejections += 1;
        let answer = match draft {
            Some(draft) => draft.to_owned(),
            None => reader.read_text(reply).map(|text| text.value.into_owned()).unwrap_or_default(),
        };
        let earlier = self.remember(violations);
        let mut patch = None;
        if let (Some(shape), Some(draft)) = (&self.shape, draft) {
            let items = serde_json::from_str::<Vec<IgnoredAny>>(draft);
            self.had_list |= items.is_ok_and(|items| items.len() > 1);
            patch = Patch::plan(shape, draft, violations);
        }

        let is_repeat = !self.seen.insert(fingerprint(&answer));
        let wanted = if patch.is_some() && !is_repeat { Wanted::Patch } else { Wanted::Whole };
        self.latest = Some(Rejected { answer, violations: violations.clone(), patch, wanted });
        if is_repeat {
            // A model that is shown its answer tends to copy it.
            return self.afresh(violations, &earlier, Purpose::Stall);
        }
        self.show_latest(&earlier)
            .unwrap_or_else(|| self.afresh(violations, &earlier, Purpose::Remedy))
    }

    /// The remedy for a reply that is no answer and no patch. The latest answer still stands to be
    /// corrected: by a patch once more, and after that as a whole.
    pub(crate) fn for_unusable(&mut self, faults: &Violations) -> Remedy {
        self.rejections += 1;
        if let Some(Rejected { wanted, .. }) = &mut self.latest {
            *wanted = if *wanted == Wanted::Patch { Wanted::PatchAgain } else { Wanted::Whole };
        }
        let listing = listing::list(faults, listing::found);
        self.show_latest(&format!("\nAttempt {} could not be used:{listing}", self.rejections))
            .unwrap_or_else(|| self.afresh(faults, "", Purpose::Remedy))
    }

    /// What is wrong with the latest answer.
    pub(crate) fn outstanding(&self) -> impl Iterator<Item = &Violation> {
        self.latest.iter().flat_map(|latest| &latest.violations)
    }

    /// `None` if there is no answer to show.
    fn show_latest(&self, note: &str) -> Option<Remedy> {
        let Rejected { answer, violations, patch, wanted } =
            self.latest.as_ref().filter(|latest| !latest.answer.is_empty())?;
        let (faults, instruction, shape, purpose) = match patch {
            Some(patch) if *wanted != Wanted::Whole => {
                (patch.listing(violations), patch.instruction(), patch.shape(), Purpose::Patch)
            }
            _ => (
                listing::list(violations, listing::found),
                "Reply with the whole answer, corrected.".into(),
                self.shape.clone(),
                Purpose::Remedy,
            ),
        };
        let turns = vec![
            Turn::new(Role::Assistant, vec![answer.as_str().into()]),
            user(format!("That answer was rejected:{faults}{note}\n{instruction}")),
        ];
        Some(Remedy { turns, shape, purpose })
    }

    /// The rules alone. The count makes each such request a new one.
    fn afresh(&self, violations: &Violations, note: &str, purpose: Purpose) -> Remedy {
        let message = format!(
            "Attempt {} was rejected:{}{note}\nWork from the input afresh. Answer{}:",
            self.rejections,
            listing::list(violations, |_| String::new()),
            if self.shape.is_some() { " in JSON" } else { "" },
        );
        Remedy { turns: vec![user(message)], shape: self.shape.clone(), purpose }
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

pub(crate) fn user(text: impl Into<String>) -> Turn {
    Turn::new(Role::User, vec![text.into().into()])
}

fn fingerprint(answer: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    answer.hash(&mut hasher);
    hasher.finish()
}
