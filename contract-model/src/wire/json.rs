//! Pieces of JSON that the formats have in common.

use std::borrow::Cow;

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Outgoing;
use crate::message::{Part, ToolCall};
use crate::{ModelError, ToolSpec};

/// Serializes a request into a buffer that seldom has to grow.
#[cfg(feature = "http")]
pub(super) fn write(
    outgoing: &Outgoing<'_>,
    body: &impl Serialize,
) -> Result<Vec<u8>, crate::InvalidRequest> {
    let parts = outgoing.request.turns.iter().flat_map(crate::message::Turn::parts);
    let text = parts.map(|part| if let Part::Text(text) = part { text.len() + 32 } else { 128 });
    let schema = outgoing.schema().map_or(0, |schema| schema.get().len());
    let size = outgoing.request.system.len() + text.sum::<usize>();
    let mut bytes = Vec::with_capacity(size + size / 8 + schema + 512);
    match serde_json::to_writer(&mut bytes, body) {
        Ok(()) => Ok(bytes),
        Err(error) => Err(crate::InvalidRequest(error.to_string())),
    }
}

/// Parses a reply. The error quotes none of it, since replies stay out of errors.
pub(super) fn read<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, ModelError> {
    // One check of the whole is quicker than one for each string.
    let text = std::str::from_utf8(body)
        .map_err(|_| ModelError::transport("the reply is not valid UTF-8"))?;
    serde_json::from_str(text).map_err(|error| {
        let fault = match error.classify() {
            serde_json::error::Category::Data => "is not in this provider's format",
            serde_json::error::Category::Eof => "ends early",
            _ => "is not JSON",
        };
        ModelError::transport(format!("the reply {fault}, at {}:{}", error.line(), error.column()))
    })
}

/// Whether an event's data is the `[DONE]` of Chat Completions, which proxies add to any stream.
#[cfg(feature = "http")]
pub(super) fn is_done_marker(data: &[u8]) -> bool {
    data.trim_ascii() == b"[DONE]"
}

/// A number of tokens. Whatever else stands there counts as none, and fails no reply.
#[derive(Clone, Copy, Default)]
pub(super) struct Count(pub(super) u64);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get().trim_matches('"');
        Ok(Self(text.strip_suffix(".0").unwrap_or(text).parse().unwrap_or(0)))
    }
}

/// A string that is parsed only if it is wanted. Whatever else stands there counts as absent.
#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Lazy<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Lazy<'a> {
    /// The string, unless it is empty.
    pub(super) fn get(self) -> Option<Cow<'a, str>> {
        let json = self.0?.get();
        let inner = json.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') {
            return serde_json::from_str(json).ok().map(Cow::Owned);
        }
        if inner.is_empty() { None } else { Some(Cow::Borrowed(inner)) }
    }

    /// As [`get`](Self::get), but any value other than null counts, as it was written. A stop reason
    /// that is no string must not pass for none.
    pub(super) fn get_any(self) -> Option<Cow<'a, str>> {
        let json = self.0?.get();
        if json == r#""""# { None } else { self.get().or(Some(json.into())) }
    }

    /// Puts the string in `place`, unless an earlier event has filled that.
    pub(super) fn fill(self, place: &mut Option<String>) {
        if place.is_none() {
            *place = self.get().map(Cow::into_owned);
        }
    }
}

/// A body's `error` field. Some servers always send one, with nothing in it if all is well.
#[derive(Default, Deserialize)]
pub(super) struct ErrorField(Option<Value>);

impl ErrorField {
    pub(super) fn is_set(&self) -> bool {
        fn says_something(value: &Value) -> bool {
            match value {
                Value::Object(fields) => fields.values().any(says_something),
                _ => !(value.is_null() || *value == "" || *value == false || *value == 0),
            }
        }
        self.0.as_ref().is_some_and(says_something)
    }
}

/// Whether `text` has the form of a server's code, such as `rate_limit_exceeded`, and not of prose.
pub(super) fn is_code(text: &str) -> bool {
    let is_allowed = |c: u8| c.is_ascii_alphanumeric() || b"_-.".contains(&c);
    (1..=64).contains(&text.len()) && text.bytes().all(is_allowed)
}

/// A call's arguments: a string of JSON, or from some servers the object itself.
pub(super) fn received_arguments(arguments: Option<&RawValue>) -> String {
    let json = arguments.map_or("", RawValue::get);
    serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())
}

/// For `deserialize_with`: null is as good as absent.
pub(super) fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Appends without a copy when there is nothing to append to, as in every reply that is not streamed.
pub(super) fn append(all: &mut String, more: String) -> usize {
    let added = more.len();
    if all.is_empty() {
        *all = more;
    } else {
        all.push_str(&more);
    }
    added
}

/// A call whose arguments may have come as nothing at all.
pub(super) fn tool_call(mut call: ToolCall) -> Part {
    if matches!(call.arguments.trim(), "" | "null") {
        call.arguments = "{}".into();
    }
    Part::ToolCall(call)
}

/// An earlier call's arguments as a JSON object, since servers refuse a history with anything else.
pub(super) fn arguments(call: &ToolCall) -> Cow<'_, RawValue> {
    #[derive(Serialize)]
    struct Malformed<'a> {
        #[serde(skip_serializing_if = "str::is_empty")]
        malformed_arguments: &'a str,
    }
    match serde_json::from_str::<&RawValue>(&call.arguments) {
        Ok(object) if object.get().starts_with('{') => Cow::Borrowed(object),
        _ => {
            let wrapped = Malformed { malformed_arguments: call.arguments.trim() };
            Cow::Owned(serde_json::value::to_raw_value(&wrapped).unwrap_or_default())
        }
    }
}

/// A tool as every format declares it, but for the name of the field that holds its parameters.
pub(super) struct Declaration<'a> {
    spec: &'a ToolSpec,
    field: &'static str,
}

impl<'a> Declaration<'a> {
    pub(super) fn all(outgoing: &Outgoing<'a>, field: &'static str) -> impl Iterator<Item = Self> {
        outgoing.request.tools.iter().map(move |spec| Self { spec, field })
    }
}

impl Serialize for Declaration<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("name", &self.spec.name)?;
        object.serialize_entry("description", &self.spec.description)?;
        object.serialize_entry(self.field, self.spec.parameters.tool_parameters())?;
        object.end()
    }
}

/// An object that is only a tag, such as `{"type": "disabled"}`.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Tag {
    pub(super) r#type: &'static str,
}

/// A schema as `OpenAI`'s two formats take it.
#[derive(Serialize)]
pub(super) struct NamedSchema<'a> {
    /// Never the type's name, which may hold characters that are not allowed here.
    name: &'static str,
    strict: bool,
    schema: &'a RawValue,
}

impl<'a> NamedSchema<'a> {
    pub(super) fn new(schema: &'a RawValue) -> Self {
        Self { name: "answer", strict: true, schema }
    }
}

/// The effort as an object, under `reasoning`.
#[derive(Serialize)]
pub(super) struct Reasoning {
    pub(super) effort: crate::Effort,
}
