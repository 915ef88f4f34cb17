//! Tool calls that arrive as text, because the model wrote one out or the server did not parse it.
//!
//! Such a reply is no answer. Nor is the call run, since the model may only be quoting it. One is
//! known by the name of a declared tool, standing where a call has its name.

use serde_json::{Map, Value};

use crate::Shape;
use crate::model::{Request, ToolSpec};
use crate::reader::{Input, Reader};

/// What chat templates put straight before the name of the tool, as in `<function=weather>`.
const NAME_MARKS: [&str; 9] = [
    "<function=",
    "<invoke name=\"",
    "<tool_call>",
    "<|tool_call>call:",
    "<|tool_call_begin|>functions.",
    "<｜tool▁call▁begin｜>",
    "<｜tool▁sep｜>",
    "[TOOL_CALLS]",
    "to=functions.",
];

/// Whether `text`, a reply less its reasoning, holds a call of one of the request's tools.
pub(super) fn holds_call(request: &Request, text: &str) -> bool {
    let named: Vec<_> = request.tools.iter().filter(|tool| text.contains(&*tool.name)).collect();
    if named.is_empty() {
        return false;
    }
    let values = json_values(text);
    named.into_iter().any(|tool| {
        is_whole_reply(tool, text)
            || is_marked(tool, text, request)
            || values.iter().any(|value| is_in_json(tool, value, request.shape.as_ref()))
    })
}

/// `weather(city="Oslo")` or `[weather(city="Oslo")]`, and nothing else.
fn is_whole_reply(tool: &ToolSpec, text: &str) -> bool {
    let call = text.trim_start_matches('[').trim_end_matches(']');
    let arguments = call.strip_prefix(&*tool.name);
    arguments.is_some_and(|arguments| arguments.starts_with('(') && arguments.ends_with(')'))
}

/// `[TOOL_CALLS]weather`, unless the input has that mark too, so that the reply may be quoting it.
fn is_marked(tool: &ToolSpec, text: &str, request: &Request) -> bool {
    NAME_MARKS.iter().any(|mark| {
        let mut after_marks = text.split(mark).skip(1);
        after_marks.any(|after| after.trim_start().starts_with(&*tool.name))
            && !request.texts().iter().any(|input| input.contains(mark))
    })
}

/// `{"name": "weather", "arguments": …}`, at any depth and under any keys.
fn is_in_json(tool: &ToolSpec, value: &Value, answer: Option<&Shape>) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| is_in_json(tool, item, answer)),
        Value::Object(members) => {
            is_call(tool, members, answer)
                || members.values().any(|member| is_in_json(tool, member, answer))
        }
        _ => false,
    }
}

/// One member is the tool's name, and another its arguments. If the answer's type has a field for
/// those, as a plan of steps does, the object is an answer.
fn is_call(tool: &ToolSpec, members: &Map<String, Value>, answer: Option<&Shape>) -> bool {
    let are_arguments = |key: &str, value: &Value| {
        let has_only_parameters = value
            .as_object()
            .is_some_and(|arguments| arguments.keys().all(|name| tool.parameters.has_field(name)));
        (matches!(key, "arguments" | "parameters") || has_only_parameters)
            && !answer.is_some_and(|shape| shape.has_field(key))
    };
    members.values().any(|value| value.as_str() == Some(&tool.name))
        && members.iter().any(|(key, value)| are_arguments(key, value))
}

/// The strict JSON objects in `text`, and the one value that the reader can repair it to.
fn json_values(text: &str) -> Vec<Value> {
    let mut values = Vec::new();
    if let Ok(reading) = Reader::new(Shape::any()).read(text) {
        values.push(reading.value);
    }
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut parser = serde_json::Deserializer::from_str(rest).into_iter();
        if let Some(Ok(value)) = parser.next() {
            values.push(value);
            rest = &rest[parser.byte_offset()..];
        } else {
            rest = &rest[1..];
        }
    }
    values
}
