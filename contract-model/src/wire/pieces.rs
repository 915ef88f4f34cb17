//! A conversation in the form that every provider accepts.

use serde_json::Value;

use super::{Call, Quirks};
use crate::message::{Media, Part, Role, ToolCall, ToolResult};

/// Stands in for a user turn that has nothing in it, which providers refuse.
const NOTHING: &str = "(no input)";

/// A part that this provider may be sent.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    Media(&'a Media),
    Call(&'a ToolCall),
    Result(&'a ToolResult),
    Opaque(&'a Value),
}

/// Turns that alternate, from a user's to a user's, with none empty and tools' results first.
pub(super) struct Conversation<'a>(Vec<(Role, Piece<'a>)>);

/// All the pieces of one turn.
#[derive(Clone, Copy)]
pub(super) struct Run<'c, 'a> {
    pub(super) role: Role,
    pieces: &'c [(Role, Piece<'a>)],
}

impl<'a> Conversation<'a> {
    pub(super) fn of(call: &Call<'a>) -> Self {
        let mut all = Self(Vec::new());
        let system = &*call.request.system;
        if call.system().is_none() && !system.trim().is_empty() {
            all.0.push((Role::User, Piece::Text(system)));
        }
        let mut user_spoke = true;
        for turn in &call.request.turns {
            let pieces = turn.parts().iter().filter_map(|part| Piece::of(part, turn.role(), call));
            if turn.role() == Role::User {
                user_spoke = true;
            } else if pieces.clone().all(|piece| matches!(piece, Piece::Opaque(_))) {
                continue;
            } else if std::mem::take(&mut user_spoke) {
                all.end_on_user();
            }
            all.0.extend(pieces.map(|piece| (turn.role(), piece)));
        }
        all.end_on_user();
        for run in all.0.chunk_by_mut(|a, b| a.0 == b.0) {
            run.sort_by_key(|(_, piece)| !matches!(piece, Piece::Result(_)));
        }
        all
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = Run<'_, 'a>> {
        let runs = self.0.chunk_by(|a, b| a.0 == b.0);
        runs.filter_map(|pieces| Some(Run { role: pieces.first()?.0, pieces }))
    }

    fn end_on_user(&mut self) {
        if self.0.last().is_none_or(|(role, _)| *role != Role::User) {
            self.0.push((Role::User, Piece::Text(NOTHING)));
        }
    }
}

impl<'a> Run<'_, 'a> {
    pub(super) fn pieces(self) -> impl Iterator<Item = Piece<'a>> {
        self.pieces.iter().map(|(_, piece)| *piece)
    }
}

impl<'a> Piece<'a> {
    fn of(part: &'a Part, role: Role, call: &Call<'_>) -> Option<Self> {
        match (part, role) {
            (Part::Text(text), _) if !text.trim_start().is_empty() => Some(Self::Text(text)),
            (Part::Media(media), Role::User) => Some(Self::Media(media)),
            (Part::ToolResult(result), Role::User) => Some(Self::Result(result)),
            (Part::ToolCall(tool), Role::Assistant) => Some(Self::Call(tool)),
            (Part::Opaque(opaque), Role::Assistant)
                if opaque.provider == call.provider && !call.quirks.has(Quirks::NO_SIGNATURES) =>
            {
                Some(Self::Opaque(&opaque.block))
            }
            _ => None,
        }
    }
}
