//! A tool's result as the text and media that a model sees.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use contract_runtime::Media;
use contract_runtime::model::message::MediaKind;
use contract_runtime::tools::{ToolError, ToolOutput};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value;

const UNKNOWN: &str = "[content of an unknown kind, not shown]";

/// What every provider takes. Any other file would fail the request, after the tool has run.
const PORTABLE_TYPES: [&str; 5] =
    ["application/pdf", "image/gif", "image/jpeg", "image/png", "image/webp"];

enum Content {
    Text(String),
    /// With what to call it if it cannot be shown.
    File(Media, String),
}

pub(super) fn output(result: CallToolResult) -> Result<ToolOutput, ToolError> {
    let is_error = result.is_error == Some(true);
    let mut output = ToolOutput::default();
    let mut lines = Vec::new();
    for block in result.content {
        lines.push(match content(block) {
            Content::Text(text) => text,
            Content::File(media, _)
                if !is_error && PORTABLE_TYPES.contains(&media.media_type()) =>
            {
                output.media.push(media);
                format!("(attachment {})", output.media.len())
            }
            Content::File(_, label) => not_shown(&label),
        });
    }
    if let Some(data) = &result.structured_content
        && !lines.iter().any(|line| repeats(line, data))
    {
        lines.push(data.to_string());
    }
    output.text = lines.join("\n");
    if is_error { Err(ToolError::Failed(output.text)) } else { Ok(output) }
}

fn content(block: ContentBlock) -> Content {
    match block {
        ContentBlock::Text(content) => Content::Text(content.text),
        ContentBlock::Image(image) => file(image.mime_type.clone(), &image.mime_type, image.data),
        ContentBlock::Audio(audio) => Content::Text(not_shown(&audio.mime_type)),
        ContentBlock::ResourceLink(link) => Content::Text(format!("[{}]({})", link.name, link.uri)),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => Content::Text(text),
            ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => {
                file(format!("binary resource {uri}"), &mime_type.unwrap_or_default(), blob)
            }
            _ => Content::Text(UNKNOWN.into()),
        },
        _ => Content::Text(UNKNOWN.into()),
    }
}

fn file(label: String, media_type: &str, mut base64: String) -> Content {
    // Some encoders break lines, and some leave out the padding.
    base64.retain(|c| c != '=' && !c.is_ascii_whitespace());
    let media = match BASE64_STANDARD_NO_PAD.decode(base64) {
        Ok(bytes) if !bytes.is_empty() => Media::bytes(media_type, bytes),
        _ => return Content::Text(not_shown(&label)),
    };
    match media.kind() {
        MediaKind::Text(text) => Content::Text(text),
        _ => Content::File(media, label),
    }
}

/// Stands for a file, whose base64 would cost many tokens and tell the model nothing.
fn not_shown(what: &str) -> String {
    format!("[{what}, not shown]")
}

/// Servers usually send structured content as text too, and wrap a bare value in an object for it.
fn repeats(text: &str, data: &Value) -> bool {
    let parsed = serde_json::from_str::<Value>(text).ok();
    let is_repeated = |value: &Value| value == text || Some(value) == parsed.as_ref();
    match data {
        Value::Object(fields) if fields.len() == 1 && fields.values().all(is_repeated) => true,
        _ => is_repeated(data),
    }
}
