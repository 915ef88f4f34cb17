//! Violations as a model reads them.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};

use crate::{Violation, excerpt};

/// Up to this many violations, each has its line.
const ALL: usize = 24;
/// Beyond that, like ones are summed up after this many.
const OF_A_KIND: usize = 4;
/// The most kinds of violation, and the most kinds of place in one summary.
const KINDS: usize = 200;

/// One line for each violation, or for each kind where there are many. `detail` says what else
/// to tell of one, such as what was found.
pub(crate) fn list(violations: &[Violation], detail: impl Fn(&Violation) -> String) -> String {
    let mut text = String::new();
    let line = |text: &mut String, violation: &Violation| {
        let _ = write!(text, "\n- {}{}", excerpt(&violation.unmasked(), 2000), detail(violation));
    };
    if violations.len() <= ALL {
        for violation in violations {
            line(&mut text, violation);
        }
        return text;
    }
    let mut kinds = IndexMap::<_, Vec<&Violation>>::new();
    for violation in violations {
        // A check's message tends to quote the value, so like ones differ in their words.
        kinds.entry(violation.check().unwrap_or(violation.rule())).or_default().push(violation);
    }
    for like in kinds.values().take(KINDS) {
        let shown = representatives(like);
        for violation in &shown {
            line(&mut text, violation);
        }
        if like.len() > shown.len() {
            let _ =
                write!(text, "\n- and {} more like that{}", like.len() - shown.len(), places(like));
        }
    }
    if kinds.len() > KINDS {
        let _ = write!(text, "\n- and {} other kinds of fault", kinds.len() - KINDS);
    }
    text
}

/// What was found, if the violation says.
pub(crate) fn found(violation: &Violation) -> String {
    violation.found().map(|found| format!("; found {}", excerpt(found, 300))).unwrap_or_default()
}

/// The first few, and the first with each other wording, so that a rare fault is not lost among
/// a common one from the same check.
fn representatives<'a>(like: &[&'a Violation]) -> Vec<&'a Violation> {
    let mut wordings = IndexSet::new();
    let shown = like.iter().enumerate().filter(|(i, violation)| {
        let wording: String = violation.rule().chars().filter(|c| !c.is_ascii_digit()).collect();
        wordings.insert(wording) || *i < OF_A_KIND
    });
    shown.map(|(_, violation)| *violation).take(ALL).collect()
}

/// Where the violations are, with `*` for each index.
fn places(like: &[&Violation]) -> String {
    let general = |violation: &&Violation| {
        let steps = violation.pointer().split('/');
        let steps = steps.map(|step| if step.parse::<usize>().is_ok() { "*" } else { step });
        excerpt(&steps.collect::<Vec<_>>().join("/"), 100)
    };
    let places: IndexSet<_> = like.iter().map(general).filter(|place| !place.is_empty()).collect();
    if places.is_empty() || places.len() > KINDS {
        return String::new();
    }
    format!(", at {}", places.into_iter().collect::<Vec<_>>().join(", "))
}
