use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::{Purpose, Report, Times};
use crate::model::Usage;
use crate::{ErrorKind, Violation};

/// Reports added up, with a [`Summary`] for each contract. It prints as a table, and serializes.
///
/// ```
/// # use contract_runtime::{CallExt, Contract, Statistics, testing::Script};
/// # #[tokio::main(flavor = "current_thread")] async fn main() {
/// let mut statistics = Statistics::new();
/// let count = Contract::<u32>::new("Count the words.").name("count").input("text", "a b c");
/// let (_, report) = count.ask().using(Script::new(["three or four", "3"])).with_report().await;
/// statistics.add(&report);
///
/// assert_eq!(statistics.get("count").map(|summary| summary.attempts), Some(2));
/// println!("{statistics}");
/// # }
/// ```
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics(BTreeMap<&'static str, Summary>);

/// What one contract's calls add up to. Inner contracts have summaries of their own.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many calls there were.
    pub calls: u64,
    /// How many of them got their answers with no remedy.
    pub first_try: u64,
    /// How many had a failure, by its kind.
    pub failures: BTreeMap<ErrorKind, u64>,
    /// Requests to a model.
    pub attempts: u64,
    /// How many of those a recording answered.
    pub replayed: u64,
    /// Their tokens.
    pub usage: Usage,
    /// Where the time went.
    pub time: Times,
    /// How many values each check rejected, by its source text. Answers that did not fit their
    /// type count under `(type)`.
    pub failed_checks: BTreeMap<String, u64>,
}

impl Statistics {
    /// No calls yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts a call, and the calls inside it.
    pub fn add(&mut self, report: &Report) {
        if !report.name.is_empty() {
            self.0.entry(report.name).or_default().add(report);
        }
        self.extend(&report.children);
    }

    /// The summary of the contract with this name.
    pub fn get(&self, contract: &str) -> Option<&Summary> {
        self.0.get(contract)
    }

    /// Each contract's name and summary, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Summary)> {
        self.0.iter().map(|(name, summary)| (*name, summary))
    }
}

impl<'a> Extend<&'a Report> for Statistics {
    fn extend<I: IntoIterator<Item = &'a Report>>(&mut self, reports: I) {
        for report in reports {
            self.add(report);
        }
    }
}

impl Summary {
    /// The share of calls that needed no remedy, from 0 to 1.
    #[expect(clippy::cast_precision_loss, reason = "a rate needs no more than 52 bits")]
    pub fn first_try_rate(&self) -> f64 {
        self.first_try as f64 / self.calls.max(1) as f64
    }

    /// The checks that have failed, with how often, the worst first.
    pub fn worst_checks(&self) -> Vec<(&str, u64)> {
        let mut checks: Vec<_> = self.failed_checks.iter().map(|(c, n)| (c.as_str(), *n)).collect();
        checks.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        checks
    }

    fn add(&mut self, report: &Report) {
        self.calls += 1;
        self.time += report.time;
        let mut first_try = report.failure.is_none() && !report.attempts.is_empty();
        if let Some(failure) = &report.failure {
            *self.failures.entry(failure.kind).or_default() += 1;
        }
        self.count_checks(&report.pre_violations);
        for attempt in &report.attempts {
            first_try &= attempt.purpose == Purpose::Answer && attempt.reply.is_some();
            self.attempts += 1;
            self.replayed += u64::from(attempt.replayed);
            self.usage += attempt.usage();
            self.count_checks(&attempt.violations);
        }
        self.first_try += u64::from(first_try && report.input_repair.is_none());
    }

    fn count_checks(&mut self, violations: &[Violation]) {
        let checks: BTreeSet<_> =
            violations.iter().map(|v| v.check().unwrap_or("(type)")).collect();
        for check in checks {
            *self.failed_checks.entry(check.to_owned()).or_default() += 1;
        }
    }

    fn cells(&self) -> [String; COLUMNS.len()] {
        let time = |time: std::time::Duration| format!("{:.2}s", time.as_secs_f64());
        [
            self.calls.to_string(),
            self.failures.values().sum::<u64>().to_string(),
            format!("{:.0}%", self.first_try_rate() * 100.0),
            self.attempts.to_string(),
            self.replayed.to_string(),
            self.usage.input.to_string(),
            self.usage.output.to_string(),
            time(self.time.pre),
            time(self.time.act),
            time(self.time.model),
            time(self.time.tools),
            time(self.time.post),
        ]
    }
}

const COLUMNS: [&str; 12] = [
    "calls",
    "failed",
    "first try",
    "attempts",
    "replayed",
    "tokens in",
    "tokens out",
    "pre",
    "act",
    "model",
    "tools",
    "post",
];

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = ("contract", COLUMNS.map(String::from));
        let rows: Vec<_> =
            [heading].into_iter().chain(self.iter().map(|(name, s)| (name, s.cells()))).collect();
        let name_width = rows.iter().map(|(name, _)| name.chars().count()).fold(0, usize::max);
        let widths: [usize; COLUMNS.len()] =
            std::array::from_fn(|i| rows.iter().map(|(_, row)| row[i].len()).fold(0, usize::max));
        for (name, cells) in &rows {
            write!(f, "{name:name_width$}")?;
            for (cell, width) in cells.iter().zip(widths) {
                write!(f, "  {cell:>width$}")?;
            }
            writeln!(f)?;
        }
        for (name, summary) in self.iter() {
            for (check, count) in summary.worst_checks().into_iter().take(5) {
                writeln!(f, "{name}: {count} rejected by {}", crate::excerpt(check, 80))?;
            }
        }
        Ok(())
    }
}
