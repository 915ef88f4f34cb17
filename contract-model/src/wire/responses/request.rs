use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LABELS, Labels};
use crate::InvalidRequest;
use crate::message::Role;
use crate::wire::Outgoing;
use crate::wire::cache::{self, Explicit};
use crate::wire::conversation::{self, Piece, ToolOutput};
use crate::wire::json::{Declaration, NamedSchema, Reasoning};
use crate::wire::media::{Attachment, AttachmentKind};
use crate::wire::outgoing::PlainOptions;

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    input: Vec<Item<'a>>,
    /// Unless this is sent, the server keeps the conversation.
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<TextOptions<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u32>,
    #[serde(flatten)]
    options: PlainOptions<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_options: Option<Explicit>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: Content<'a>,
        #[serde(flatten)]
        labels: Labels,
    },
    FunctionCall {
        call_id: Cow<'a, str>,
        name: &'a str,
        arguments: String,
        #[serde(flatten)]
        labels: Labels,
    },
    FunctionCallOutput {
        call_id: Cow<'a, str>,
        output: Content<'a>,
    },
    #[serde(untagged)]
    Opaque(&'a Value),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Marked<'a>>),
}

/// A part, at which a cached prefix may end.
#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    part: ContentPart<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_breakpoint: Option<Explicit>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentPart<'a> {
    InputText {
        text: Cow<'a, str>,
    },
    InputImage {
        image_url: Attachment<'a>,
        detail: &'static str,
    },
    InputFile {
        filename: &'static str,
        file_data: Attachment<'a>,
    },
    #[serde(rename = "input_file")]
    InputFileUrl {
        file_url: Attachment<'a>,
    },
    OutputText {
        text: Cow<'a, str>,
        annotations: [(); 0],
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    declaration: Declaration<'a>,
    /// Unless this is sent, optional arguments become required.
    strict: bool,
}

#[derive(Serialize)]
struct TextOptions<'a> {
    format: TextFormat<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct TextFormat<'a> {
    #[serde(flatten)]
    schema: NamedSchema<'a>,
}

impl<'a> Body<'a> {
    pub(super) fn of(outgoing: &Outgoing<'a>) -> Result<Self, InvalidRequest> {
        let tools = Declaration::all(outgoing, "parameters");
        let format = outgoing.schema().map(|it| TextFormat { schema: NamedSchema::new(it) });
        // Older models give their reasoning only if asked, and only tool rounds need it.
        let wants_reasoning = outgoing.may_call_tools() && outgoing.allows("include");
        Ok(Self {
            model: outgoing.model,
            input: input(outgoing)?,
            store: false,
            include: wants_reasoning.then_some(["reasoning.encrypted_content"]),
            text: format.map(|format| TextOptions { format }),
            tools: tools.map(|declaration| Tool { declaration, strict: false }).collect(),
            tool_choice: outgoing.forbids_calls().then_some("none"),
            reasoning: outgoing.effort().map(|effort| Reasoning { effort }),
            max_output_tokens: super::limit(outgoing),
            options: PlainOptions(*outgoing),
            prompt_cache_options: cache::explicit(outgoing),
            stream: outgoing.streams(),
        })
    }
}

fn input<'a>(outgoing: &Outgoing<'a>) -> Result<Vec<Item<'a>>, InvalidRequest> {
    let mut items = Vec::with_capacity(outgoing.request.turns.len() + 1);
    let breakpoint = cache::explicit(outgoing);
    // The top-level `instructions` is never cached, and not every server knows the role `developer`.
    if let Some(system) = outgoing.system() {
        let parts = vec![ContentPart::InputText { text: system.into() }];
        items.push(Item::input("system", parts, breakpoint));
    }
    let messages = conversation::messages(outgoing);
    let count = messages.len();
    for (index, message) in messages.into_iter().enumerate() {
        let breakpoint = if cache::ends_prefix(index, count) { breakpoint } else { None };
        match message.role {
            Role::User => push_user(&mut items, message.pieces, breakpoint, outgoing)?,
            Role::Assistant => push_assistant(&mut items, message.pieces),
        }
    }
    Ok(items)
}

/// One item for each tool's output, and one for the rest.
fn push_user<'a>(
    items: &mut Vec<Item<'a>>,
    pieces: Vec<Piece<'a>>,
    breakpoint: Option<Explicit>,
    outgoing: &Outgoing<'_>,
) -> Result<(), InvalidRequest> {
    let mut parts = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Output(output) => items.push(Item::output(output, outgoing)?),
            Piece::Text(text) => parts.push(ContentPart::InputText { text }),
            Piece::Attachment(it) => parts.push(ContentPart::attachment(it, outgoing)?),
            Piece::Call { .. } | Piece::Opaque(_) => {}
        }
    }
    if !parts.is_empty() {
        items.push(Item::input("user", parts, breakpoint));
    }
    Ok(())
}

fn push_assistant<'a>(items: &mut Vec<Item<'a>>, pieces: Vec<Piece<'a>>) {
    let mut next_labels = Labels::default();
    for piece in pieces {
        let labels = std::mem::take(&mut next_labels);
        match piece {
            // A block without a type is labels, or came through Chat Completions.
            Piece::Opaque(block) if block.get("type").is_none() => {
                next_labels = Labels::deserialize(&block[LABELS]).unwrap_or_default();
            }
            Piece::Opaque(item) => items.push(Item::Opaque(item)),
            Piece::Text(text) => {
                // With an id, a message must have the form in which it came.
                let content = match labels.id {
                    Some(_) => {
                        Content::of([ContentPart::OutputText { text, annotations: [] }], None)
                    }
                    None => Content::Text(text),
                };
                items.push(Item::Message { role: "assistant", content, labels });
            }
            Piece::Call { id, name, arguments } => {
                let arguments = arguments.get().to_owned();
                items.push(Item::FunctionCall { call_id: id, name, arguments, labels });
            }
            Piece::Attachment(_) | Piece::Output(_) => {}
        }
    }
    // Reasoning is refused without the item that followed it.
    while matches!(items.last(), Some(Item::Opaque(item)) if item["type"] == "reasoning") {
        items.pop();
    }
}

impl<'a> Item<'a> {
    fn input(
        role: &'static str,
        parts: Vec<ContentPart<'a>>,
        breakpoint: Option<Explicit>,
    ) -> Self {
        Self::Message { role, content: Content::of(parts, breakpoint), labels: Labels::default() }
    }

    fn output(output: ToolOutput<'a>, outgoing: &Outgoing<'_>) -> Result<Self, InvalidRequest> {
        let text = output.flagged_text();
        if output.attachments.is_empty() {
            return Ok(Self::FunctionCallOutput {
                call_id: output.id,
                output: Content::Text(text),
            });
        }
        let mut parts = vec![ContentPart::InputText { text }];
        for attachment in output.attachments {
            parts.push(ContentPart::attachment(attachment, outgoing)?);
        }
        Ok(Self::FunctionCallOutput { call_id: output.id, output: Content::of(parts, None) })
    }
}

impl<'a> Content<'a> {
    /// These parts, with `breakpoint` on the last.
    fn of(parts: impl IntoIterator<Item = ContentPart<'a>>, breakpoint: Option<Explicit>) -> Self {
        let unmarked = |part| Marked { part, prompt_cache_breakpoint: None };
        let mut parts: Vec<_> = parts.into_iter().map(unmarked).collect();
        if let Some(last) = parts.last_mut() {
            last.prompt_cache_breakpoint = breakpoint;
        }
        Self::Parts(parts)
    }
}

impl<'a> ContentPart<'a> {
    fn attachment(it: Attachment<'a>, outgoing: &Outgoing<'_>) -> Result<Self, InvalidRequest> {
        match it.kind {
            AttachmentKind::CommonImage => Ok(Self::InputImage { image_url: it, detail: "auto" }),
            AttachmentKind::Pdf if it.is_url() => Ok(Self::InputFileUrl { file_url: it }),
            AttachmentKind::Pdf => Ok(Self::InputFile { filename: "document.pdf", file_data: it }),
            _ => Err(it.unsupported(outgoing)),
        }
    }
}
