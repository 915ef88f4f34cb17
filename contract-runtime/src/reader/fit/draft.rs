//! Carries out a fit's notes.

use std::iter::Peekable;
use std::slice::IterMut;

use super::{Change, Fault, Fit, Note};
use crate::reader::repair::RepairKind;
use crate::reader::tape::{Form, Shown, Tape, Token, Value};
use crate::shape::node::{Kind, NodeId};
use crate::{Shape, Violation};

/// The most violations that are listed for one reply.
const MAX_VIOLATIONS: usize = 10_000;

/// A value with its repairs made. Its root is the tape's first token.
pub(in crate::reader) struct Draft<'t> {
    pub(in crate::reader) tape: Tape<'t>,
    /// Each with its token's index.
    pub(in crate::reader) marks: Vec<(usize, Mark)>,
    violations: usize,
}

pub(in crate::reader) enum Mark {
    Repair(RepairKind),
    /// The value of a key that this struct's schema lacks.
    UnknownKey(NodeId),
    /// A string that this node does not allow. It is a violation too.
    UnknownName(NodeId),
    /// Its pointer starts from the marked value.
    Violation(Box<Violation>),
}

type Notes<'n> = Peekable<IterMut<'n, Note>>;

impl<'t> Draft<'t> {
    pub(in crate::reader) fn new(value: Value<'t>, fit: &mut Fit, shape: &Shape) -> Self {
        Self::build(value, fit, Some(shape))
    }

    /// The [`canonical`](Value::canonical) text of `value` once it is repaired.
    pub(in crate::reader) fn canonical(value: Value<'_>, fit: &mut Fit) -> String {
        if fit.is_exact() {
            return value.canonical();
        }
        Draft::build(value, fit, None).tape.value(0).canonical()
    }

    fn build(value: Value<'t>, fit: &mut Fit, shape: Option<&Shape>) -> Self {
        let mut tape = Tape::new(&value.tape.source);
        tape.tokens.reserve(value.end() - value.index);
        let mut draft = Self { tape, marks: Vec::with_capacity(fit.notes.len()), violations: 0 };
        draft.append(value, fit, shape);
        draft
    }

    fn append(&mut self, value: Value<'_>, fit: &mut Fit, shape: Option<&Shape>) {
        fit.notes.sort_by_key(|note| note.at);
        self.copy(value, &mut fit.notes.iter_mut().peekable(), shape);
    }

    fn copy(&mut self, value: Value<'_>, notes: &mut Notes<'_>, shape: Option<&Shape>) {
        let at = self.tape.tokens.len();
        let (mut is_written, mut shown) = (false, Shown::Once);
        while let Some(note) = notes.next_if(|note| note.at == value.index) {
            match &mut note.change {
                Change::Replace(kind, form, text) => {
                    self.marks.push((at, Mark::Repair(*kind)));
                    self.tape.push_text(*form, text);
                    is_written = true;
                }
                Change::Wrap => {
                    self.marks.push((at, Mark::Repair(RepairKind::OneItemList)));
                    self.container(Form::List, 1, |draft| draft.copy(value, notes, shape));
                    is_written = true;
                }
                Change::Decode(inner) => {
                    self.marks.push((at, Mark::Repair(RepairKind::DoubleEncoding)));
                    self.append(inner.0.value(0), &mut inner.1, shape);
                    is_written = true;
                }
                Change::Omit(kind) => {
                    self.marks.extend(kind.map(|kind| (at, Mark::Repair(kind))));
                    shown = Shown::Never;
                }
                Change::Unknown(node) => self.marks.push((at, Mark::UnknownKey(*node))),
                Change::Fault(fault) => {
                    if let Some(shape) = shape.filter(|_| self.violations < MAX_VIOLATIONS) {
                        self.violations += 1;
                        if let (Fault::Expected(node), Form::String) = (&*fault, value.form()) {
                            self.marks.push((at, Mark::UnknownName(*node)));
                        }
                        self.marks.push((at, Mark::Violation(fault.describe(value, shape).into())));
                    }
                }
            }
        }
        if !is_written {
            self.copy_unchanged(value, notes, shape);
        }
        self.tape.tokens[at].shown = shown;
    }

    /// The notes on its members still apply.
    fn copy_unchanged(&mut self, value: Value<'_>, notes: &mut Notes<'_>, shape: Option<&Shape>) {
        if value.is_container() {
            self.container(value.form(), value.len(), |draft| {
                value.items().for_each(|member| draft.copy(member, notes, shape));
            });
        } else {
            self.tape.push_copy(value);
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
            let step = name.replace('~', "~0").replace('/', "~1");
            Violation::new(format!("is missing: expected {expected}")).at(format!("/{step}"))
        };
        let rule = match self {
            Self::Expected(node) => format!("expected {}", shape.describe(*node)),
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
    let Kind::Union(union) = &shape.node(union).kind else { return Default::default() };
    let name = union.tag.as_ref().map_or("", |tag| &tag.field);
    (name, shape.describe_tags(union))
}
