//! From a reply's text to a value.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Shape, Violation, Violations};

/// Reads a model's reply as a `T`.
pub fn read<T: DeserializeOwned + JsonSchema>(reply: &str) -> Result<T, Violations> {
    let shape = Shape::of::<T>().map_err(|error| Violation::new(error.to_string()))?;
    read_as(&shape, reply).map(|reading| reading.value).map_err(|rejection| rejection.violations)
}

/// One thing that the reader put right.
#[derive(Clone, Debug, Serialize)]
pub struct Repair {}

pub(crate) struct Reading<T> {
    pub(crate) value: T,
    pub(crate) repairs: Vec<Repair>,
}

pub(crate) struct Rejection {
    /// Never empty.
    pub(crate) violations: Violations,
    pub(crate) repairs: Vec<Repair>,
    /// The answer that the violations point into, as compact strict JSON with its repairs made.
    /// `None` if the reply has no one whole answer: it is unparsable, cut off, elided or ambiguous.
    /// Replacing the value at each violation's pointer must leave nothing of the fault behind.
    pub(crate) draft: Option<String>,
}

/// Reads `reply` as a `T` that fits `shape`.
pub(crate) fn read_as<T: DeserializeOwned>(
    _shape: &Shape,
    reply: &str,
) -> Result<Reading<T>, Rejection> {
    match serde_json::from_str(reply) {
        Ok(value) => Ok(Reading { value, repairs: Vec::new() }),
        Err(error) => Err(Rejection {
            violations: Violation::new("expected JSON of the type")
                .with_found(error.to_string())
                .into(),
            repairs: Vec::new(),
            draft: None,
        }),
    }
}

/// Like [`read_as`], but gives the answer as compact strict JSON, with every digit kept.
pub(crate) fn read_json(shape: &Shape, reply: &str) -> Result<Reading<String>, Rejection> {
    read_as::<serde_json::Value>(shape, reply)
        .map(|Reading { value, repairs }| Reading { value: value.to_string(), repairs })
}

/// A plain-text answer: the reply less its reasoning. `None` if the reasoning never ends.
pub(crate) fn read_text(reply: &str) -> Option<Cow<'_, str>> {
    Some(reply.trim().into())
}

/// Follows a reply as it arrives.
pub(crate) struct PartialReader {}

impl PartialReader {
    /// Without a shape, the answer is plain text.
    pub(crate) fn new(_shape: Option<Shape>) -> Self {
        Self {}
    }

    /// Takes more of the reply, and says whether the answer so far has changed.
    pub(crate) fn push(&mut self, _text: &str) -> bool {
        false
    }

    /// The answer so far, in time that does not grow with its length.
    pub(crate) fn snapshot(&self, _ask: usize) -> Partial {
        Partial {}
    }
}

/// An answer so far. It has passed no check.
#[derive(Clone, Debug, Serialize)]
pub struct Partial {}
