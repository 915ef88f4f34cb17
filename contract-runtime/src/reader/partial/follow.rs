//! Shows those tokens of a growing tape that belong to the answer.

use std::collections::HashSet;
use std::ops::Range;

use super::log::Writer;
use crate::Shape;
use crate::reader::find::{Scanner, layout, wrapper};
use crate::reader::fit::{Draft, Guide, names, tagged_branch};
use crate::reader::tape::{Form, Tape, Value};
use crate::shape::node::{Kind, NodeId, Others};

/// JSON inside a sentence is more likely a draft than the answer, until it is this long.
const MAX_PASSING_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct Follower {
    /// Where the reply's reasoning ended when it was last looked at.
    body: usize,
    /// How many of the scanner's candidates are behind.
    passed: usize,
    /// The candidate that is being followed.
    walk: Option<Walk>,
}

impl Follower {
    /// Shows what is new, and says whether there was any. The first candidate that shows anything
    /// is followed to its end, unless it turns out to have been reasoning.
    pub(super) fn follow(
        &mut self,
        scan: &Scanner<'_>,
        shape: &Shape,
        writer: &mut Writer,
    ) -> bool {
        if scan.body != self.body {
            *self = Self { body: scan.body, ..Self::default() };
            *writer = Writer::default();
        }
        let (tape, before) = (&scan.tape, writer.length);
        let mut show = |span: Range<usize>, tokens: Range<usize>, growing: Option<&str>| {
            if self.walk.as_ref().is_none_or(|walk| walk.start != span.start) {
                let leads = || layout::leads_line(&tape.source[..span.start]);
                if writer.length > 0 || span.len() < MAX_PASSING_BYTES && !leads() {
                    return;
                }
                self.walk = Some(Walk::new(span.start, tokens.start));
            }
            if let Some(walk) = &mut self.walk {
                walk.advance(
                    &mut Context { guide: Guide::new(shape), tape, writer },
                    tokens.end,
                    growing,
                );
            }
        };
        for candidate in &scan.candidates[self.passed..] {
            show(candidate.span.clone(), candidate.tokens.clone(), None);
        }
        if let Some((start, token, parser)) = scan.unfinished() {
            // Until it ends, a string outside all brackets may be a quotation.
            let may_grow = parser.depth() > 0 || tape.source[scan.body..start].len() < 16;
            show(
                start..parser.at,
                token..tape.tokens.len(),
                parser.growing(tape).filter(|_| may_grow),
            );
        }
        self.passed = scan.candidates.len();
        writer.length != before
    }
}

struct Context<'a> {
    guide: Guide<'a>,
    tape: &'a Tape<'a>,
    writer: &'a mut Writer,
}

struct Walk {
    start: usize,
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
    role: Role,
    members: usize,
    /// The place of the value that follows a key.
    next: Option<Slot>,
    keys: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It may be the answer, or a wrapper around it. Its first known member will tell.
    Undecided,
    Shown(NodeId),
    Ignored,
}

/// Where a value goes.
#[derive(Clone)]
enum Slot {
    /// It may be the answer or hold it.
    Root,
    Member {
        key: Option<String>,
        node: NodeId,
    },
    Nowhere,
}

impl Walk {
    fn new(start: usize, token: usize) -> Self {
        Self { start, at: token, open: Vec::new(), grown: None, is_done: false }
    }

    fn advance(&mut self, cx: &mut Context<'_>, end: usize, growing: Option<&str>) {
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

    fn close(&mut self, cx: &mut Context<'_>) {
        if let Some(Frame { role: Role::Shown(_), .. }) = self.open.pop() {
            cx.writer.close();
            self.is_done = !matches!(self.open.last(), Some(Frame { role: Role::Shown(_), .. }));
        }
    }

    fn token(&mut self, cx: &mut Context<'_>, value: Value<'_>) {
        if let Some(frame) = self.open.last_mut()
            && cx.tape.value(frame.token).form() == Form::Object
            && frame.next.is_none()
        {
            frame.next = Some(frame.slot_for_key(cx, value.text()));
            return;
        }
        let slot = self.slot(cx);
        if value.is_container() {
            let role = match slot {
                Slot::Root => Role::Undecided,
                Slot::Member { key, node } => {
                    let node = narrow(cx.guide, node, value.form());
                    node.filter(|_| self.reveal(cx)).map_or(Role::Ignored, |node| {
                        cx.writer.open(key.as_deref(), value.form());
                        Role::Shown(node)
                    })
                }
                Slot::Nowhere => Role::Ignored,
            };
            self.end_member();
            let (token, keys) = (value.index, HashSet::new());
            return self.open.push(Frame { token, role, members: 0, next: None, keys });
        }
        if let Some(grown) = self.grown.take() {
            cx.writer.grow_string(None, value.text().get(grown..).unwrap_or_default());
            cx.writer.close_string();
            self.is_done = matches!(slot, Slot::Root);
        } else if let Slot::Member { key, node } = slot {
            self.scalar(cx, value, key.as_deref(), node);
        }
        self.end_member();
    }

    fn scalar(&mut self, cx: &mut Context<'_>, value: Value<'_>, key: Option<&str>, node: NodeId) {
        let branch = key.and_then(|key| self.branch_named(cx, key, value.text()));
        let tag = branch.zip(key).and_then(|(branch, key)| member(cx.guide, branch, key));
        let mut fit = cx.guide.fit(value, tag.map_or(node, |(_, node)| node));
        let is_decided = matches!(self.open.last(), Some(Frame { role: Role::Shown(_), .. }));
        // An item that does not fit still shows, so that those after it keep their indices.
        if !(fit.is_untouched()
            || fit.is_sound() && (is_decided || key.is_some())
            || is_decided && key.is_none())
            || !self.reveal(cx)
        {
            return;
        }
        let json = if fit.is_untouched() {
            value.to_json()
        } else {
            Draft::new(value, &mut fit, cx.guide.shape).tape.value(0).to_json()
        };
        cx.writer.whole(key, &json);
        if let (Some(frame), Some(branch)) = (self.open.last_mut(), branch) {
            frame.role = Role::Shown(branch);
        }
    }

    /// The variant that the innermost object is, if `key` is its tag.
    fn branch_named(&self, cx: &Context<'_>, key: &str, name: &str) -> Option<NodeId> {
        let Kind::Union(union) = cx.guide.kind(self.open.last()?.node(cx)?) else { return None };
        tagged_branch(union.tag.as_ref().filter(|tag| tag.field == key)?, name)
    }

    fn grow(&mut self, cx: &mut Context<'_>, text: &str) {
        if self.grown.is_none() {
            let (key, node) = match self.slot(cx) {
                Slot::Member { key, node } => (key, node),
                Slot::Root if self.open.is_empty() || self.is_under_value_key(cx) => {
                    (None, cx.guide.shape.root())
                }
                _ => return,
            };
            if !is_free_text(cx.guide, node)
                || key.is_some() | self.is_in_list(cx) && !self.reveal(cx)
            {
                return;
            }
            cx.writer.grow_string(key.as_deref(), "");
        }
        cx.writer.grow_string(None, &text[self.grown.unwrap_or(0)..]);
        self.grown = Some(text.len());
    }

    fn is_under_value_key(&self, cx: &Context<'_>) -> bool {
        self.open.len() == 1
            && !self.is_in_list(cx)
            && cx.tape.value(self.at - 1).text() == wrapper::VALUE
    }

    fn is_in_list(&self, cx: &Context<'_>) -> bool {
        self.open.last().is_some_and(|frame| cx.tape.value(frame.token).form() == Form::List)
    }

    /// Where the next value goes.
    fn slot(&self, cx: &Context<'_>) -> Slot {
        let Some(frame) = self.open.last() else { return Slot::Root };
        if !self.is_in_list(cx) {
            return frame.next.clone().unwrap_or(Slot::Nowhere);
        }
        let node = match frame.node(cx).map(|node| (node, cx.guide.kind(node))) {
            Some((_, Kind::List(list))) => *list.prefix.get(frame.members).unwrap_or(&list.rest),
            Some((any, _)) => any,
            None => return Slot::Nowhere,
        };
        Slot::Member { key: None, node }
    }

    fn end_member(&mut self) {
        if let Some(frame) = self.open.last_mut() {
            (frame.next, frame.members) = (None, frame.members + 1);
        }
    }

    /// Makes the innermost container the answer, if none is yet. False if it cannot be.
    fn reveal(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(frame) = self.open.last_mut() else { return false };
        let Some(node) = frame.node(cx) else { return false };
        if frame.role == Role::Undecided {
            cx.writer.open(None, cx.tape.value(frame.token).form());
            frame.role = Role::Shown(node);
        }
        true
    }
}

impl Frame {
    /// The node that it is shown as, or would be.
    fn node(&self, cx: &Context<'_>) -> Option<NodeId> {
        match self.role {
            Role::Undecided => {
                narrow(cx.guide, cx.guide.shape.root(), cx.tape.value(self.token).form())
            }
            Role::Shown(node) => Some(node),
            Role::Ignored => None,
        }
    }

    fn slot_for_key(&mut self, cx: &Context<'_>, key: &str) -> Slot {
        let is_undecided = self.role == Role::Undecided;
        let root = cx.guide.kind(cx.guide.shape.root());
        if is_undecided && key == wrapper::VALUE && !matches!(root, Kind::Object(_) | Kind::Any) {
            return Slot::Root;
        }
        match self.node(cx).and_then(|node| member(cx.guide, node, key)) {
            Some((name, node)) if self.keys.insert(name.to_owned()) => {
                Slot::Member { key: Some(name.to_owned()), node }
            }
            None if is_undecided && !wrapper::is_aside(key) => Slot::Root,
            _ => Slot::Nowhere,
        }
    }
}

/// The node within `node` that a container of this form belongs to. It is a union if the object's
/// keys are yet to tell.
fn narrow(guide: Guide<'_>, node: NodeId, form: Form) -> Option<NodeId> {
    match (guide.kind(node), form) {
        (Kind::Any, _) | (Kind::List(_), Form::List) | (Kind::Object(_), Form::Object) => {
            Some(node)
        }
        (Kind::Union(union), _) => {
            let mut branches = union.branches.iter().filter_map(|&id| narrow(guide, id, form));
            let first = branches.next()?;
            Some(if form == Form::Object && branches.next().is_some() { node } else { first })
        }
        _ => None,
    }
}

/// The name that `key` is shown by in an object of `node`, and the node of its value.
fn member<'a>(guide: Guide<'a>, node: NodeId, key: &'a str) -> Option<(&'a str, NodeId)> {
    match guide.kind(node) {
        Kind::Any => Some((key, node)),
        Kind::Union(union) => union.branches.iter().find_map(|&id| member(guide, id, key)),
        Kind::Object(object) => {
            if let Some(field) = names::field(object, key).map(|position| &object.fields[position])
            {
                return Some((&field.name, field.node));
            }
            let patterned =
                object.patterned.iter().find(|(pattern, _)| pattern.regex.is_match(key));
            match (patterned, object.others) {
                (Some(&(_, node)), _) | (None, Others::Hold(node)) => Some((key, node)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether a string here is text that may be shown as it grows, rather than a variant or a number.
fn is_free_text(guide: Guide<'_>, node: NodeId) -> bool {
    match guide.kind(node) {
        Kind::String(_) | Kind::Any => true,
        Kind::Union(union) => {
            let is_variant = |&id: &NodeId| matches!(guide.kind(id), Kind::Literals(_));
            !union.branches.iter().any(is_variant)
                && union.branches.iter().any(|&id| is_free_text(guide, id))
        }
        _ => false,
    }
}
