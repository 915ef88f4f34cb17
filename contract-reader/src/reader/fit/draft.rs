//! Carries out a fit's notes.

use std::iter::Peekable;
use std::slice::IterMut;

use super::{Change, Fault, Fit, Note, ONE_VALUE, Question};
use crate::reader::repair::RepairKind;
use crate::reader::tape::{Form, Shown, Tape, Token, Value};
use crate::reader::words;
use crate::shape::node::{Kind, NodeId};
use crate::{Shape, Violation};

/// The most violations that are listed for one reply.
const MAX_VIOLATIONS: usize = 10_000;

/// A value with its repairs made. Its root is the tape's first token.
pub(in crate::reader) struct Draft<'t> {
    pub(in crate::reader) tape: Tape<'t>,
    /// Each with its token's index.
    pub(in crate::reader) marks: Vec<(usize, Mark)>,
    pub(in crate::reader) shape: &'t Shape,
    violations: usize,
}

pub(in crate::reader) enum Mark {
    Repair(RepairKind),
    Question(Question),
    /// Its pointer starts from the marked value.
    Violation(Box<Violation>),
}

type Notes<'n> = Peekable<IterMut<'n, Note>>;

impl<'t> Draft<'t> {
    pub(in crate::reader) fn new(value: Value<'t>, fit: &mut Fit, shape: &'t Shape) -> Self {
        let mut tape = Tape::new(&value.tape.source);
        tape.tokens.reserve(value.end() - value.index);
        let marks = Vec::with_capacity(fit.notes.len());
        let mut draft = Self { tape, marks, shape, violations: 0 };
        draft.append(value, fit);
        draft
    }

    /// The [`canonical`](Value::canonical) text of `value` once it is repaired.
    #[expect(clippy::redundant_closure_for_method_calls, reason = "it must take any lifetime")]
    pub(in crate::reader) fn canonical(value: Value<'_>, fit: &mut Fit, shape: &Shape) -> String {
        Draft::inspect(value, fit, shape, |repaired| repaired.canonical())
    }

    /// Looks at `value` as it is once repaired. One that needs no repair is not copied.
    pub(super) fn inspect<T>(
        value: Value<'_>,
        fit: &mut Fit,
        shape: &Shape,
        look: impl FnOnce(Value<'_>) -> T,
    ) -> T {
        if fit.is_exact() { look(value) } else { look(Draft::new(value, fit, shape).tape.value(0)) }
    }

    /// Each question, with its token's index.
    pub(in crate::reader) fn questions(&self) -> impl Iterator<Item = (usize, Question)> {
        self.marks.iter().filter_map(|(at, mark)| match mark {
            Mark::Question(question) => Some((*at, *question)),
            _ => None,
        })
    }

    /// The index of each token that has a violation.
    pub(in crate::reader) fn faulty(&self) -> impl Iterator<Item = usize> {
        let faults = self.marks.iter().filter(|(_, mark)| matches!(mark, Mark::Violation(_)));
        faults.map(|&(at, _)| at)
    }

    pub(in crate::reader) fn is_sound(&self) -> bool {
        self.faulty().next().is_none()
    }

    pub(in crate::reader) fn reject(&mut self, at: usize, violation: Violation) {
        self.marks.push((at, Mark::Violation(violation.into())));
    }

    /// The key of the entry whose value is at this index.
    pub(in crate::reader) fn key(&self, value: usize) -> &str {
        self.tape.value(value - 1).text()
    }

    fn append(&mut self, value: Value<'_>, fit: &mut Fit) {
        fit.notes.sort_by_key(|note| note.at);
        self.copy(value, &mut fit.notes.iter_mut().peekable());
    }

    fn copy(&mut self, value: Value<'_>, notes: &mut Notes<'_>) {
        let at = self.tape.tokens.len();
        let mut shown = None;
        while let Some(note) = notes.next_if(|note| note.at == value.index) {
            match &mut note.change {
                Change::Replace(kind, form, text) => {
                    self.marks.push((at, Mark::Repair(*kind)));
                    self.tape.push_text(*form, text);
                }
                Change::Alias(name) => {
                    self.marks.push((at, Mark::Repair(RepairKind::KeyName)));
                    self.tape.push_text(Form::String, name);
                }
                Change::Wrap => {
                    self.marks.push((at, Mark::Repair(RepairKind::OneItemList)));
                    self.container(Form::List, 1, |draft| draft.copy(value, notes));
                }
                Change::Decode(inner) => {
                    self.marks.push((at, Mark::Repair(RepairKind::DoubleEncoding)));
                    self.append(inner.0.value(0), &mut inner.1);
                }
                Change::Omit(kind) => {
                    self.marks.extend(kind.map(|kind| (at, Mark::Repair(kind))));
                    shown = Some(Shown::Never);
                }
                Change::Ignore => self.marks.push((at, Mark::Repair(RepairKind::UnknownKey))),
                Change::Quote => shown = shown.or(Some(Shown::Quoted)),
                Change::Ask(question) => self.marks.push((at, Mark::Question(*question))),
                Change::Fault(_) if self.violations == MAX_VIOLATIONS => {}
                Change::Fault(fault) => {
                    self.violations += 1;
                    if let (Fault::Expected(node), Form::String) = (&*fault, value.form()) {
                        self.marks.push((at, Mark::Question(Question::UnknownName(*node))));
                    }
                    self.marks
                        .push((at, Mark::Violation(fault.describe(value, self.shape).into())));
                }
            }
        }
        // Unless a note has put something in its place, it stays, with the notes on its members.
        match (self.tape.tokens.len() == at, value.is_container()) {
            (false, _) => {}
            (true, false) => self.tape.push_copy(value),
            (true, true) => self.container(value.form(), value.len(), |draft| {
                value.items().for_each(|member| draft.copy(member, notes));
            }),
        }
        if let Some(shown) = shown {
            self.tape.tokens[at].shown = shown;
        }
    }

    fn container(&mut self, form: Form, members: usize, fill: impl FnOnce(&mut Self)) {
        let at = self.tape.tokens.len();
        self.tape.tokens.push(Token::open(form));
        fill(self);
        let end = self.tape.tokens.len();
        self.tape.tokens[at].close(members, end);
    }
}

impl Fault {
    fn describe(&self, value: Value<'_>, shape: &Shape) -> Violation {
        let missing = |name: &str, expected: String| {
            let step = crate::pointer::escape(name);
            Violation::new(format!("is missing: expected {expected}")).at(format!("/{step}"))
        };
        let rule = match self {
            Self::Expected(node)
                if value.form() == Form::Bare && words::TYPES.has(value.text()) =>
            {
                format!("expected {}: {ONE_VALUE}", shape.describe(*node))
            }
            Self::Expected(node) => match shape.hint(*node, value.text()) {
                Some(hint) if value.form() == Form::String => {
                    format!("expected {}: {hint}", shape.describe(*node))
                }
                _ => format!("expected {}", shape.describe(*node)),
            },
            Self::Rule(rule) => rule.to_string(),
            Self::Tag(union) => format!("expected {}", tag(shape, *union).1),
            Self::Key(rule, key) => return Violation::new(&**rule).with_found(key),
            Self::Missing(name, node) => return missing(name, shape.describe(*node)),
            Self::MissingTag(union) => {
                let (name, allowed) = tag(shape, *union);
                return missing(name, allowed);
            }
        };
        Violation::new(rule).with_found(value.excerpt())
    }
}

/// A tagged union's tag, and the values that it may have.
fn tag(shape: &Shape, union: NodeId) -> (&str, String) {
    let Kind::Union(union) = &shape.node(union).kind else { return ("", String::new()) };
    let name = union.tag.as_ref().map_or("", |tag| &tag.field);
    (name, shape.describe_tags(union))
}
