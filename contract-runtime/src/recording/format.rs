//! The stored form: a header and then entries, each an indented JSON value.
//!
//! Users keep these files. Whatever changes how one is written, here or in the types that it
//! holds, needs a new version and a way to read the old.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::Reply;
use crate::tools::ToolOutcome;

pub(super) const HEADER: &str = "{\"format\": \"contract-recording\", \"version\": 1}\n";

#[derive(Deserialize)]
struct Header {
    format: String,
    version: Value,
}

/// `R` is the request: typed when it is written, raw when it is read.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry<'a, R> {
    Exchange {
        id: Cow<'a, str>,
        /// The exchange before this one in the same `ask!`.
        #[serde(skip_serializing_if = "Option::is_none")]
        after: Option<Cow<'a, str>>,
        model: Cow<'a, str>,
        request: R,
        reply: Cow<'a, Reply>,
    },
    ToolStarted {
        exchange: Cow<'a, str>,
        /// Which of the reply's calls, from 0.
        call: usize,
        name: Cow<'a, str>,
        /// The last exchange of each `ask!` that had failed in the same call, which went on.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        after_failures: Vec<String>,
    },
    ToolEnded {
        exchange: Cow<'a, str>,
        call: usize,
        outcome: Cow<'a, ToolOutcome>,
    },
}

/// Gives each whole entry to `take`, and says how many bytes they and the header span. What
/// follows is the start of an entry, left by a process that was killed.
pub(super) fn parse<'a, R: Deserialize<'a>>(
    file: &'a [u8],
    mut take: impl FnMut(Entry<'static, R>),
) -> Result<usize, String> {
    let content = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    if HEADER.trim_end().as_bytes().starts_with(content) && !content.ends_with(b"}") {
        return Ok(0);
    }
    let mut headers = serde_json::Deserializer::from_slice(content).into_iter::<Header>();
    match headers.next() {
        Some(Ok(Header { format, version })) if format == "contract-recording" => {
            if version != 1 {
                return Err(format!(
                    "it has format version {version}, and only version 1 is known"
                ));
            }
        }
        _ => return Err("it is not a recording".into()),
    }
    let body = &content[headers.byte_offset()..];
    let mut entries = serde_json::Deserializer::from_slice(body).into_iter();
    let mut whole = file.len() - body.len();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) => take(entry),
            // A brace at the start of a line ends an entry, so past one, this is damage and no cut.
            Err(error)
                if error.is_eof() && memchr::memmem::find(&file[whole..], b"\n}").is_none() =>
            {
                return Ok(whole);
            }
            Err(error) => {
                let line = memchr::memchr_iter(b'\n', &file[..whole]).count() + 2;
                return Err(format!(
                    "the entry at line {line} is damaged ({:?})",
                    error.classify()
                ));
            }
        }
        whole = file.len() - body.len() + entries.byte_offset();
    }
    Ok(file.len())
}

/// JSON without the whitespace between its tokens, which is how requests are compared.
pub(super) fn compact(json: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let mut text = json.to_owned();
    text.retain(|c| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        in_string || !c.is_ascii_whitespace()
    });
    text
}
