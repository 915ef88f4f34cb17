//! JSON for a model to read, which is the same for equal values.
//!
//! `serde_json` writes a `HashMap` in a different order on each run, which would defeat recordings
//! and prompt caches, and it writes NaN as `null`, which is another value.

use std::any::type_name;
use std::ops::Range;

use serde::ser::{self, Serialize, Serializer};
use serde_json::{Error, Result};

use super::{Media, Prompt};

/// Stands around the JSON of a [`Media`] until all is sorted. It is in no UTF-8.
const MEDIA_MARK: u8 = 0xFF;

/// Compact JSON: fields as declared, hashed collections sorted.
pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    Writer::default().write(value).and_then(into_text)
}

/// Like [`to_json`], but a string is left as it is, and media move to `attachments`.
pub(crate) fn to_text<T: Serialize + ?Sized>(
    value: &T,
    attachments: &mut Vec<Media>,
) -> Result<String> {
    let marked = Writer { verbatim: true, marks_media: true, ..Writer::default() }.write(value)?;
    detach_media(marked, attachments)
}

/// A contract's argument, as it is sent.
pub(super) enum Argument {
    Text(String),
    Conversation(Prompt),
}

/// Like [`to_text`], but a [`Prompt`] stays one, also behind a reference or in an `Option`.
pub(super) fn to_argument<T: Serialize + ?Sized>(
    value: &T,
    attachments: &mut Vec<Media>,
) -> Result<Argument> {
    let mut writer =
        Writer { verbatim: true, marks_media: true, takes_prompt: true, ..Writer::default() };
    value.serialize(&mut writer)?;
    match writer.prompt {
        Some(prompt) => Ok(Argument::Conversation(prompt)),
        None => detach_media(writer.out, attachments).map(Argument::Text),
    }
}

/// Puts `(attachment 1)` in place of the first marked [`Media`], and so on.
fn detach_media(marked: Vec<u8>, attachments: &mut Vec<Media>) -> Result<String> {
    if !marked.contains(&MEDIA_MARK) {
        return into_text(marked);
    }
    let mut pieces = marked.split(|&byte| byte == MEDIA_MARK);
    let mut text = pieces.next().unwrap_or_default().to_vec();
    let quote = if text.is_empty() { "" } else { "\"" };
    while let (Some(media), Some(rest)) = (pieces.next(), pieces.next()) {
        attachments.push(serde_json::from_slice(media)?);
        text.extend(format!("{quote}(attachment {}){quote}", attachments.len()).as_bytes());
        text.extend(rest);
    }
    into_text(text)
}

fn into_text(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(ser::Error::custom)
}

#[derive(Default)]
struct Writer {
    out: Vec<u8>,
    /// A string that comes next needs no quotes.
    verbatim: bool,
    marks_media: bool,
    /// A [`Prompt`] that is the whole value goes to `prompt`, and is not written.
    takes_prompt: bool,
    prompt: Option<Prompt>,
}

impl Writer {
    fn write<T: Serialize + ?Sized>(mut self, value: &T) -> Result<Vec<u8>> {
        value.serialize(&mut self).map(|()| self.out)
    }

    fn scalar<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        serde_json::to_writer(&mut self.out, value)
    }

    fn open(&mut self, opening: &[u8], closing: &'static [u8]) -> Container<'_> {
        self.verbatim = false;
        self.out.extend(opening);
        let first = self.out.len();
        Container {
            writer: self,
            holds_json: false,
            first,
            member: first,
            closing,
            unordered: Vec::new(),
        }
    }

    /// `{"variant":`, and then the opening of its content.
    fn open_variant(
        &mut self,
        variant: &str,
        opening: &[u8],
        closing: &'static [u8],
    ) -> Result<Container<'_>> {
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

impl<'w> Serializer for &'w mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Container<'w>;
    type SerializeTuple = Container<'w>;
    type SerializeTupleStruct = Container<'w>;
    type SerializeTupleVariant = Container<'w>;
    type SerializeMap = Container<'w>;
    type SerializeStruct = Container<'w>;
    type SerializeStructVariant = Container<'w>;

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

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result<()> {
        if name == Prompt::SERDE_NAME && self.takes_prompt && self.out.is_empty() {
            self.prompt = Some(serde_json::from_slice(&serde_json::to_vec(value)?)?);
            return Ok(());
        }
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<()> {
        let mut container = self.open_variant(variant, b"", b"}")?;
        container.item(value)?;
        container.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'w>> {
        Ok(self.open(b"[", b"]"))
    }

    fn serialize_tuple(self, _: usize) -> Result<Container<'w>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Container<'w>> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Container<'w>> {
        self.open_variant(variant, b"[", b"]}")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'w>> {
        Ok(self.open(b"{", b"}"))
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Container<'w>> {
        Ok(match name {
            Media::SERDE_NAME if self.marks_media => {
                self.open(&[MEDIA_MARK, b'{'], &[b'}', MEDIA_MARK])
            }
            _ if name.starts_with("$serde_json::") => {
                Container { holds_json: true, ..self.open(b"", b"") }
            }
            _ => self.open(b"{", b"}"),
        })
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Container<'w>> {
        self.open_variant(variant, b"{", b"}}")
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<()> {
        let (mut list, is_ordered) = (self.open(b"[", b"]"), !is_hashed::<I>());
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
        let (mut map, is_ordered) = (self.open(b"{", b"}"), !is_hashed::<I>());
        for (key, value) in entries {
            map.entry(&key, &value, is_ordered)?;
        }
        map.close()
    }
}

/// A list or an object, from its opening to its closing.
struct Container<'w> {
    writer: &'w mut Writer,
    /// It stands for JSON text, as `serde_json`'s `RawValue` does.
    holds_json: bool,
    /// Where its first member starts, and where the latest one does.
    first: usize,
    member: usize,
    closing: &'static [u8],
    /// The latest members, if their order means nothing.
    unordered: Vec<Range<usize>>,
}

impl Container<'_> {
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

    #[expect(clippy::unnecessary_wraps, reason = "it ends the serializer's methods")]
    fn close(mut self) -> Result<()> {
        self.sort();
        self.writer.out.extend(self.closing);
        Ok(())
    }
}

macro_rules! containers {
    ($($trait:ident { $($method:item)* })*) => {$(
        impl ser::$trait for Container<'_> {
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
            self.writer.verbatim = self.holds_json;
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
