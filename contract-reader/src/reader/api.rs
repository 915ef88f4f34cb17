//! A reader, what it is told, and what it gives.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::de::value::{Error as DeError, StrDeserializer};

use super::sent::Sent;
use super::text::TextScanner;
use super::{PartialReader, Repair, read_as, read_json};
use crate::{Shape, Violation, Violations};

/// Reads the replies to one prompt. Cheap to clone.
#[derive(Clone)]
#[doc(alias = "parser")]
pub struct Reader {
    /// `None` for plain text.
    shape: Option<Shape>,
    input: Option<Arc<dyn Input>>,
    is_strict: bool,
}

/// What the model was sent. It settles what a reply alone cannot, such as whether `</think>` ends
/// the model's reasoning or is copied from the user's document.
pub trait Input: Send + Sync {
    /// Every text in the prompt. It is asked for only when a reply leaves a doubt.
    fn texts(&self) -> Vec<&str>;
}

impl Input for String {
    fn texts(&self) -> Vec<&str> {
        vec![self]
    }
}

impl Reader {
    /// For answers in JSON that must fit `shape`.
    pub fn new(shape: Shape) -> Self {
        Self { shape: Some(shape), input: None, is_strict: false }
    }

    /// For answers in plain text.
    pub fn plain_text() -> Self {
        Self { shape: None, input: None, is_strict: false }
    }

    /// Tells it what the model was sent.
    #[must_use]
    pub fn with_input(self, input: Arc<dyn Input>) -> Self {
        Self { input: Some(input), ..self }
    }

    /// For JSON that a program wrote, such as an answer with a patch merged in. Each escape means
    /// what JSON says, `"..."` is text, and no wrapper is taken off. It must still fit the shape.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    /// A reader for another kind of answer to the same input, such as a patch.
    #[must_use]
    pub fn with_shape(&self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self.clone() }
    }

    /// What answers must fit, unless they are plain text.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref()
    }

    /// Reads `reply` as a `T`.
    pub fn read<T: DeserializeOwned>(&self, reply: &str) -> Result<Reading<T>, Rejection> {
        if let Some(shape) = &self.shape {
            return read_as(shape, reply, self.sent());
        }
        let Reading { value: text, repairs } = self.read_text(reply)?;
        let value = T::deserialize(StrDeserializer::<DeError>::new(&text));
        Ok(Reading { value: value.map_err(|error| Violation::new(error.to_string()))?, repairs })
    }

    /// Reads `reply`, and gives the answer as compact strict JSON, with every digit kept.
    pub fn read_json(&self, reply: &str) -> Result<Reading<String>, Rejection> {
        if let Some(shape) = &self.shape {
            return read_json(shape, reply, self.sent());
        }
        let Reading { value: text, repairs } = self.read_text(reply)?;
        Ok(Reading { value: serde_json::Value::from(text).to_string(), repairs })
    }

    /// `reply` less its reasoning, whatever the shape. What is taken off is listed as a repair, but
    /// for the spaces at the ends. It is rejected if nothing is left.
    pub fn read_text<'r>(&self, reply: &'r str) -> Result<Reading<Cow<'r, str>>, Rejection> {
        let mut scanner = TextScanner::new(self.sent());
        let answer = scanner.answer(reply)?;
        Ok(Reading { value: reply[answer].into(), repairs: scanner.repairs.listed() })
    }

    /// Starts on a reply that arrives in pieces.
    pub fn stream(&self) -> PartialReader {
        PartialReader::new(self.shape.clone(), self.sent())
    }

    fn sent(&self) -> Sent {
        Sent::new(self.input.clone(), self.is_strict)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("shape", &self.shape).finish_non_exhaustive()
    }
}

/// An answer that was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading<T> {
    /// The answer.
    pub value: T,
    /// What had to be put right.
    pub repairs: Vec<Repair>,
}

/// Why a reply was not read. `Display` and `Debug` hold none of the reply.
#[derive(Clone)]
#[non_exhaustive]
pub struct Rejection {
    /// All that is wrong with it. Never empty.
    pub violations: Violations,
    /// What was put right all the same.
    pub repairs: Vec<Repair>,
    /// The answer that the violations point into, as compact strict JSON with its repairs made.
    /// `None` if the reply has no one whole answer: it is unparsable, cut off, elided or ambiguous.
    /// Replacing the value at each violation's pointer leaves nothing of the fault behind.
    pub draft: Option<String>,
}

impl From<Violation> for Rejection {
    fn from(violation: Violation) -> Self {
        Self { violations: violation.into(), repairs: Vec::new(), draft: None }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.violations.fmt(f)
    }
}

impl fmt::Debug for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Rejection {}
