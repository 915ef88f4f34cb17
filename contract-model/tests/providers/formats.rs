//! Writes one reply as each provider would, whole or as a stream.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    OpenAi,
    Anthropic,
    Gemini,
    Responses,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum End {
    #[default]
    Done,
    CutOff,
    Filtered,
}

/// A reply that cost 100 tokens in, 60 of them cached, and 30 out, 20 of them reasoning.
#[derive(Clone, Default)]
pub(crate) struct Said {
    /// With the signature [`SIGNATURE`], in formats that have them.
    pub(crate) reasoning: Option<&'static str>,
    pub(crate) text: String,
    /// The id and the arguments of each call to `weather`.
    pub(crate) calls: Vec<(&'static str, &'static str)>,
    pub(crate) end: End,
}

pub(crate) const SIGNATURE: &str = "c2lnbmVk";

impl From<&str> for Said {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Said {
    pub(crate) fn calling(calls: &[(&'static str, &'static str)]) -> Self {
        Self { calls: calls.into(), ..Self::default() }
    }
}

impl Format {
    /// The events that come before any that says why the reply ended.
    pub(crate) fn unfinished_events(self, said: &Said) -> Vec<String> {
        let mut events = self.events(said);
        events.truncate(events.len() - if self == Self::OpenAi { 3 } else { 1 });
        events
    }

    pub(crate) fn body(self, said: &Said) -> Value {
        match self {
            Self::OpenAi => openai::body(said),
            Self::Anthropic => anthropic::body(said),
            Self::Gemini => gemini::body(said),
            Self::Responses => responses::body(said),
        }
    }

    /// The data of each event. The last is the terminal marker, if the format has one.
    pub(crate) fn events(self, said: &Said) -> Vec<String> {
        let events = match self {
            Self::OpenAi => openai::events(said),
            Self::Anthropic => anthropic::events(said),
            Self::Gemini => gemini::events(said),
            Self::Responses => responses::events(said),
        };
        let done = (self == Self::OpenAi).then(|| "[DONE]".to_owned());
        events.iter().map(Value::to_string).chain(done).collect()
    }
}

fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(5).map(String::from_iter).collect()
}

/// Arguments as an object, which is absent if they are empty.
fn object(arguments: &str) -> Value {
    serde_json::from_str(arguments).unwrap_or_default()
}

mod openai {
    use super::{End, Said, Value, json, pieces};

    fn reason(said: &Said) -> &'static str {
        match said.end {
            End::Done if said.calls.is_empty() => "stop",
            End::Done => "tool_calls",
            End::CutOff => "length",
            End::Filtered => "content_filter",
        }
    }

    fn usage() -> Value {
        json!({
            "prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 25},
            "completion_tokens": 30, "completion_tokens_details": {"reasoning_tokens": 20},
        })
    }

    fn call(id: &str, arguments: &str) -> Value {
        json!({"id": id, "type": "function", "function": {"name": "weather", "arguments": arguments}})
    }

    pub(crate) fn body(said: &Said) -> Value {
        let calls: Vec<_> = said.calls.iter().map(|(id, arguments)| call(id, arguments)).collect();
        let message = json!({
            "role": "assistant", "content": said.text, "refusal": null,
            "reasoning_content": said.reasoning, "tool_calls": calls,
        });
        json!({"choices": [{"index": 0, "message": message, "finish_reason": reason(said)}], "usage": usage()})
    }

    pub(crate) fn events(said: &Said) -> Vec<Value> {
        let mut deltas = vec![json!({"role": "assistant", "content": ""})];
        let reasoning = pieces(said.reasoning.unwrap_or_default());
        deltas.extend(reasoning.iter().map(|piece| json!({"reasoning_content": piece})));
        deltas.extend(pieces(&said.text).iter().map(|piece| json!({"content": piece})));
        for (index, (id, _)) in said.calls.iter().enumerate() {
            let mut start = call(id, "");
            start["index"] = index.into();
            deltas.push(json!({"tool_calls": [start]}));
        }
        for (index, (_, arguments)) in said.calls.iter().enumerate() {
            let more =
                |piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]});
            deltas.extend(pieces(arguments).into_iter().map(more));
        }
        let chunk = |delta, reason| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": null});
        let last = [chunk(json!({}), Some(reason(said))), json!({"choices": [], "usage": usage()})];
        deltas.into_iter().map(|delta| chunk(delta, None)).chain(last).collect()
    }
}

mod anthropic {
    use super::{End, SIGNATURE, Said, Value, json, object, pieces};

    pub(crate) fn body(said: &Said) -> Value {
        let thinking = |text| json!({"type": "thinking", "thinking": text, "signature": SIGNATURE});
        let mut content: Vec<_> = said.reasoning.map(thinking).into_iter().collect();
        content.extend((!said.text.is_empty()).then(|| json!({"type": "text", "text": said.text})));
        content.extend(said.calls.iter().map(|(id, arguments)| {
            json!({"type": "tool_use", "id": id, "name": "weather", "input": object(arguments)})
        }));
        let reason = match said.end {
            End::Done if said.calls.is_empty() => "end_turn",
            End::Done => "tool_use",
            End::CutOff => "max_tokens",
            End::Filtered => "refusal",
        };
        let usage = json!({
            "input_tokens": 15, "cache_creation_input_tokens": 25, "cache_read_input_tokens": 60,
            "output_tokens": 30, "output_tokens_details": {"thinking_tokens": 20},
        });
        json!({"type": "message", "content": content, "stop_reason": reason, "usage": usage})
    }

    pub(crate) fn events(said: &Said) -> Vec<Value> {
        let mut message = body(said);
        let (content, reason) = (message["content"].take(), message["stop_reason"].take());
        let details = message["usage"]["output_tokens_details"].take();
        (message["content"], message["usage"]["output_tokens"]) = (json!([]), json!(1));
        let mut events =
            vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
        for (index, block) in content.as_array().unwrap().iter().enumerate() {
            let (mut start, mut deltas) = (block.clone(), Vec::new());
            for field in ["thinking", "signature", "text"] {
                if let Some(text) = block[field].as_str() {
                    start[field] = "".into();
                    let delta = |piece| json!({"type": format!("{field}_delta"), field: piece});
                    deltas.extend(pieces(text).into_iter().map(delta));
                }
            }
            if let Some(input) = block.get("input").filter(|input| input.is_object()) {
                start["input"] = json!({});
                let delta = |piece| json!({"type": "input_json_delta", "partial_json": piece});
                deltas.extend(pieces(&input.to_string()).into_iter().map(delta));
            }
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": start}),
            );
            let event =
                |delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
            events.extend(deltas.into_iter().map(event));
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let usage = json!({"output_tokens": 30, "output_tokens_details": details});
        events.push(
            json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        );
        events.push(json!({"type": "message_stop"}));
        events
    }
}

mod gemini {
    use super::{End, SIGNATURE, Said, Value, json, object, pieces};

    fn parts(said: &Said, texts: Vec<String>) -> Vec<Value> {
        let thought = said.reasoning.map(|text| json!({"text": text, "thought": true}));
        let texts =
            texts.into_iter().filter(|text| !text.is_empty()).map(|text| json!({"text": text}));
        let mut parts: Vec<_> = thought.into_iter().chain(texts).collect();
        parts.extend(said.calls.iter().map(|(id, arguments)| {
            json!({"functionCall": {"id": id, "name": "weather", "args": object(arguments)}})
        }));
        if said.reasoning.is_some() {
            let first_call_or_last = parts.len() - said.calls.len().max(1);
            parts[first_call_or_last]["thoughtSignature"] = SIGNATURE.into();
        }
        parts
    }

    fn last(said: &Said, parts: &[Value]) -> Value {
        let reason = match said.end {
            End::Done => "STOP",
            End::CutOff => "MAX_TOKENS",
            End::Filtered => "SAFETY",
        };
        let usage = json!({
            "promptTokenCount": 90, "toolUsePromptTokenCount": 10, "cachedContentTokenCount": 60,
            "candidatesTokenCount": 10, "thoughtsTokenCount": 20,
        });
        let candidate =
            json!({"content": {"role": "model", "parts": parts}, "finishReason": reason});
        json!({"candidates": [candidate], "usageMetadata": usage})
    }

    pub(crate) fn body(said: &Said) -> Value {
        last(said, &parts(said, vec![said.text.clone()]))
    }

    pub(crate) fn events(said: &Said) -> Vec<Value> {
        let chunk = |part| json!({"candidates": [{"content": {"parts": [part]}}], "usageMetadata": {"promptTokenCount": 90}});
        let end = last(said, &[json!({"text": ""})]);
        parts(said, pieces(&said.text)).into_iter().map(chunk).chain([end]).collect()
    }
}

pub(crate) mod responses {
    use super::{End, SIGNATURE, Said, Value, json, pieces};

    pub(crate) fn body(said: &Said) -> Value {
        let mut output = Vec::new();
        if let Some(text) = said.reasoning {
            let summary = json!([{"type": "summary_text", "text": text}]);
            output.push(
                json!({"type": "reasoning", "summary": summary, "encrypted_content": SIGNATURE}),
            );
        }
        if !said.text.is_empty() {
            output.push(
                json!({"type": "message", "content": [{"type": "output_text", "text": said.text}]}),
            );
        }
        output.extend(said.calls.iter().map(|(id, arguments)| {
            json!({"type": "function_call", "call_id": id, "name": "weather", "arguments": arguments})
        }));
        let (status, details) = match said.end {
            End::Done => ("completed", Value::Null),
            End::CutOff => ("incomplete", json!({"reason": "max_output_tokens"})),
            End::Filtered => ("incomplete", json!({"reason": "content_filter"})),
        };
        let usage = json!({
            "input_tokens": 100, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 25},
            "output_tokens": 30, "output_tokens_details": {"reasoning_tokens": 20},
        });
        json!({"status": status, "incomplete_details": details, "output": output, "usage": usage})
    }

    pub(crate) fn events(said: &Said) -> Vec<Value> {
        events_of(&body(said))
    }

    /// The stream that adds up to `response`.
    pub(crate) fn events_of(response: &Value) -> Vec<Value> {
        let mut events =
            vec![json!({"type": "response.created", "response": {"status": "in_progress"}})];
        for (index, item) in response["output"].as_array().unwrap().iter().enumerate() {
            let event = |kind, field: &str, value| json!({"type": format!("response.{kind}"), "output_index": index, field: value});
            let start = json!({"type": item["type"], "phase": item["phase"]});
            events.push(event("output_item.added", "item", start));
            for (kind, text) in [
                ("reasoning_summary_text.delta", &item["summary"][0]["text"]),
                ("output_text.delta", &item["content"][0]["text"]),
                ("function_call_arguments.delta", &item["arguments"]),
            ] {
                let deltas = pieces(text.as_str().unwrap_or_default()).into_iter();
                events.extend(deltas.map(|delta| event(kind, "delta", delta.into())));
            }
            events.push(event("output_item.done", "item", item.clone()));
        }
        let kind = format!("response.{}", response["status"].as_str().unwrap());
        events.push(json!({"type": kind, "response": response}));
        events
    }
}
