//! Keeps keys out of what a server sends back.

use crate::message::Part;
use crate::{ModelError, Reply, Stop};

const MASK: &str = "[redacted]";
/// Anything shorter is no secret, and would match by chance.
const SHORTEST: usize = 6;
/// A key this long is in an answer only if the server put it there. A shorter one may be a
/// placeholder, such as `ollama`, that is also a word.
const UNMISTAKABLE: usize = 16;

pub(super) struct Secrets {
    key: Option<String>,
    /// The key, and whatever else may be one: values of headers and of the URL's query.
    all: Vec<String>,
}

impl Secrets {
    pub(super) fn new<'a>(key: Option<&'a str>, others: impl Iterator<Item = &'a str>) -> Self {
        // A server echoes `Bearer abc` as `abc`.
        let others = others.filter_map(|value| value.split_whitespace().last());
        let all = key.into_iter().chain(others).filter(|secret| secret.len() >= SHORTEST);
        let mut all: Vec<_> = all.map(str::to_owned).collect();
        all.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self { key: key.filter(|key| key.len() >= UNMISTAKABLE).map(str::to_owned), all }
    }

    pub(super) fn scrub_error(&self, mut error: ModelError) -> ModelError {
        let failure = &mut *error.0;
        for text in failure.request_id.iter_mut().chain([&mut failure.message]) {
            self.all.iter().for_each(|secret| mask(text, secret));
        }
        error
    }

    pub(super) fn scrub_reply(&self, mut reply: Reply) -> Reply {
        if let Stop::Refused(reason) = &mut reply.stop {
            self.all.iter().for_each(|secret| mask(reason, secret));
        }
        let Some(key) = &self.key else { return reply };
        for part in &mut reply.parts {
            match part {
                Part::Text(text) => mask(text, key),
                Part::ToolCall(call) => mask(&mut call.arguments, key),
                _ => {}
            }
        }
        reply
    }
}

fn mask(text: &mut String, secret: &str) {
    if text.contains(secret) {
        *text = text.replace(secret, MASK);
    }
}
