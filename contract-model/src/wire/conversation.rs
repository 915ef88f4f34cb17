//! A conversation in the form that every provider accepts.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;
use serde_json::value::RawValue;

use super::media::{Attachment, Sent};
use super::quirks::CallIds;
use super::{Api, Outgoing, json};
use crate::Adaptation;
use crate::message::{Part, Role, ToolResult};

/// Stands in for a user turn that has nothing in it, which providers refuse.
const NOTHING: &str = "(no input)";

/// All that one side says before the other speaks.
pub(super) struct Message<'a> {
    pub(super) role: Role,
    pub(super) pieces: Vec<Piece<'a>>,
}

/// A part that this provider may be sent.
pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Attachment(Attachment<'a>),
    Call { id: Cow<'a, str>, name: &'a str, arguments: Cow<'a, RawValue> },
    Output(ToolOutput<'a>),
    Opaque(&'a Value),
}

pub(super) struct ToolOutput<'a> {
    pub(super) id: Cow<'a, str>,
    pub(super) name: &'a str,
    /// With the content of the text files that the tool gave.
    pub(super) text: Cow<'a, str>,
    pub(super) is_error: bool,
    /// Empty in a format whose results hold only text: there, these follow as pieces of their own.
    pub(super) attachments: Vec<Attachment<'a>>,
}

/// Messages that alternate, from a user's to a user's, with none empty and tools' outputs first.
pub(super) fn messages<'a>(outgoing: &Outgoing<'a>) -> Vec<Message<'a>> {
    let mut all = Vec::with_capacity(outgoing.request.turns.len());
    let system = &*outgoing.request.system;
    if outgoing.system().is_none() && !system.trim().is_empty() {
        append(&mut all, Role::User, vec![Piece::Text(system.into())]);
    }
    let mut user_spoke = true;
    for turn in &outgoing.request.turns {
        let mut pieces = Vec::with_capacity(turn.parts().len());
        for part in turn.parts() {
            push_part(&mut pieces, part, turn.role(), outgoing);
        }
        if turn.role() == Role::User {
            user_spoke = true;
        } else if pieces.iter().all(|piece| matches!(piece, Piece::Opaque(_))) {
            continue;
        } else if user_spoke {
            user_spoke = false;
            end_on_user(&mut all);
        }
        append(&mut all, turn.role(), pieces);
    }
    end_on_user(&mut all);
    for message in &mut all {
        message.pieces.sort_by_key(|piece| !matches!(piece, Piece::Output(_)));
    }
    all
}

fn append<'a>(all: &mut Vec<Message<'a>>, role: Role, pieces: Vec<Piece<'a>>) {
    match all.last_mut() {
        _ if pieces.is_empty() => {}
        Some(last) if last.role == role => last.pieces.extend(pieces),
        _ => all.push(Message { role, pieces }),
    }
}

fn end_on_user(all: &mut Vec<Message<'_>>) {
    if all.last().is_none_or(|last| last.role != Role::User) {
        append(all, Role::User, vec![Piece::Text(NOTHING.into())]);
    }
}

fn push_part<'a>(pieces: &mut Vec<Piece<'a>>, part: &'a Part, role: Role, outgoing: &Outgoing<'_>) {
    match (part, role) {
        (Part::Text(text), _) => push_text(pieces, text.into()),
        (Part::Media(media), Role::User) => match Sent::of(media) {
            Sent::Text(text) => push_text(pieces, text.into()),
            Sent::Attachment(attachment) => pieces.push(Piece::Attachment(attachment)),
        },
        (Part::ToolResult(result), Role::User) => push_result(pieces, result, outgoing),
        (Part::ToolCall(call), Role::Assistant) => pieces.push(Piece::Call {
            id: call_id(&call.id, outgoing.quirks.call_ids),
            name: &call.name,
            arguments: json::arguments(call),
        }),
        (Part::Opaque(opaque), Role::Assistant)
            if opaque.provider == outgoing.provider
                && !outgoing.has(&Adaptation::NoEarlierReasoning) =>
        {
            pieces.push(Piece::Opaque(&opaque.block));
        }
        _ => {}
    }
}

fn push_text<'a>(pieces: &mut Vec<Piece<'a>>, text: Cow<'a, str>) {
    if !text.trim_start().is_empty() {
        pieces.push(Piece::Text(text));
    }
}

fn push_result<'a>(pieces: &mut Vec<Piece<'a>>, result: &'a ToolResult, outgoing: &Outgoing<'_>) {
    let mut output = ToolOutput {
        id: call_id(&result.id, outgoing.quirks.call_ids),
        name: &result.name,
        text: result.content.as_str().into(),
        is_error: result.is_error,
        attachments: Vec::new(),
    };
    for media in &result.media {
        match Sent::of(media) {
            Sent::Text(text) => output.text.to_mut().extend(["\n\n", &text]),
            Sent::Attachment(attachment) => output.attachments.push(attachment),
        }
    }
    let holds_only_text = matches!(outgoing.api, Api::Chat | Api::Gemini);
    if holds_only_text && !output.attachments.is_empty() {
        let label = format!("The tool `{}` returned this in call {}:", output.name, output.id);
        pieces.push(Piece::Text(label.into()));
        pieces.extend(output.attachments.drain(..).map(Piece::Attachment));
    }
    pieces.push(Piece::Output(output));
}

impl<'a> ToolOutput<'a> {
    /// Its text, for a format that has no flag for an error.
    pub(super) fn flagged_text(&self) -> Cow<'a, str> {
        if self.is_error { format!("Error: {}", self.text).into() } else { self.text.clone() }
    }
}

/// `id` if the server takes it, and otherwise nine letters and digits that stand for it.
fn call_id(id: &str, rule: CallIds) -> Cow<'_, str> {
    let is_taken = match rule {
        CallIds::Any => true,
        CallIds::Plain => id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-'),
        CallIds::Nine => id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric()),
    };
    if is_taken {
        return id.into();
    }
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(id);
    format!("{:09x}", hash >> (64 - 9 * 4)).into()
}
