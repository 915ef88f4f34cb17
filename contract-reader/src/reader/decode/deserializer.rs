//! A tape as serde's input. It behaves as `serde_json` does, and is all that is compiled per type.

use serde::de::value::{
    BytesDeserializer, MapAccessDeserializer, MapDeserializer, StrDeserializer,
};
use serde::de::{DeserializeSeed, Error as _, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::Error;
use crate::reader::tape::number::{self, Parsed};
use crate::reader::tape::{Entries, Form, Items, Shown, Value};

/// How `serde_json`'s `RawValue` asks for its text.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

/// A [decoy](super::decoy)'s value. It is no JSON and no text, so it cannot end up in an answer.
const DECOY: &[u8] = b"\xff";

#[inline]
fn visit_number<'t, V: Visitor<'t>>(text: &str, visitor: V) -> Result<V::Value, Error> {
    match Parsed::new(text) {
        Some(Parsed::Unsigned(number)) => visitor.visit_u64(number),
        Some(Parsed::Signed(number)) => visitor.visit_i64(number),
        Some(Parsed::Float(number)) => visitor.visit_f64(number),
        None => Err(Error::custom("number out of range")),
    }
}

/// Whether a JSON number is an integer that a float would change.
#[inline]
fn is_too_wide(text: &str) -> bool {
    text.len() > 18
        && number::is_plain_integer(text)
        && matches!(Parsed::new(text), Some(Parsed::Float(float)) if float.to_string() != text)
}

macro_rules! numbers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.number() {
                Some(text) => visit_number(text, visitor),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

macro_rules! all_numbers {
    () => {
        numbers! { deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f32 }
        numbers! { deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f64 }

        fn deserialize_i128<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_i128(self.number().unwrap_or_default().parse().map_err(Error::custom)?)
        }

        fn deserialize_u128<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_u128(self.number().unwrap_or_default().parse().map_err(Error::custom)?)
        }
    };
}

impl<'t> Value<'t> {
    #[inline]
    fn number(self) -> Option<&'t str> {
        let is_number = self.form() == Form::Number && self.shown() != Shown::Quoted;
        is_number.then(|| self.text())
    }
}

impl<'t> Deserializer<'t> for Value<'t> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.form() {
            Form::Null => visitor.visit_unit(),
            Form::Boolean => visitor.visit_bool(self.text() == "true"),
            Form::Number if self.shown() == Shown::Quoted => {
                visitor.visit_borrowed_str(self.text())
            }
            Form::Number if is_too_wide(self.text()) => {
                Err(Error::custom("an integer of more than 64 bits would be rounded here"))
            }
            Form::Number => visit_number(self.text(), visitor),
            Form::String | Form::Bare | Form::Doubtful(_) => {
                visitor.visit_borrowed_str(self.text())
            }
            Form::List => {
                let mut list = ItemAccess { items: self.items(), left: self.len() };
                let value = visitor.visit_seq(&mut list)?;
                if list.left > 0 { Err(Error::custom("too many items")) } else { Ok(value) }
            }
            Form::Object => visitor.visit_map(EntryAccess::new(self)),
        }
    }

    all_numbers!();

    #[inline]
    fn deserialize_option<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.form() == Form::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'t>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name == RAW_VALUE {
            return visitor.visit_map(MapDeserializer::new([(name, self.to_json())].into_iter()));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'t>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        if self.items().any(|item| item.shown() == Shown::Never) {
            return Err(Error::custom("an item is left out, and the others would shift"));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'t>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'t>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.form() {
            Form::String => {
                let variant = visitor.visit_enum(StrDeserializer::<Error>::new(self.text()))?;
                if self.shown() == Shown::Probe {
                    Err(Error::variant(&variant, names))
                } else {
                    Ok(variant)
                }
            }
            Form::Object => visitor.visit_enum(MapAccessDeserializer::new(EntryAccess::new(self))),
            _ => Err(Error::custom("expected a variant")),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_string<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.form() {
            Form::String => visitor.visit_borrowed_str(self.text()),
            _ => self.deserialize_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'t>> bool char str bytes byte_buf unit unit_struct seq map struct identifier
    }
}

struct ItemAccess<'t> {
    items: Items<'t>,
    left: usize,
}

impl<'t> SeqAccess<'t> for ItemAccess<'t> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'t>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        for item in &mut self.items {
            self.left -= 1;
            if item.shown() != Shown::Never {
                return seed.deserialize(item).map(Some).map_err(|error| error.within(item));
            }
        }
        Ok(None)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

struct EntryAccess<'t> {
    entries: Entries<'t>,
    /// The value of the key that was given last.
    value: Value<'t>,
    /// The key of an entry that is to be given once more.
    again: Option<Value<'t>>,
}

impl<'t> EntryAccess<'t> {
    #[inline]
    fn new(object: Value<'t>) -> Self {
        Self { entries: object.entries(), value: object, again: None }
    }

    #[inline(always)]
    fn next_key(&mut self) -> Option<Value<'t>> {
        if self.again.is_some() {
            return self.again.take();
        }
        let (key, value) = self
            .entries
            .find(|(key, value)| value.shown() != Shown::Never || key.shown() == Shown::Decoy)?;
        self.value = value;
        // What comes twice is a probe or a decoy.
        if matches!(value.shown(), Shown::Probe | Shown::Never) {
            self.again = Some(key);
        }
        Some(key)
    }
}

impl<'t> MapAccess<'t> for EntryAccess<'t> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'t>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        EntryAccess::next_key(self)
            .map(|key| seed.deserialize(KeyDeserializer(key.text())))
            .transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let result = if self.value.shown() == Shown::Never {
            seed.deserialize(BytesDeserializer::new(DECOY))
        } else {
            seed.deserialize(self.value)
        };
        result.map_err(|error| error.within(self.value))
    }
}

/// A key is always a string, though a map may want a number, a boolean or a variant.
#[derive(Clone, Copy)]
struct KeyDeserializer<'t>(&'t str);

impl<'t> KeyDeserializer<'t> {
    fn number(self) -> Option<&'t str> {
        Some(self.0).filter(|text| number::is_strict(text))
    }
}

impl<'t> Deserializer<'t> for KeyDeserializer<'t> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.0)
    }

    all_numbers!();

    fn deserialize_bool<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.parse().map_err(Error::custom)?)
    }

    fn deserialize_option<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'t>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'t>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.0.into_deserializer())
    }

    forward_to_deserialize_any! {
        <W: Visitor<'t>> char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        struct identifier ignored_any
    }
}
