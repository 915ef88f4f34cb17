//! The `messages` of a request.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::CALL_EXTRA;
use crate::InvalidRequest;
use crate::message::{MediaSource, Role};
use crate::wire::Outgoing;
use crate::wire::cache::{self, Explicit};
use crate::wire::conversation::{self, Piece};
use crate::wire::media::{Attachment, AttachmentKind};
use crate::wire::quirks::Pdfs;

/// The fields of a reply's message that go back with its tool calls.
const ECHOED: [&str; 4] = ["reasoning_content", "reasoning", "reasoning_details", "extra_content"];

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub(super) enum Message<'a> {
    System { content: Content<'a> },
    User { content: Content<'a> },
    Assistant(Assistant<'a>),
    Tool { tool_call_id: Cow<'a, str>, content: Cow<'a, str> },
}

#[derive(Default, Serialize)]
pub(super) struct Assistant<'a> {
    content: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<EarlierCall<'a>>,
    #[serde(flatten)]
    echo: BTreeMap<&'static str, Cow<'a, Value>>,
}

/// A string wherever it can be, since some servers take nothing else.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<ContentPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum ContentPart<'a> {
    Text {
        text: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        prompt_cache_breakpoint: Option<Explicit>,
    },
    ImageUrl {
        image_url: Address<'a>,
    },
    VideoUrl {
        video_url: Address<'a>,
    },
    DocumentUrl {
        document_url: Attachment<'a>,
    },
    File {
        file: File<'a>,
    },
    InputAudio {
        input_audio: Audio<'a>,
    },
}

#[derive(Serialize)]
pub(super) struct Address<'a> {
    url: Attachment<'a>,
}

#[derive(Serialize)]
pub(super) struct File<'a> {
    filename: &'static str,
    file_data: Attachment<'a>,
}

#[derive(Serialize)]
pub(super) struct Audio<'a> {
    data: &'a str,
    format: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct EarlierCall<'a> {
    id: Cow<'a, str>,
    function: Invocation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    arguments: String,
}

pub(super) fn all<'a>(outgoing: &Outgoing<'a>) -> Result<Vec<Message<'a>>, InvalidRequest> {
    let mut all = Vec::with_capacity(outgoing.request.turns.len() + 1);
    let breakpoint = cache::explicit(outgoing);
    if let Some(system) = outgoing.system() {
        all.push(Message::System { content: Content::text(system.into(), breakpoint) });
    }
    let messages = conversation::messages(outgoing);
    let count = messages.len();
    for (index, message) in messages.into_iter().enumerate() {
        let breakpoint = if cache::ends_prefix(index, count) { breakpoint } else { None };
        match message.role {
            Role::User => push_user(&mut all, message.pieces, breakpoint, outgoing)?,
            Role::Assistant => all.push(assistant(message.pieces, outgoing)),
        }
    }
    Ok(all)
}

/// One message for each tool's output, and one for the rest.
fn push_user<'a>(
    all: &mut Vec<Message<'a>>,
    pieces: Vec<Piece<'a>>,
    breakpoint: Option<Explicit>,
    outgoing: &Outgoing<'_>,
) -> Result<(), InvalidRequest> {
    let has_attachment = pieces.iter().any(|piece| matches!(piece, Piece::Attachment(_)));
    let (mut joined, mut parts) = (None, Vec::new());
    for piece in pieces {
        match piece {
            Piece::Output(output) => {
                all.push(Message::Tool { content: output.flagged_text(), tool_call_id: output.id });
            }
            Piece::Text(text) if has_attachment => {
                parts.push(ContentPart::Text { text, prompt_cache_breakpoint: None });
            }
            Piece::Text(text) => join(&mut joined, text),
            Piece::Attachment(attachment) => parts.push(attachment_part(attachment, outgoing)?),
            Piece::Call { .. } | Piece::Opaque(_) => {}
        }
    }
    let content = match joined {
        Some(text) => Content::text(text, breakpoint),
        None if parts.is_empty() => return Ok(()),
        None => Content::Parts(parts),
    };
    if outgoing.quirks.assistant_follows_tools && matches!(all.last(), Some(Message::Tool { .. })) {
        let content = Some("OK.".into());
        all.push(Message::Assistant(Assistant { content, ..Assistant::default() }));
    }
    all.push(Message::User { content });
    Ok(())
}

fn attachment_part<'a>(
    it: Attachment<'a>,
    outgoing: &Outgoing<'_>,
) -> Result<ContentPart<'a>, InvalidRequest> {
    let image = ContentPart::ImageUrl { image_url: Address { url: it } };
    let file = ContentPart::File { file: File { filename: "document.pdf", file_data: it } };
    let audio = |data, format| ContentPart::InputAudio { input_audio: Audio { data, format } };
    Ok(match (it.kind, it.media.source()) {
        (AttachmentKind::CommonImage, _) => image,
        (AttachmentKind::OtherImage, _) if outgoing.quirks.any_visual_media => image,
        (AttachmentKind::Video, _) if outgoing.quirks.any_visual_media => {
            ContentPart::VideoUrl { video_url: Address { url: it } }
        }
        (AttachmentKind::Pdf, source) => match (outgoing.quirks.pdfs, source) {
            (Pdfs::BytesOrUrl, _) | (Pdfs::Bytes, MediaSource::Base64(_)) => file,
            (Pdfs::DocumentUrl, _) => ContentPart::DocumentUrl { document_url: it },
            (Pdfs::Never | Pdfs::Bytes, _) => return Err(it.unsupported(outgoing)),
        },
        (AttachmentKind::Audio, MediaSource::Base64(data)) => match it.media.media_type() {
            "audio/wav" => audio(data, "wav"),
            "audio/mpeg" => audio(data, "mp3"),
            _ => return Err(it.unsupported(outgoing)),
        },
        _ => return Err(it.unsupported(outgoing)),
    })
}

fn assistant<'a>(pieces: Vec<Piece<'a>>, outgoing: &Outgoing<'_>) -> Message<'a> {
    let (mut message, mut call_extra) = (Assistant::default(), None);
    for piece in pieces {
        match piece {
            Piece::Text(text) => join(&mut message.content, text),
            Piece::Call { id, name, arguments } => {
                let function = Invocation { name, arguments: arguments.get().to_owned() };
                let extra_content = call_extra.take();
                message.tool_calls.push(EarlierCall { id, function, extra_content });
            }
            Piece::Opaque(block) => {
                call_extra = block.get(CALL_EXTRA);
                let fields = ECHOED.into_iter();
                message
                    .echo
                    .extend(fields.filter_map(|it| Some((it, Cow::Borrowed(block.get(it)?)))));
            }
            Piece::Attachment(_) | Piece::Output(_) => {}
        }
    }
    if outgoing.quirks.needs_reasoning && !message.tool_calls.is_empty() {
        message.echo.entry("reasoning_content").or_insert(Cow::Owned("".into()));
    }
    Message::Assistant(message)
}

fn join<'a>(all: &mut Option<Cow<'a, str>>, text: Cow<'a, str>) {
    match all {
        Some(all) => all.to_mut().extend(["\n\n", &text]),
        None => *all = Some(text),
    }
}

impl<'a> Content<'a> {
    /// Only a part can hold a breakpoint.
    fn text(text: Cow<'a, str>, prompt_cache_breakpoint: Option<Explicit>) -> Self {
        match prompt_cache_breakpoint {
            Some(_) => Self::Parts(vec![ContentPart::Text { text, prompt_cache_breakpoint }]),
            None => Self::Text(text),
        }
    }
}
