//! Requests and replies as JSON, in the form that the conventions give for content.

use serde_json::{Value, json};

use crate::model::message::{Media, MediaKind, MediaSource, Part, Turn};
use crate::model::{Reply, Request, Stop};

/// The most base64 that is kept of a file. A collector refuses a batch of spans above 4 MiB whole.
const MAX_BLOB_LEN: usize = 64 * 1024;

pub(super) fn instructions(request: &Request) -> Option<String> {
    if request.system.is_empty() {
        return None;
    }
    Some(json!([text(&request.system)]).to_string())
}

pub(super) fn tools(request: &Request) -> Option<String> {
    if request.tools.is_empty() {
        return None;
    }
    let definitions = request.tools.iter().map(|tool| {
        json!({
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters.schema(),
        })
    });
    Some(definitions.collect::<Value>().to_string())
}

pub(super) fn input(request: &Request) -> String {
    request.turns.iter().flat_map(messages).collect::<Value>().to_string()
}

pub(super) fn output(reply: &Reply) -> String {
    let (parts, reason) = (parts(&reply.parts), finish_reason(reply));
    json!([{ "role": "assistant", "parts": parts, "finish_reason": reason }]).to_string()
}

pub(super) fn finish_reason(reply: &Reply) -> &'static str {
    match reply.stop {
        Stop::Done if reply.tool_calls().next().is_some() => "tool_call",
        Stop::Done => "stop",
        Stop::CutOff { .. } => "length",
        Stop::Refused(_) => "content_filter",
        _ => "error",
    }
}

/// Our user turns hold the results of tools too, which the conventions give a role of their own.
fn messages(turn: &Turn) -> impl Iterator<Item = Value> {
    let role = |part: &Part| match part {
        Part::ToolResult(_) => "tool",
        _ => turn.role().as_str(),
    };
    let runs = turn.parts().chunk_by(move |a, b| role(a) == role(b));
    runs.map(move |run| json!({ "role": role(&run[0]), "parts": parts(run) }))
}

fn parts(parts: &[Part]) -> Vec<Value> {
    let mut written = Vec::new();
    for part in parts {
        match part {
            Part::Text(content) => written.push(text(content)),
            Part::Media(media) => written.extend(file(media)),
            Part::ToolCall(call) => written.push(json!({
                "type": "tool_call",
                "id": call.id,
                "name": call.name,
                "arguments": arguments(&call.arguments),
            })),
            Part::ToolResult(result) => {
                let (id, response) = (&result.id, &result.content);
                written
                    .push(json!({ "type": "tool_call_response", "id": id, "response": response }));
                written.extend(result.media.iter().filter_map(file));
            }
            // A provider's own blocks are signed or encrypted, and mean nothing to a reader.
            _ => {}
        }
    }
    written
}

fn text(content: &str) -> Value {
    json!({ "type": "text", "content": content })
}

/// As JSON, or as the model wrote them if they are not that.
fn arguments(written: &str) -> Value {
    serde_json::from_str(written).unwrap_or_else(|_| written.into())
}

fn file(media: &Media) -> Option<Value> {
    let modality = match media.kind() {
        MediaKind::Text(content) => return Some(text(&content)),
        MediaKind::Image => "image",
        MediaKind::Audio => "audio",
        MediaKind::Video => "video",
        _ => "document",
    };
    let (kind, field, value) = match media.source() {
        MediaSource::Base64(data) if data.len() > MAX_BLOB_LEN => ("blob", "content", ""),
        MediaSource::Base64(data) => ("blob", "content", &**data),
        // The query of a signed URL is a key.
        MediaSource::Url(url) => ("uri", "uri", url.split('?').next()?),
        _ => return None,
    };
    Some(
        json!({ "type": kind, "mime_type": media.media_type(), "modality": modality, field: value }),
    )
}
