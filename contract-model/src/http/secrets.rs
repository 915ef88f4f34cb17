//! Keeps keys out of all that a server sends back.

use reqwest::header::HeaderMap;

use super::address;
use super::services::Service;
use super::settings::{ClientOptions, Identity};
use crate::message::Part;
use crate::{ModelError, Reply, Stop};

const MASK: &str = "[redacted]";
/// Anything shorter is no secret, and would match by chance.
const SHORTEST: usize = 6;
/// A key this long is in an answer only if the server put it there. A shorter one may be a
/// placeholder, such as `ollama`, that is also a word.
const UNMISTAKABLE: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Secrets {
    /// Masked in answers too.
    keys: Vec<String>,
    /// The keys, and whatever else may be one: values of headers and of the URL's query. The longest
    /// comes first, since it may contain another.
    all: Vec<String>,
}

impl Secrets {
    pub(super) fn new(service: &Service, identity: &Identity, options: &ClientOptions) -> Self {
        let mut secrets = Self::default();
        if let Some((_, key)) = &identity.key {
            secrets.add_key(key);
        }
        for (_, value) in &options.headers {
            secrets.add(without_scheme(value));
        }
        if let Some(Ok(url)) = identity.base_url.as_ref().map(|it| address::parse_base(service, it))
        {
            url.query_pairs().for_each(|(_, value)| secrets.add(&value));
        }
        secrets
    }

    /// Adds the headers that an `auth` hook gave.
    pub(super) fn add_credentials(&mut self, headers: &HeaderMap) {
        for (name, value) in headers {
            let value = without_scheme(value.to_str().unwrap_or_default());
            // Others, such as a date or a project's name, may be in an answer for good reason.
            if name == "authorization" { self.add_key(value) } else { self.add(value) }
        }
    }

    fn add_key(&mut self, key: &str) {
        self.add(key);
        if key.len() >= UNMISTAKABLE {
            self.keys.push(key.to_owned());
        }
    }

    fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST {
            let place = self.all.partition_point(|other| other.len() > secret.len());
            self.all.insert(place, secret.to_owned());
        }
    }

    pub(super) fn scrub_error(&self, mut error: ModelError) -> ModelError {
        let details = &mut *error.0;
        let mut texts: Vec<_> = details.request_id.iter_mut().collect();
        if let Some(complaint) = &mut details.complaint {
            texts.push(&mut complaint.message);
            texts.extend(complaint.code.iter_mut().chain(&mut complaint.param));
        }
        for text in texts {
            mask(text, &self.all);
        }
        error
    }

    pub(super) fn scrub_reply(&self, mut reply: Reply) -> Reply {
        if let Stop::Refused(text) | Stop::BadToolCall(text) | Stop::Unknown(text) = &mut reply.stop
        {
            mask(text, &self.all);
        }
        for label in reply.id.iter_mut().chain(&mut reply.model) {
            mask(label, &self.keys);
        }
        for part in &mut reply.parts {
            match part {
                Part::Text(text) => mask(text, &self.keys),
                Part::ToolCall(call) => mask(&mut call.arguments, &self.keys),
                _ => {}
            }
        }
        if let Some(raw) = &mut reply.raw.0
            && self.keys.iter().any(|key| memchr::memmem::find(raw, key.as_bytes()).is_some())
        {
            let mut text = String::from_utf8_lossy(raw).into_owned();
            mask(&mut text, &self.keys);
            *raw = text.into_bytes().into();
        }
        reply
    }
}

/// A server echoes `Bearer abc` as `abc`.
fn without_scheme(value: &str) -> &str {
    value.split_whitespace().last().unwrap_or_default()
}

fn mask(text: &mut String, secrets: &[String]) {
    for secret in secrets {
        if text.contains(secret) {
            *text = text.replace(secret, MASK);
        }
    }
}
