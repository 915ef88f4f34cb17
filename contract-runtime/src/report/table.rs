//! Statistics as a table for a person.

use std::fmt;

use super::{Spending, Statistics, Summary};

const COLUMNS: [&str; 13] = [
    "calls",
    "failed",
    "first try",
    "attempts",
    "replayed",
    "tokens in",
    "tokens out",
    "cost",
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
        for (model, Spending { usage, cost, .. }) in self.by_model() {
            let (input, output) = (usage.input, usage.output);
            writeln!(f, "{model}: {input} tokens in, {output} out, cost {cost:.4}")?;
        }
        for (name, summary) in self.iter() {
            for (check, count) in summary.worst_checks().into_iter().take(5) {
                writeln!(f, "{name}: {count} rejected by {}", crate::excerpt(check, 80))?;
            }
        }
        Ok(())
    }
}

impl Summary {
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
            format!("{:.4}", self.cost),
            time(self.time.pre),
            time(self.time.act),
            time(self.time.model),
            time(self.time.tools),
            time(self.time.post),
        ]
    }
}
