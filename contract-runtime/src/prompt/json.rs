//! JSON for a model to read, which is the same for equal values.
//!
//! `serde_json` writes a `HashMap` in a different order on each run, which would defeat recordings
//! and prompt caches, and it writes NaN as `null`, which is another value.

use std::any::type_name;
use std::ops::Range;

use serde::ser::{self, Serialize, Serializer};
use serde_json::{Error, Result};

use super::Media;

/// Compact JSON: fields as declared, hashed collections sorted.
pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    let mut writer = Writer::default();
    value.serialize(&mut writer)?;
    writer.into_text()
}

/// Like [`to_json`], but a string is left as it is, and media move to `attachments` if given.
pub(crate) fn to_text<T: Serialize + ?Sized>(
    value: &T,
    attachments: Option<&mut Vec<Media>>,
) -> Result<String> {
    let mut writer = Writer { verbatim: true, attachments, out: Vec::new() };
    value.serialize(&mut writer)?;
    writer.into_text()
}

#[derive(Default)]
struct Writer<'a> {
    out: Vec<u8>,
    /// A string that comes next needs no quotes.
    verbatim: bool,
    attachments: Option<&'a mut Vec<Media>>,
}

impl<'a> Writer<'a> {
    fn into_text(self) -> Result<String> {
        String::from_utf8(self.out).map_err(ser::Error::custom)
    }

    fn scalar<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        serde_json::to_writer(&mut self.out, value)
    }

    fn open(&mut self, opening: &str, closing: &'static str) -> Container<'_, 'a> {
        let start = self.out.len();
        self.verbatim = false;
        self.out.extend(opening.as_bytes());
        let first = self.out.len();
        let (member, unordered) = (first, Vec::new());
        Container { writer: self, name: "", start, first, member, closing, unordered }
    }

    /// `{"variant":`, and then the opening of its content.
    fn open_variant(
        &mut self,
        variant: &str,
        opening: &str,
        closing: &'static str,
    ) -> Result<Container<'_, 'a>> {
        self.out.push(b'{');
        self.scalar(variant)?;
        self.out.push(b':');
        Ok(self.open(opening, closing))
    }
}

/// Whether `I` iterates over a hashed collection. Serde says nothing of order, but names do.
fn is_hashed<I>() -> bool {
    let mut paths = type_name::<I>().split('<').map(|path| path.trim_start_matches('&'));
    paths.find(|path| !path.starts_with("core::iter::")).is_some_and(|path| {
        let (library, _) = path.split_once("::").unwrap_or_default();
        path.starts_with("std::collections::hash") || matches!(library, "hashbrown" | "ahash")
    })
}

macro_rules! scalars {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<()> {
            self.scalar(&value)
        }
    )*};
}

macro_rules! floats {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<()> {
            if value.is_finite() { self.scalar(&value) } else { self.collect_str(&value) }
        }
    )*};
}

impl<'w, 'a> Serializer for &'w mut Writer<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Container<'w, 'a>;
    type SerializeTuple = Container<'w, 'a>;
    type SerializeTupleStruct = Container<'w, 'a>;
    type SerializeTupleVariant = Container<'w, 'a>;
    type SerializeMap = Container<'w, 'a>;
    type SerializeStruct = Container<'w, 'a>;
    type SerializeStructVariant = Container<'w, 'a>;

    scalars! {
        serialize_bool(bool) serialize_char(char) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128)
    }
    floats! { serialize_f32(f32) serialize_f64(f64) }

    fn serialize_str(self, text: &str) -> Result<()> {
        if !self.verbatim {
            return self.scalar(text);
        }
        self.out.extend(text.as_bytes());
        Ok(())
    }

    fn serialize_none(self) -> Result<()> {
        self.scalar(&())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<()> {
        self.scalar(&())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<()> {
        self.scalar(&())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<()> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<()> {
        let mut container = self.open_variant(variant, "", "}")?;
        container.item(value)?;
        container.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'w, 'a>> {
        Ok(self.open("[", "]"))
    }

    fn serialize_tuple(self, _: usize) -> Result<Container<'w, 'a>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Container<'w, 'a>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Container<'w, 'a>> {
        self.open_variant(variant, "[", "]}")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'w, 'a>> {
        Ok(self.open("{", "}"))
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Container<'w, 'a>> {
        let (opening, closing) = if holds_json(name) { ("", "") } else { ("{", "}") };
        Ok(Container { name, ..self.open(opening, closing) })
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Container<'w, 'a>> {
        self.open_variant(variant, "{", "}}")
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<()> {
        let (mut list, is_ordered) = (self.open("[", "]"), !is_hashed::<I>());
        for item in items {
            list.item(&item)?;
            list.place(is_ordered);
        }
        list.close()
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result<()> {
        let (mut map, is_ordered) = (self.open("{", "}"), !is_hashed::<I>());
        for (key, value) in entries {
            map.entry(&key, &value, is_ordered)?;
        }
        map.close()
    }
}

/// Whether a struct of this name stands for JSON text, as `serde_json`'s `RawValue` does.
fn holds_json(name: &str) -> bool {
    name.starts_with("$serde_json::")
}

/// A list or an object, from its opening to its closing.
struct Container<'w, 'a> {
    writer: &'w mut Writer<'a>,
    name: &'static str,
    /// Where it starts, where its first member does, and where the latest one does.
    start: usize,
    first: usize,
    member: usize,
    closing: &'static str,
    /// The latest members, if their order means nothing.
    unordered: Vec<Range<usize>>,
}

impl Container<'_, '_> {
    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        if self.writer.out.len() > self.first {
            self.writer.out.push(b',');
        }
        self.member = self.writer.out.len();
        item.serialize(&mut *self.writer)
    }

    fn key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<()> {
        self.item(key)?;
        if self.writer.out.get(self.member) != Some(&b'"') {
            let key = self.writer.out.split_off(self.member);
            self.writer.scalar(&String::from_utf8_lossy(&key))?;
        }
        self.writer.out.push(b':');
        Ok(())
    }

    fn entry<K, V>(&mut self, key: &K, value: &V, is_ordered: bool) -> Result<()>
    where
        K: Serialize + ?Sized,
        V: Serialize + ?Sized,
    {
        self.key(key)?;
        value.serialize(&mut *self.writer)?;
        self.place(is_ordered);
        Ok(())
    }

    /// Notes whether the latest member must stay where it is.
    fn place(&mut self, is_ordered: bool) {
        if is_ordered {
            self.sort();
        } else {
            self.unordered.push(self.member..self.writer.out.len());
        }
    }

    fn sort(&mut self) {
        if let [first, .., last] = self.unordered.as_slice() {
            let out = &mut self.writer.out;
            let mut members: Vec<_> = self.unordered.iter().map(|at| &out[at.clone()]).collect();
            members.sort_unstable();
            let sorted = members.join(&b',');
            out[first.start..last.end].copy_from_slice(&sorted);
        }
        self.unordered.clear();
    }

    fn close(mut self) -> Result<()> {
        self.sort();
        let Writer { out, attachments, .. } = self.writer;
        out.extend(self.closing.as_bytes());
        if let Some(attachments) = attachments.as_mut().filter(|_| self.name == Media::SERDE_NAME) {
            attachments.push(serde_json::from_slice(&out[self.start..])?);
            out.truncate(self.start);
            let quote = if self.start == 0 { "" } else { "\"" };
            out.extend(format!("{quote}(attachment {}){quote}", attachments.len()).as_bytes());
        }
        Ok(())
    }
}

macro_rules! containers {
    ($($trait:ident { $($method:item)* })*) => {$(
        impl ser::$trait for Container<'_, '_> {
            type Ok = ();
            type Error = Error;

            $($method)*

            fn end(self) -> Result<()> {
                self.close()
            }
        }
    )*};
    ($($trait:ident::$method:ident)*) => {
        containers! {$($trait {
            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                self.item(item)
            }
        })*}
    };
}

containers! {
    SerializeSeq::serialize_element
    SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field
    SerializeTupleVariant::serialize_field
}

containers! {
    SerializeStruct {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
            self.writer.verbatim = holds_json(self.name);
            let written =
                if self.writer.verbatim { self.item(value) } else { self.entry(name, value, true) };
            self.writer.verbatim = false;
            written
        }
    }
    SerializeStructVariant {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
            self.entry(name, value, true)
        }
    }
    SerializeMap {
        fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<()> {
            self.key(key)
        }

        fn serialize_value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<()> {
            value.serialize(&mut *self.writer)?;
            self.place(false);
            Ok(())
        }

        // A struct with a flattened map comes this way, and the names of its own fields are `str`.
        fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<()>
        where
            K: Serialize + ?Sized,
            V: Serialize + ?Sized,
        {
            self.entry(key, value, typeid::of::<K>() == typeid::of::<str>())
        }
    }
}
