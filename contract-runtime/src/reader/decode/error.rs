//! What a type's `Deserialize` code objects to.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::discriminant;

use crate::reader::tape::Value;

#[derive(Debug)]
pub(in crate::reader) struct Error(Box<Objection>);

#[derive(Debug)]
struct Objection {
    /// The innermost token that was being read.
    at: Option<usize>,
    /// It may quote the reply.
    message: String,
    clue: Option<Clue>,
    /// The names that an enum would have taken. Its schema lacks them where it is a map's key.
    variants: &'static [&'static str],
}

/// What a probe finds out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Clue {
    RepeatedField(&'static str),
    /// `identity` is the same for each of one variant's `names`.
    Variant {
        identity: u64,
        names: &'static [&'static str],
    },
}

impl Error {
    #[cold]
    pub(super) fn within(mut self, value: Value<'_>) -> Self {
        self.0.at.get_or_insert(value.index);
        self
    }

    pub(super) fn at(&self) -> Option<usize> {
        self.0.at
    }

    pub(super) fn clue(&self) -> Option<Clue> {
        self.0.clue
    }

    /// What was asked for. It quotes nothing of the reply.
    pub(super) fn rule(&self) -> String {
        let names: Vec<_> = self.0.variants.iter().map(|name| format!("{name:?}")).collect();
        if names.is_empty() {
            return "must be a valid value of its type".into();
        }
        format!("must use only the names {}", crate::excerpt(&names.join(" | "), 800))
    }

    /// Ends a probe of an enum with the variant that it came to.
    #[cold]
    pub(super) fn variant<T>(value: &T, names: &'static [&'static str]) -> Self {
        let identity = BuildHasherDefault::<DefaultHasher>::new().hash_one(discriminant(value));
        let clue = Some(Clue::Variant { identity, names });
        Self(Box::new(Objection { at: None, message: String::new(), clue, variants: &[] }))
    }
}

impl serde::de::Error for Error {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(Objection {
            at: None,
            message: message.to_string(),
            clue: None,
            variants: &[],
        }))
    }

    #[cold]
    fn unknown_variant(name: &str, variants: &'static [&'static str]) -> Self {
        let mut error = Self::custom(format_args!("unknown name `{name}`"));
        error.0.variants = variants;
        error
    }

    #[cold]
    fn duplicate_field(field: &'static str) -> Self {
        let mut error = Self::custom(format_args!("duplicate field `{field}`"));
        error.0.clue = Some(Clue::RepeatedField(field));
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
