//! Follows a reply as it arrives.

mod follow;
mod log;
mod walk;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use follow::Follower;
use log::{Closers, Log, Writer};

use super::find::Scanner;
use super::sent::Sent;
use super::text::TextScanner;
use super::{MAX_BYTES, read, read_json};
use crate::{Shape, Violations, lock};

/// An answer so far. It has passed no check, and may yet be thrown away.
///
/// It serializes, and displays, as JSON. Strings grow from one partial to the next. Numbers,
/// booleans and variants appear only when they are whole, and a key only with its value. Prose,
/// fences and reasoning are left out. A partial is cheap to make and to clone, and does not change.
#[derive(Clone)]
pub struct Partial {
    ask: usize,
    log: Arc<Mutex<Log>>,
    length: usize,
    /// `None` for plain text.
    closers: Option<Closers>,
}

impl Partial {
    /// Which of the contract's `ask!`s it is from, from 0, in the order that they started.
    pub fn ask(&self) -> usize {
        self.ask
    }

    /// The text so far, if the answer is a plain `String`.
    pub fn text(&self) -> Option<String> {
        self.text_from(0)
    }

    /// Like [`text`](Self::text), less its first `offset` bytes, for a consumer that has shown those.
    /// It is empty if no character starts there.
    pub fn text_from(&self, offset: usize) -> Option<String> {
        let text = || lock(&self.log).text.get(offset..self.length).unwrap_or_default().to_owned();
        self.closers.is_none().then(text)
    }

    /// The finished items of the list at `pointer`, from index `from` on, each read as a `T`.
    ///
    /// `pointer` is a JSON Pointer: `""` if the answer is the list, `"/items"` for that field. This
    /// costs only as much as the items that it gives, so pass the number that you have had as `from`.
    pub fn items<T: DeserializeOwned + JsonSchema>(
        &self,
        pointer: &str,
        from: usize,
    ) -> Vec<Result<T, Violations>> {
        let items = lock(&self.log).items(pointer, from, self.length);
        items.iter().map(|json| read(json)).collect()
    }

    fn json(&self) -> String {
        let mut json = lock(&self.log).text[..self.length].to_owned();
        let Some(closers) = self.closers else { return serde_json::Value::from(json).to_string() };
        closers.append_to(&mut json);
        json
    }
}

impl Serialize for Partial {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.text() {
            Some(text) => serializer.serialize_str(&text),
            None => RawValue::from_string(self.json())
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
        }
    }
}

impl fmt::Display for Partial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.json())
    }
}

impl fmt::Debug for Partial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Partial");
        debug
            .field("ask", &self.ask)
            .field("answer", &format_args!("{self}"))
            .finish_non_exhaustive()
    }
}

/// Follows a reply as it arrives.
pub struct PartialReader {
    source: Source,
    writer: Writer,
}

enum Source {
    Text { reply: String, scanner: TextScanner, shown: Range<usize> },
    Json(Box<Json>),
}

struct Json {
    shape: Shape,
    scanner: Scanner<'static>,
    follower: Follower,
    /// The scanner rests until the reply is this long.
    wake_at: usize,
}

impl PartialReader {
    /// Without a shape, the answer is plain text.
    pub(super) fn new(shape: Option<Shape>, sent: Sent) -> Self {
        let source = match shape {
            Some(shape) => Source::Json(Box::new(Json::new(shape, sent))),
            None => {
                Source::Text { reply: String::new(), scanner: TextScanner::new(sent), shown: 0..0 }
            }
        };
        Self { source, writer: Writer::default() }
    }

    /// Takes more of the reply, and says whether the answer so far has changed.
    pub fn push(&mut self, text: &str) -> bool {
        self.advance(text, false)
    }

    /// Takes the end of the reply, and says whether the answer so far has changed. Some answers
    /// show only now, such as a bare number, or one item that stands for a list.
    pub fn finish(&mut self, text: &str) -> bool {
        let grew = self.advance(text, true);
        let Source::Json(json) = &self.source else { return grew };
        let Scanner { tape, sent, .. } = &json.scanner;
        let Ok(whole) = read_json(&json.shape, &tape.source, sent.clone()) else { return grew };
        if lock(&self.writer.log).text == whole.value {
            return grew;
        }
        let mut writer = Writer::default();
        Json::new(json.shape.clone(), sent.clone()).advance(&whole.value, true, &mut writer);
        if writer.length == 0 {
            writer.raw(&whole.value);
        }
        let differs = lock(&writer.log).text != lock(&self.writer.log).text;
        self.writer = writer;
        grew || differs
    }

    fn advance(&mut self, text: &str, is_all: bool) -> bool {
        let writer = &mut self.writer;
        match &mut self.source {
            Source::Json(json) => json.advance(text, is_all, writer),
            Source::Text { reply, scanner, shown } => {
                reply.push_str(text);
                let answer = scanner.run(reply, is_all);
                if answer.is_empty() || answer == *shown {
                    return false;
                }
                if answer.start != shown.start {
                    (*writer, shown.end) = (Writer::default(), answer.start);
                }
                writer.raw(&reply[shown.end..answer.end]);
                *shown = answer;
                true
            }
        }
    }

    /// The answer so far, in time that does not grow with its length. `ask` is for
    /// [`Partial::ask`], to tell several answers apart.
    pub fn snapshot(&self, ask: usize) -> Partial {
        let Writer { log, length, closers, .. } = &self.writer;
        let closers = matches!(self.source, Source::Json(_)).then_some(*closers);
        Partial { ask, log: log.clone(), length: *length, closers }
    }
}

impl fmt::Debug for PartialReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PartialReader").finish_non_exhaustive()
    }
}

impl Json {
    fn new(shape: Shape, sent: Sent) -> Self {
        Self { shape, scanner: Scanner::new("", sent), follower: Follower::default(), wake_at: 0 }
    }

    fn advance(&mut self, text: &str, is_all: bool, writer: &mut Writer) -> bool {
        let reply = self.scanner.tape.source.to_mut();
        if reply.len() > MAX_BYTES {
            return false;
        }
        reply.push_str(text);
        let length = reply.len();
        if length < self.wake_at && !is_all {
            return false;
        }
        self.scanner.run(is_all);
        // A long comment or run of spaces is read again at each run. Resting for a share of its
        // length keeps the total linear.
        self.wake_at = length + self.scanner.backlog().saturating_sub(64) / 4;
        self.follower.follow(&self.scanner, &self.shape, writer)
    }
}
