//! Changes to a JSON text by pointer. What is not changed keeps its order and every digit.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::reader::pointer;

/// A value that is parsed only as deep as pointers have reached.
pub(super) enum Document<'a> {
    Text(&'a RawValue),
    Object(IndexMap<String, Document<'a>>),
    List(Vec<Document<'a>>),
    /// A new value, or none. It keeps its place, and no pointer can reach it, so that every pointer
    /// means what it did before any change.
    Changed(Option<&'a RawValue>),
}

/// The pointer leads nowhere, or overlaps an earlier one.
pub(super) struct NoSuchPlace;

impl<'a> Document<'a> {
    /// Replaces a value, adds a key, or appends an item at `-` or at the next index.
    pub(super) fn set(&mut self, pointer: &str, value: &'a RawValue) -> Result<(), NoSuchPlace> {
        let (parent, last) = pointer.rsplit_once('/').ok_or(NoSuchPlace)?;
        let parent = self.at(parent)?.open();
        let new = Self::Changed(Some(value));
        match parent {
            Self::Object(entries) if !entries.contains_key(&pointer::unescape(last)) => {
                entries.insert(pointer::unescape(last), new);
            }
            Self::List(items) if last == "-" || last.parse() == Ok(items.len()) => items.push(new),
            _ => parent.child(last)?.replace(new)?,
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, pointer: &str) -> Result<(), NoSuchPlace> {
        if !pointer.starts_with('/') {
            return Err(NoSuchPlace);
        }
        self.at(pointer)?.replace(Self::Changed(None))
    }

    fn replace(&mut self, new: Self) -> Result<(), NoSuchPlace> {
        if !matches!(self, Self::Text(_)) {
            return Err(NoSuchPlace);
        }
        *self = new;
        Ok(())
    }

    fn at(&mut self, pointer: &str) -> Result<&mut Self, NoSuchPlace> {
        pointer.split('/').skip(1).try_fold(self, Self::child)
    }

    fn child(&mut self, step: &str) -> Result<&mut Self, NoSuchPlace> {
        let child = match self.open() {
            Self::Object(entries) => entries.get_mut(&pointer::unescape(step)),
            Self::List(items) => step.parse().ok().and_then(|index: usize| items.get_mut(index)),
            Self::Text(_) | Self::Changed(_) => None,
        };
        child.ok_or(NoSuchPlace)
    }

    fn open(&mut self) -> &mut Self {
        if let Self::Text(text) = *self {
            if let Ok(entries) = serde_json::from_str::<IndexMap<String, _>>(text.get()) {
                *self =
                    Self::Object(entries.into_iter().map(|(k, v)| (k, Self::Text(v))).collect());
            } else if let Ok(items) = serde_json::from_str::<Vec<_>>(text.get()) {
                *self = Self::List(items.into_iter().map(Self::Text).collect());
            }
        }
        self
    }

    fn remains(&self) -> bool {
        !matches!(self, Self::Changed(None))
    }
}

impl Serialize for Document<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(out),
            Self::Object(entries) => out.collect_map(entries.iter().filter(|(_, v)| v.remains())),
            Self::List(items) => out.collect_seq(items.iter().filter(|item| item.remains())),
            Self::Changed(value) => value.serialize(out),
        }
    }
}
