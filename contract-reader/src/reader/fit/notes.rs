//! What fitting a value finds.

use std::borrow::Cow;

use crate::reader::repair::RepairKind;
use crate::reader::tape::{Form, Tape, Value};
use crate::shape::node::NodeId;

/// How a value fits.
#[derive(Default)]
pub(in crate::reader) struct Fit {
    pub(super) notes: Vec<Note>,
    pub(super) faults: usize,
}

impl Fit {
    pub(in crate::reader) fn is_sound(&self) -> bool {
        self.faults == 0
    }

    /// Whether the type may be given the value with no draft.
    pub(in crate::reader) fn is_untouched(&self) -> bool {
        self.notes.is_empty()
    }

    /// Whether the value fits as it stands.
    pub(in crate::reader) fn is_exact(&self) -> bool {
        self.changes().next().is_none()
    }

    /// Whether serde would take the value as it stands, since it knows the aliases.
    pub(super) fn needs_no_repair(&self) -> bool {
        self.changes().all(|note| matches!(note.change, Change::Alias(_)))
    }

    /// The notes that change the value, or find fault with it.
    fn changes(&self) -> impl Iterator<Item = &Note> {
        let is_harmless =
            |change: &Change| matches!(change, Change::Ignore | Change::Quote | Change::Ask(_));
        self.notes.iter().filter(move |note| !is_harmless(&note.change))
    }

    /// Whether `value` is of another kind than its node altogether.
    pub(in crate::reader) fn rejects_whole(&self, value: Value<'_>) -> bool {
        self.notes.iter().any(|note| {
            note.at == value.index && matches!(note.change, Change::Fault(Fault::Expected(_)))
        })
    }

    /// Whether `value` had to be taken as a string, as nearly anything can be.
    pub(super) fn stringifies(&self, value: Value<'_>) -> bool {
        self.changes().any(|note| {
            note.at == value.index
                && matches!(
                    note.change,
                    Change::Replace(RepairKind::NumberAsString | RepairKind::Unquoted, ..)
                )
        })
    }

    /// Whether `value` had to be taken as a list of one.
    pub(in crate::reader) fn wraps(&self, value: Value<'_>) -> bool {
        self.changes().next().is_some_and(|note| match &note.change {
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
    /// The key is an alias of this field.
    Alias(String),
    /// The entry with this value is left out.
    Omit(Option<RepairKind>),
    /// The value is a list's only item.
    Wrap,
    /// The string holds this JSON.
    Decode(Box<(Tape<'static>, Fit)>),
    /// The entry with this value is no field, and its struct drops it.
    Ignore,
    /// The number goes to its type as a string.
    Quote,
    Ask(Question),
    Fault(Fault),
}

/// What no schema can tell about a value, and so is left to [`decode`](crate::reader::decode).
#[derive(Clone, Copy)]
pub(in crate::reader) enum Question {
    /// Is its key, which this struct's schema lacks, an alias?
    UnknownKey(NodeId),
    /// Is this string, which the node does not allow, the alias of a variant?
    UnknownName(NodeId),
    /// Will serde take this variant of an untagged enum, and in good time?
    Variant { union: NodeId, branch: NodeId },
    /// Does a flattened `Option` swallow this optional field of that struct? Only
    /// [`optional_entries`](super::Guide::optional_entries) asks this.
    Swallowed(NodeId),
    /// Can the decimal type hold so many digits?
    LongNumeral,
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
