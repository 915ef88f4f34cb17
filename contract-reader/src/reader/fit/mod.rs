//! Holds a parsed value against a shape, and notes what must change and what is wrong.
//!
//! The walk changes nothing, so a union can try a branch and take its notes back, and a reply that
//! fits as it stands costs no copy. [`Draft`] carries the notes out.

mod caveat;
mod conditions;
mod decimal;
mod draft;
mod dropped;
mod list;
pub(super) mod names;
mod notes;
mod object;
pub(super) mod place;
mod scalar;
mod union;
mod validator;

use std::collections::HashMap;

pub(super) use draft::{Draft, Mark};
use notes::{Change, Fault, Note};
pub(super) use notes::{Fit, ONE_VALUE, Question};
pub(super) use scalar::{admits as admits_number, equals_constant};
pub(super) use union::{named_branch, tagged_branch};

use super::repair::RepairKind;
use super::syntax::{Parser, is_space};
use super::tape::{Form, Tape, Value};
use crate::Shape;
use crate::shape::node::{Kind, Node, NodeId};

/// How many times JSON may be encoded in a string, and how deep it may be in there.
const MAX_ENCODINGS: usize = 2;
const MAX_ENCODED_DEPTH: usize = 32;

/// A key or a variant that a type takes though its schema lacks it.
pub(super) struct Alias {
    pub(super) node: NodeId,
    pub(super) text: String,
    /// What it stands for. The schema lacks this too if it hides the field.
    pub(super) name: &'static str,
}

/// What a value is held against.
#[derive(Clone, Copy)]
pub(super) struct Guide<'a> {
    pub(super) shape: &'a Shape,
    pub(super) aliases: &'a [Alias],
}

impl<'a> Guide<'a> {
    pub(super) fn new(shape: &'a Shape) -> Self {
        Self { shape, aliases: &[] }
    }

    #[inline]
    pub(super) fn kind(self, node: NodeId) -> &'a Kind {
        &self.shape.node(node).kind
    }

    pub(super) fn alias(self, node: NodeId, text: &str) -> Option<&'static str> {
        let alias = self.aliases.iter().find(|alias| alias.node == node && alias.text == text)?;
        Some(alias.name)
    }

    pub(super) fn fit(self, value: Value<'_>, node: NodeId) -> Fit {
        Fitter::new(self).run(value, node)
    }

    /// The index of each optional field's value in an answer, with the field's struct.
    pub(super) fn optional_entries(self, answer: Value<'_>) -> Vec<(usize, NodeId)> {
        let fit =
            Fitter { lists_optional: true, ..Fitter::new(self) }.run(answer, self.shape.root());
        let entries = fit.notes.iter().filter_map(|note| match note.change {
            Change::Ask(Question::Swallowed(object)) => Some((note.at, object)),
            _ => None,
        });
        entries.collect()
    }

    /// Like [`fit`](Self::fit), for a word of prose. Any word is a string, so that proves nothing.
    pub(super) fn fit_prose(self, word: Value<'_>) -> Fit {
        Fitter { is_prose: true, ..Fitter::new(self) }.run(word, self.shape.root())
    }
}

struct Fitter<'a> {
    guide: Guide<'a>,
    fit: Fit,
    is_prose: bool,
    /// The value breaks a condition, and is only searched for what to say about that.
    is_explaining: bool,
    lists_optional: bool,
    encodings: usize,
    /// How many untagged enums with like variants the walk is inside.
    enums: usize,
    /// The value that is being tried as a list's only item.
    wrapping: Option<usize>,
    memo: Option<Box<Memo>>,
}

/// What is known of a token and a node, so that choices within choices do not take exponential time.
#[derive(Default)]
struct Memo {
    /// The branch that a union took. That depends on whether the value is being wrapped.
    branches: HashMap<(usize, NodeId, bool), Option<NodeId>>,
    exact: HashMap<(usize, NodeId), bool>,
}

/// A point to go back to.
#[derive(Clone, Copy, PartialEq)]
struct Checkpoint {
    notes: usize,
    faults: usize,
}

/// The one value that all of `json` is.
fn parse(json: String, max_depth: usize) -> Option<Tape<'static>> {
    let mut tape = Tape { source: json.into(), ..Tape::default() };
    let mut parser = Parser::new(0, max_depth);
    // A number is known to have ended only by what follows it.
    let length = tape.source.len();
    tape.source.to_mut().push('\n');
    (parser.run(&mut tape).is_ok() && parser.at == length).then_some(tape)
}

impl<'a> Fitter<'a> {
    fn new(guide: Guide<'a>) -> Self {
        Self {
            guide,
            fit: Fit::default(),
            is_prose: false,
            is_explaining: false,
            lists_optional: false,
            encodings: 0,
            enums: 0,
            wrapping: None,
            memo: None,
        }
    }

    fn run(mut self, value: Value<'_>, node: NodeId) -> Fit {
        self.value(value, node);
        self.fit
    }

    #[inline(always)]
    fn value(&mut self, value: Value<'_>, node: NodeId) {
        let Node { kind, conditions, .. } = self.guide.shape.node(node);
        if conditions.is_empty() {
            self.of_kind(value, node, kind);
        } else {
            self.conditional(value, node);
        }
    }

    #[inline(always)]
    fn of_kind(&mut self, value: Value<'_>, node: NodeId, kind: &'a Kind) {
        let is_exact = match (kind, value.form()) {
            (Kind::String(text), Form::String) => scalar::admits_string(text, value),
            (Kind::Number(numeric), Form::Number) => {
                numeric.numeral.is_none() && scalar::admits(numeric, value.text())
            }
            (Kind::Object(object), Form::Object) => return self.object(value, node, object),
            (Kind::Boolean, Form::Boolean) | (Kind::Null, Form::Null) => true,
            _ => false,
        };
        if !is_exact {
            self.inexact(value, node, kind);
        }
    }

    fn inexact(&mut self, value: Value<'_>, node: NodeId, kind: &'a Kind) {
        match (kind, value.form()) {
            (Kind::List(list), Form::List) => self.list(value, list),
            (_, Form::String) if self.variant_alias(value, node) => {}
            (Kind::Union(union), _) => self.union(value, node, union),
            (Kind::Any, _) | (Kind::String(_), Form::Doubtful(_)) => self.any(value),
            (Kind::Object(_) | Kind::List(_), Form::String) if self.decode(value, node) => {}
            (Kind::List(list), _) if self.wrap(value, list) => {}
            (Kind::Number(numeric), _) if self.numeral(value, numeric) => {}
            _ if self.scalar(value, kind) => {}
            _ => self.fault(value, Fault::Expected(node)),
        }
    }

    fn variant_alias(&mut self, string: Value<'_>, node: NodeId) -> bool {
        if !matches!(self.guide.kind(node), Kind::Literals(_) | Kind::Union(_)) {
            return false;
        }
        let name = self.guide.alias(node, string.text());
        self.replace(string, name.map(|name| (RepairKind::VariantName, Form::String, name.into())))
    }

    /// Reads the JSON in a string, if it holds any.
    fn decode(&mut self, string: Value<'_>, node: NodeId) -> bool {
        let text = string.text().trim_matches(is_space);
        if self.encodings == MAX_ENCODINGS || !text.starts_with(['{', '[', '"']) {
            return false;
        }
        let Some(tape) = parse(text.into(), MAX_ENCODED_DEPTH) else { return false };
        let inner = tape.value(0);
        // "[none]" is a remark.
        if inner.len() == 1 && inner.items().all(|item| item.form() == Form::Bare) {
            return false;
        }
        let (encodings, enums) = (self.encodings + 1, self.enums);
        let fit = Fitter { encodings, enums, ..Fitter::new(self.guide) }.run(inner, node);
        self.fit.faults += fit.faults;
        self.note(string, Change::Decode(Box::new((tape, fit))));
        true
    }

    fn note(&mut self, value: Value<'_>, change: Change) {
        self.fit.notes.push(Note { at: value.index, change });
    }

    fn fault(&mut self, value: Value<'_>, fault: Fault) {
        self.fit.faults += 1;
        self.note(value, Change::Fault(fault));
    }

    #[inline]
    fn checkpoint(&self) -> Checkpoint {
        Checkpoint { notes: self.fit.notes.len(), faults: self.fit.faults }
    }

    /// Takes back what was noted since `checkpoint`.
    fn undo(&mut self, checkpoint: Checkpoint) -> Fit {
        let faults = self.fit.faults - checkpoint.faults;
        self.fit.faults = checkpoint.faults;
        Fit { notes: self.fit.notes.drain(checkpoint.notes..).collect(), faults }
    }

    fn redo(&mut self, fit: Fit) {
        self.fit.faults += fit.faults;
        self.fit.notes.extend(fit.notes);
    }

    /// Holds `value` against a second node, which may ask for no change. Notes nothing.
    fn fits_exactly(&mut self, value: Value<'_>, node: NodeId) -> bool {
        let key = (value.index, node);
        if let Some(&known) = self.memo.as_ref().and_then(|memo| memo.exact.get(&key)) {
            return known;
        }
        let before = self.checkpoint();
        self.value(value, node);
        let is_exact = self.undo(before).is_exact();
        if value.is_container() {
            self.memo.get_or_insert_default().exact.insert(key, is_exact);
        }
        is_exact
    }

    /// Keeps what `attempt` notes only if it finds no fault.
    fn attempt(&mut self, attempt: impl FnOnce(&mut Self)) -> bool {
        let before = self.checkpoint();
        attempt(self);
        let is_sound = self.fit.faults == before.faults;
        if !is_sound {
            self.undo(before);
        }
        is_sound
    }
}
