use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Purpose, Report, Spending, Times, spending};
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
#[derive(Clone, Debug, Default)]
#[doc(alias = "metrics")]
pub struct Statistics {
    /// By name, and then by `module::name`.
    summaries: BTreeMap<Cow<'static, str>, BTreeMap<String, Summary>>,
    models: BTreeMap<Arc<str>, Spending>,
}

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
    /// The tokens of the others.
    pub usage: Usage,
    /// What those cost, on the models that have [`Prices`](crate::model::Prices).
    pub cost: f64,
    /// The same, for each model.
    pub by_model: BTreeMap<Arc<str>, Spending>,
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
            let namesakes = self.summaries.entry(report.name.clone()).or_default();
            let path = match report.module {
                "" => report.name.to_string(),
                module => format!("{module}::{}", report.name),
            };
            namesakes.entry(path).or_default().add(report);
            spending::add(&mut self.models, &report.attempts);
        }
        self.extend(&report.children);
    }

    /// The summary of the contract with this name. Where several have it, put its module first, as
    /// in `billing::extract`.
    pub fn get(&self, contract: &str) -> Option<&Summary> {
        if let Some((_, summary)) = self.iter().find(|(name, _)| *name == contract) {
            return Some(summary);
        }
        let ending = format!("::{contract}");
        let all = self.summaries.values().flatten();
        let mut matching = all.filter(|(path, _)| *path == contract || path.ends_with(&ending));
        match (matching.next(), matching.next()) {
            (Some((_, only)), None) => Some(only),
            _ => None,
        }
    }

    /// Each contract's name and summary, by name. Contracts that share a name have their modules
    /// before it.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Summary)> {
        self.summaries.iter().flat_map(|(name, namesakes)| {
            namesakes.iter().map(move |(path, summary)| {
                (if namesakes.len() == 1 { name } else { path.as_str() }, summary)
            })
        })
    }

    /// What all the calls cost, on the models that have [`Prices`](crate::model::Prices).
    pub fn cost(&self) -> f64 {
        self.models.values().fold(0.0, |cost, spending| cost + spending.cost)
    }

    /// What all the calls spent on each model.
    pub fn by_model(&self) -> &BTreeMap<Arc<str>, Spending> {
        &self.models
    }
}

/// As a map from each name to its summary.
impl Serialize for Statistics {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter())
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
        spending::add(&mut self.by_model, &report.attempts);
        self.count_checks(&report.pre_violations);
        for attempt in &report.attempts {
            first_try &= attempt.purpose == Purpose::Answer && attempt.reply.is_some();
            self.attempts += 1;
            self.replayed += u64::from(attempt.replayed);
            self.usage += attempt.usage();
            self.cost += attempt.cost.unwrap_or(0.0);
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
}
