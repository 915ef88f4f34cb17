//! What a type's `Deserialize` code objects to.

use std::fmt;

use crate::reader::tape::Value;

#[derive(Debug)]
pub(in crate::reader) struct Error(Box<Objection>);

#[derive(Debug)]
struct Objection {
    /// The innermost token that was being read.
    at: Option<usize>,
    /// It may quote the reply.
    message: String,
    repeated_field: Option<&'static str>,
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

    pub(super) fn repeated_field(&self) -> Option<&'static str> {
        self.0.repeated_field
    }
}

impl serde::de::Error for Error {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(Objection { at: None, message: message.to_string(), repeated_field: None }))
    }

    #[cold]
    fn duplicate_field(field: &'static str) -> Self {
        let mut error = Self::custom(format_args!("duplicate field `{field}`"));
        error.0.repeated_field = Some(field);
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
