//! From a reply's text to a value: everything that has one meaning is recovered, and nothing is
//! guessed.
//!
//! `syntax` parses JSON as models write it onto a `tape`. `find` picks the answer from among prose,
//! reasoning and other candidates, asking `fit` how each one fits the shape. `decode` gives the
//! result to the type. `partial` drives the same stages as a reply arrives. A plain-text answer
//! needs only `text`. Both kinds leave out `reasoning`, and ask `sent` what the input holds.
#![expect(
    clippy::inline_always,
    reason = "without it, 200 items take twice the time of serde_json"
)]

mod api;
mod decode;
mod find;
mod fit;
mod partial;
mod reasoning;
mod repair;
mod sent;
mod syntax;
mod tape;
mod text;
mod words;

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub use api::{Input, Reader, Reading, Rejection};
use decode::{Decode, Decoder};
use find::{Answer, Scanner};
use fit::{Draft, Guide, Mark};
pub use partial::{Partial, PartialReader};
pub use repair::{Repair, RepairKind};
use sent::Sent;
use tape::Pointer;

use crate::{Shape, Violation, Violations};

/// The most bytes that a reply may have: about four million tokens.
const MAX_BYTES: usize = 16 << 20;

/// Reads a model's reply as a `T`.
///
/// The answer may stand among prose, fences and reasoning, and have the slips of syntax that
/// models make. What could mean two things, or is cut off, is refused, with every violation.
///
/// ```
/// # use contract_reader::read;
/// let sizes: Vec<u8> = read("Here you go: ['38', 40.0,]")?;
/// assert_eq!(sizes, [38, 40]);
///
/// let violations = read::<Vec<u8>>("[38, 40.5, 300]").unwrap_err();
/// assert_eq!([violations[0].pointer(), violations[1].pointer()], ["/1", "/2"]);
/// # Ok::<(), contract_reader::Violations>(())
/// ```
pub fn read<T: DeserializeOwned + JsonSchema>(reply: &str) -> Result<T, Violations> {
    let shape = Shape::of::<T>().map_err(|error| Violation::new(error.to_string()))?;
    read_as(&shape, reply, Sent::default())
        .map(|reading| reading.value)
        .map_err(|rejection| rejection.violations)
}

/// Reads `reply` as a `T` that fits `shape`.
fn read_as<T: DeserializeOwned>(
    shape: &Shape,
    reply: &str,
    sent: Sent,
) -> Result<Reading<T>, Rejection> {
    let mut value = None;
    let repairs = read_with(shape, reply, sent, &mut |answer| {
        value = Some(T::deserialize(answer)?);
        Ok(())
    })?;
    let value = value.ok_or_else(|| Violation::new("the answer could not be decoded"))?;
    Ok(Reading { value, repairs })
}

/// Like [`read_as`], but gives the answer as compact strict JSON, with every digit kept.
fn read_json(shape: &Shape, reply: &str, sent: Sent) -> Result<Reading<String>, Rejection> {
    let mut value = String::new();
    let repairs = read_with(shape, reply, sent, &mut |answer| {
        value = answer.to_json();
        Ok(())
    })?;
    Ok(Reading { value, repairs })
}

/// On success, the last call of `decode` was given the answer.
fn read_with(
    shape: &Shape,
    reply: &str,
    sent: Sent,
    decode: Decode<'_>,
) -> Result<Vec<Repair>, Rejection> {
    if reply.len() > MAX_BYTES {
        return Err(Violation::new(format!("the reply must be at most {MAX_BYTES} bytes")).into());
    }
    let text = find::requote(reply);
    let mut scanner = Scanner::new(&text, sent);
    find::scan(&mut scanner)?;
    let word = find::word(&scanner, Guide::new(shape))?;
    let (mut decoder, mut aliases) = (Decoder::new(decode, shape), Vec::new());
    loop {
        let guide = Guide { shape, aliases: &aliases };
        let Answer { value, mut fit, repairs, is_sole } =
            find::answer(&scanner, word.as_ref(), guide)?;
        if fit.is_untouched() && decoder.takes(value) {
            return Ok(repairs.listed());
        }
        let mut draft = Draft::new(value, &mut fit, shape);
        if let Some(alias) = decoder.examine(&mut draft, guide) {
            aliases.push(alias);
            continue;
        }
        return conclude(draft, repairs.listed(), is_sole);
    }
}

/// Gives each of a draft's marks its pointer.
fn conclude(
    Draft { tape, mut marks, shape, .. }: Draft<'_>,
    mut repairs: Vec<Repair>,
    is_sole: bool,
) -> Result<Vec<Repair>, Rejection> {
    let root = tape.value(0);
    marks.sort_by_key(|&(at, _)| at);
    // Apart, so that no number of repairs can crowd out a violation.
    let (faults, mended): (Vec<_>, Vec<_>) =
        marks.into_iter().partition(|(_, mark)| matches!(mark, Mark::Violation(_)));
    let mut violations = Violations::new();
    let fields = if faults.is_empty() { HashSet::new() } else { shape.field_names().collect() };
    for marks in [faults, mended] {
        let pointers = tape::pointers(root, marks.iter().map(|&(at, _)| at), &fields);
        for ((_, mark), Pointer { real, masked }) in marks.into_iter().zip(pointers) {
            match mark {
                Mark::Repair(kind) => repairs.push(Repair::new(kind, real)),
                Mark::Question(_) => {}
                Mark::Violation(violation) => violations.push(violation.under(&real, &masked)),
            }
        }
    }
    if violations.is_empty() {
        return Ok(repairs);
    }
    Err(Rejection { violations, repairs, draft: is_sole.then(|| root.to_json()) })
}
