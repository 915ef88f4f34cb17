//! What a type's `Deserialize` code objects to.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

use super::overheard::{ErrorClass, Overheard};
use crate::reader::tape::Value;

#[derive(Debug)]
pub(in crate::reader) struct Error(pub(super) Box<Objection>);

#[derive(Debug, Default)]
pub(super) struct Objection {
    at: Option<usize>,
    /// It may quote the reply.
    message: String,
    /// What a probe of an enum came to. It is the same for each name of one variant.
    pub(super) identity: Option<u64>,
    /// The names that an enum would have taken. Its schema lacks them where it is a map's key.
    pub(super) variants: &'static [&'static str],
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Error {
    fn new(message: String) -> Self {
        Self(Box::new(Objection { message, ..Objection::default() }))
    }

    /// The index of the innermost token that was being read.
    pub(super) fn at(&self) -> usize {
        self.0.at.unwrap_or(0)
    }

    #[cold]
    pub(super) fn within(mut self, value: Value<'_>) -> Self {
        self.0.at.get_or_insert(value.index);
        self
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
    pub(super) fn variant<T>(value: &T, variants: &'static [&'static str]) -> Self {
        let identity = hash(discriminant(value));
        Self(Box::new(Objection { identity: Some(identity), variants, ..Objection::default() }))
    }
}

impl serde::de::Error for Error {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        Overheard::note(|| ErrorClass::Other(hash(&message)));
        Self::new(message)
    }

    #[cold]
    fn unknown_variant(name: &str, variants: &'static [&'static str]) -> Self {
        let mut error = Self::custom(format_args!("unknown name `{name}`"));
        error.0.variants = variants;
        error
    }

    #[cold]
    fn duplicate_field(field: &'static str) -> Self {
        Overheard::note(|| ErrorClass::DuplicateField(field));
        Self::new(format!("duplicate field `{field}`"))
    }

    #[cold]
    fn missing_field(field: &'static str) -> Self {
        Overheard::note(|| ErrorClass::MissingField(field));
        Self::new(format!("missing field `{field}`"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
