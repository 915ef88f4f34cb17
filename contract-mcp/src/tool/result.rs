//! A tool's result as the text that a model sees.

use std::borrow::Cow;

use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value;

const UNKNOWN: &str = "[content of an unknown kind, not shown]";

pub(super) fn text(result: &CallToolResult) -> String {
    let mut lines: Vec<_> = result.content.iter().map(describe).collect();
    if let Some(data) = &result.structured_content
        && !lines.iter().any(|line| repeats(line, data))
    {
        lines.push(data.to_string().into());
    }
    lines.join("\n")
}

/// Binary content is only named, since its base64 would cost many tokens and tell the model nothing.
fn describe(block: &ContentBlock) -> Cow<'_, str> {
    match block {
        ContentBlock::Text(content) => content.text.as_str().into(),
        ContentBlock::Image(image) => format!("[{}, not shown]", image.mime_type).into(),
        ContentBlock::Audio(audio) => format!("[{}, not shown]", audio.mime_type).into(),
        ContentBlock::ResourceLink(link) => format!("[{}]({})", link.name, link.uri).into(),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text.as_str().into(),
            ResourceContents::BlobResourceContents { uri, .. } => {
                format!("[binary resource {uri}, not shown]").into()
            }
            _ => UNKNOWN.into(),
        },
        _ => UNKNOWN.into(),
    }
}

/// Servers usually send structured content as text too, and wrap a bare value in an object for it.
fn repeats(text: &str, data: &Value) -> bool {
    let parsed = serde_json::from_str::<Value>(text).ok();
    let wrapped = data.as_object().filter(|fields| fields.len() == 1).into_iter().flatten();
    let mut values = wrapped.map(|(_, value)| value).chain([data]);
    values.any(|value| value == text || Some(value) == parsed.as_ref())
}
