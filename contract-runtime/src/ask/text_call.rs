//! Tool calls that arrive as text, because the model wrote one out or the server did not parse it.
//!
//! Such a reply is no answer. Nor is the call run, since the model may only be quoting it. One is
//! known by the name of a declared tool, standing where a call has its name.

use serde_json::{Map, Value};

use crate::Shape;
use crate::model::{Request, ToolSpec};
use crate::reader::{Input, Reader};

/// What chat templates put straight before the name of the tool, as in `<function=weather>`.
const NAME_MARKS: [&str; 15] = [
    "<function=",
    "<function name=\"",
    "invoke name=\"",
    "<tool_name>",
    "```tool_code",
    "<|python_tag|>",
    "<|python_start|>",
    "<|tool_call_start|>",
    "<tool_call>",
    "<|tool_call>call:",
    "<|tool_call_begin|>functions.",
    "<｜tool▁call▁begin｜>",
    "<｜tool▁sep｜>",
    "[TOOL_CALLS]",
    "to=functions.",
];

/// The modules that models take their tools to be in, as in `functions.weather`.
const MODULES: [&str; 2] = ["functions.", "default_api."];

/// The keys that make a call of `{"name": "weather", "city": "Oslo"}`. With `topic`, it is an answer.
const NAME_KEYS: [&str; 4] = ["name", "tool", "tool_name", "function"];

/// The keys that hold a call's arguments, whatever form these have.
const ARGUMENT_KEYS: [&str; 5] = ["arguments", "parameters", "args", "action_input", "tool_input"];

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

/// What follows the tool's name, if `code` starts with it: `weather…`, `[functions.weather…` or
/// `print(weather…`, but not `weatherman`.
fn after_name<'a>(tool: &ToolSpec, code: &'a str) -> Option<&'a str> {
    let code = code.trim_start().trim_start_matches('[').trim_start_matches("print(");
    let rest = without_module(code).strip_prefix(&*tool.name)?;
    if rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') { None } else { Some(rest) }
}

fn without_module(path: &str) -> &str {
    MODULES.iter().find_map(|module| path.strip_prefix(module)).unwrap_or(path)
}

/// `weather(city="Oslo")` or `[weather(city="Oslo")]`, and nothing else. In `weather(city) looks
/// outside (briefly)`, prose goes on from the call.
fn is_whole_reply(tool: &ToolSpec, text: &str) -> bool {
    let Some(arguments) = after_name(tool, text) else { return false };
    let arguments = arguments.trim_end().trim_end_matches([']', ';']);
    if !arguments.starts_with('(') || !arguments.ends_with(')') {
        return false;
    }
    let (first, rest) = arguments.split_once(") ").unwrap_or((arguments, ""));
    let has_string = first.contains(['"', '\'']);
    has_string || !rest.starts_with(char::is_alphabetic)
}

/// `[TOOL_CALLS]weather`, unless the input has that mark too, so that the reply may be quoting it.
fn is_marked(tool: &ToolSpec, text: &str, request: &Request) -> bool {
    NAME_MARKS.iter().any(|mark| {
        let mut after_marks = text.split(mark).skip(1);
        after_marks.any(|after| after_name(tool, after).is_some())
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

/// One member is the tool's name, and the arguments are in another, or are all the others, as in
/// `{"name": "weather", "city": "Oslo"}`. If the answer's type has fields for those, as a plan of
/// steps does, the object is an answer.
fn is_call(tool: &ToolSpec, members: &Map<String, Value>, answer: Option<&Shape>) -> bool {
    let is_name = |value: &Value| value.as_str().map(without_module) == Some(&tool.name);
    if !members.values().any(is_name) {
        return false;
    }
    let is_parameter = |key: &String| tool.parameters.has_field(key);
    let is_in_answer = |key: &String| answer.is_some_and(|shape| shape.has_field(key));
    let holds_arguments = |key: &String, value: &Value| {
        ARGUMENT_KEYS.contains(&key.as_str())
            || value.as_object().is_some_and(|arguments| arguments.keys().all(is_parameter))
    };
    let others: Vec<_> = members.iter().filter(|(_, value)| !is_name(value)).collect();
    let are_arguments = NAME_KEYS.iter().any(|key| members.get(*key).is_some_and(is_name))
        && !others.is_empty()
        && others.iter().all(|(key, _)| is_parameter(key) && !is_in_answer(key));
    are_arguments
        || others.iter().any(|(key, value)| holds_arguments(key, value) && !is_in_answer(key))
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
