//! Shows those tokens of one candidate that belong to the answer, as they come.

use std::collections::HashSet;
use std::sync::Arc;

use super::log::Writer;
use crate::reader::find::wrapper;
use crate::reader::fit::place::{is_free_text, member, narrow};
use crate::reader::fit::{Draft, Guide, tagged_branch};
use crate::reader::tape::{Form, Tape, Value};
use crate::shape::node::{Kind, NodeId};

pub(super) struct Context<'a> {
    pub(super) guide: Guide<'a>,
    pub(super) tape: &'a Tape<'a>,
    pub(super) writer: &'a mut Writer,
}

pub(super) struct Walk {
    /// The next token.
    at: usize,
    open: Vec<Frame>,
    /// How many bytes of the unfinished string have been shown.
    grown: Option<usize>,
    /// The answer has been closed.
    is_done: bool,
}

/// An open container.
struct Frame {
    token: usize,
    form: Form,
    role: Role,
    /// What it is shown as, or would be.
    node: Option<NodeId>,
    members: usize,
    /// The place of the value that follows a key.
    next: Option<Slot>,
    keys: HashSet<Arc<str>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It may be the answer, or a wrapper around it. Its first member that fits will tell.
    Undecided,
    Shown,
    Ignored,
}

/// Where a value goes.
#[derive(Clone)]
enum Slot {
    /// It is the answer, or holds it.
    Root,
    /// Only a container could be the answer, or hold it.
    Unknown,
    Member {
        key: Option<Arc<str>>,
        node: NodeId,
    },
    Nowhere,
}

impl Walk {
    pub(super) fn new(token: usize) -> Self {
        Self { at: token, open: Vec::new(), grown: None, is_done: false }
    }

    /// Takes the tokens before `end`, and then the string that is still `growing`.
    pub(super) fn advance(&mut self, cx: &mut Context<'_>, end: usize, growing: Option<&str>) {
        while !self.is_done {
            if self.open.last().is_some_and(|frame| cx.tape.value(frame.token).end() == self.at) {
                self.close(cx);
            } else if self.at < end {
                self.at += 1;
                self.token(cx, cx.tape.value(self.at - 1));
            } else {
                return growing.map_or((), |text| self.grow(cx, text));
            }
        }
    }

    fn role(&self) -> Option<Role> {
        self.open.last().map(|frame| frame.role)
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        if self.open.pop().is_some_and(|frame| frame.role == Role::Shown) {
            cx.writer.close();
            self.is_done = self.role() != Some(Role::Shown);
        }
    }

    fn token(&mut self, cx: &mut Context<'_>, value: Value<'_>) {
        let slot = match self.open.last_mut() {
            Some(frame) if frame.form == Form::Object && frame.next.is_none() => {
                frame.next = Some(frame.slot_for_key(cx.guide, value.text()));
                return;
            }
            Some(frame) => {
                let slot = frame.slot(cx.guide);
                (frame.next, frame.members) = (None, frame.members + 1);
                slot
            }
            None => Slot::Root,
        };
        if value.is_container() {
            self.container(cx, value, &slot);
        } else if let Some(grown) = self.grown.take() {
            // A doubtful string shows only as far as it had one reading.
            if value.form() == Form::String {
                cx.writer.grow_string(None, value.text().get(grown..).unwrap_or_default());
            }
            cx.writer.close_string();
            self.is_done = matches!(slot, Slot::Root);
        } else if let Slot::Member { key, node } = slot {
            self.scalar(cx, value, key.as_deref(), node);
        }
    }

    fn container(&mut self, cx: &mut Context<'_>, value: Value<'_>, slot: &Slot) {
        let form = value.form();
        let as_root = || (Role::Undecided, narrow(cx.guide, cx.guide.shape.root(), form));
        let (role, node) = match slot {
            Slot::Root | Slot::Unknown => as_root(),
            Slot::Member { key, node } => match narrow(cx.guide, *node, form) {
                Some(node) => {
                    self.reveal(cx);
                    cx.writer.open(key.as_deref(), form);
                    (Role::Shown, Some(node))
                }
                None if self.role() == Some(Role::Undecided) => as_root(),
                None => (Role::Ignored, None),
            },
            Slot::Nowhere => (Role::Ignored, None),
        };
        let (token, keys) = (value.index, HashSet::new());
        self.open.push(Frame { token, form, role, node, members: 0, next: None, keys });
    }

    fn scalar(&mut self, cx: &mut Context<'_>, value: Value<'_>, key: Option<&str>, node: NodeId) {
        let Some(frame) = self.open.last_mut() else { return };
        let variant = key.and_then(|key| variant(cx.guide, frame.node?, key, value.text()));
        let mut fit = cx.guide.fit(value, variant.map_or(node, |(_, tag)| tag));
        let draft = (!fit.is_untouched()).then(|| Draft::new(value, &mut fit, cx.guide.shape));
        let value = draft.as_ref().map_or(value, |draft| draft.tape.value(0));
        let shows = match (frame.role, key) {
            // A list that came in a string waits for the end, when its items are indexed.
            (_, Some(_)) => fit.is_sound() && !value.is_container(),
            // An item that does not fit still shows, so that those after it keep their indices.
            (Role::Shown, None) => true,
            (_, None) => fit.is_untouched(),
        };
        if shows {
            frame.node = variant.map(|(branch, _)| branch).or(frame.node);
            self.reveal(cx);
            cx.writer.whole(key, value);
        }
    }

    fn grow(&mut self, cx: &mut Context<'_>, text: &str) {
        if self.grown.is_none() {
            match self.open.last().map_or(Slot::Root, |frame| frame.slot(cx.guide)) {
                Slot::Root if is_free_text(cx.guide, cx.guide.shape.root()) => {
                    cx.writer.grow_string(None, "");
                }
                Slot::Member { key, node } if is_free_text(cx.guide, node) => {
                    self.reveal(cx);
                    cx.writer.grow_string(key.as_deref(), "");
                }
                _ => return,
            }
        }
        cx.writer.grow_string(None, &text[self.grown.unwrap_or(0)..]);
        self.grown = Some(text.len());
    }

    /// Makes the innermost container the answer, if none is yet.
    fn reveal(&mut self, cx: &mut Context<'_>) {
        if let Some(frame) = self.open.last_mut().filter(|frame| frame.role == Role::Undecided) {
            cx.writer.open(None, frame.form);
            frame.role = Role::Shown;
        }
    }
}

impl Frame {
    /// Where its next value goes.
    fn slot(&self, guide: Guide<'_>) -> Slot {
        let Some(node) = self.node.filter(|_| self.form == Form::List) else {
            return self.next.clone().unwrap_or(Slot::Nowhere);
        };
        let node = match guide.kind(node) {
            Kind::List(list) => *list.prefix.get(self.members).unwrap_or(&list.rest),
            _ => node,
        };
        Slot::Member { key: None, node }
    }

    fn slot_for_key(&mut self, guide: Guide<'_>, key: &str) -> Slot {
        let is_undecided = self.role == Role::Undecided;
        if is_undecided && wrapper::is_providers(guide, key) && !self.has_member(guide, key) {
            return Slot::Root;
        }
        match self.node.and_then(|node| member(guide, node, key)) {
            Some((name, node)) => {
                let name = Arc::<str>::from(name);
                let is_new = self.keys.insert(name.clone());
                if is_new { Slot::Member { key: Some(name), node } } else { Slot::Nowhere }
            }
            None if is_undecided && wrapper::is_known_key(guide, key) => Slot::Unknown,
            None => Slot::Nowhere,
        }
    }

    fn has_member(&self, guide: Guide<'_>, key: &str) -> bool {
        self.node.is_some_and(|node| member(guide, node, key).is_some())
    }
}

/// If `key` is a tag of `node`, the variant that `name` names, and the node of that variant's tag.
fn variant(guide: Guide<'_>, node: NodeId, key: &str, name: &str) -> Option<(NodeId, NodeId)> {
    let Kind::Union(union) = guide.kind(node) else { return None };
    match &union.tag {
        Some(tag) if tag.field == key => {
            let branch = tagged_branch(tag, name)?;
            Some((branch, member(guide, branch, key)?.1))
        }
        // A flattened `Option` of an enum is a union around the enum's own.
        _ => union.branches.iter().find_map(|&id| variant(guide, id, key, name)),
    }
}
