//! What fitting a value finds.

use std::borrow::Cow;

use crate::reader::repair::RepairKind;
use crate::reader::tape::{Doubt, Form, Tape, Value};
use crate::shape::node::NodeId;

/// How a value fits.
#[derive(Default)]
pub(in crate::reader) struct Fit {
    pub(super) notes: Vec<Note>,
    pub(super) faults: usize,
    /// The most untagged unions that lay within one another.
    pub(super) choices: usize,
}

impl Fit {
    pub(in crate::reader) fn is_sound(&self) -> bool {
        self.faults == 0
    }

    /// Whether the value is faulty, and so deep in untagged unions that serde, which tries every
    /// combination of their branches, could take minutes to say so.
    pub(in crate::reader) fn is_costly_to_reject(&self) -> bool {
        const FEW_CHOICES: usize = 6;
        !self.is_sound() && self.choices > FEW_CHOICES
    }

    pub(in crate::reader) fn is_untouched(&self) -> bool {
        self.notes.is_empty()
    }

    /// Whether serde would take the value as it stands.
    pub(in crate::reader) fn is_exact(&self) -> bool {
        self.notes.iter().all(|note| matches!(note.change, Change::Unknown { .. }))
    }

    /// Whether `value` is of another kind than its node altogether.
    pub(in crate::reader) fn rejects_whole(&self, value: Value<'_>) -> bool {
        self.notes.iter().any(|note| {
            note.at == value.index && matches!(note.change, Change::Fault(Fault::Expected(_)))
        })
    }

    /// Whether `value` had to be taken as a string, as nearly anything can be.
    pub(super) fn stringifies(&self, value: Value<'_>) -> bool {
        matches!(
            self.notes[..],
            [Note { at, change: Change::Replace(RepairKind::NumberAsString | RepairKind::Unquoted, ..) }]
                if at == value.index
        )
    }

    /// Whether `value` had to be taken as a list of one.
    pub(in crate::reader) fn wraps(&self, value: Value<'_>) -> bool {
        self.notes.first().is_some_and(|note| match &note.change {
            Change::Decode(inner) => note.at == value.index && inner.1.wraps(inner.0.value(0)),
            change => note.at == value.index && matches!(change, Change::Wrap),
        })
    }
}

pub(super) struct Note {
    /// A token's index.
    pub(super) at: usize,
    pub(super) change: Change,
}

pub(super) enum Change {
    /// A scalar or a key is this instead.
    Replace(RepairKind, Form, String),
    /// The entry with this value is left out.
    Omit(Option<RepairKind>),
    /// The value is a list's only item.
    Wrap,
    /// The string holds this JSON.
    Decode(Box<(Tape<'static>, Fit)>),
    /// The entry with this value is no field of that struct.
    Unknown {
        node: NodeId,
        is_ignored: bool,
    },
    Fault(Fault),
}

pub(super) enum Fault {
    Expected(NodeId),
    /// The object lacks this field.
    Missing(String, NodeId),
    /// The value is no tag of this union.
    Tag(NodeId),
    MissingTag(NodeId),
    Rule(Cow<'static, str>),
    /// The object has a key that breaks a rule.
    Key(Cow<'static, str>, String),
}

/// For a reply that copies the notation of its prompt.
pub(in crate::reader) const ONE_VALUE: &str = "give one value, not the type or a choice";

impl From<Doubt> for Cow<'static, str> {
    fn from(doubt: Doubt) -> Self {
        Cow::Borrowed(match doubt {
            Doubt::Backslash => {
                r"a backslash here has two readings: write \\ for a backslash, or a \u escape such as \u000c for a control character"
            }
            Doubt::Surrogate => {
                r"a \u escape here is half of a character: write the character itself"
            }
            Doubt::Ellipsis => {
                r"nothing may be left out: write every item, or \u2026 if an ellipsis itself is meant"
            }
        })
    }
}
