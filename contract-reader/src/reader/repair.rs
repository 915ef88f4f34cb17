//! What the reader put right.

use std::fmt;

use serde::Serialize;

use crate::violation::located;

/// One thing that the reader put right.
///
/// A repair to a value is listed at each place where it was made. A repair to the syntax, or to
/// the text around the answer, is listed once for the whole reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Repair {
    kind: RepairKind,
    pointer: String,
}

impl Repair {
    pub(super) fn new(kind: RepairKind, pointer: String) -> Self {
        Self { kind, pointer }
    }

    /// What was done.
    pub fn kind(&self) -> RepairKind {
        self.kind
    }

    /// Where, as a JSON Pointer into the repaired answer. It is empty for the reply as a whole.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&located(&self.pointer, &self.kind))
    }
}

macro_rules! repair_kinds {
    ($($kind:ident => $text:literal,)*) => {
        /// A kind of [`Repair`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum RepairKind {
            $(#[doc = concat!("The reader ", $text, ".")] $kind,)*
        }

        impl RepairKind {
            const ALL: &[Self] = &[$(Self::$kind),*];
        }

        impl fmt::Display for RepairKind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$kind => $text,)* })
            }
        }
    };
}

repair_kinds! {
    Reasoning => "left out the reasoning",
    Surroundings => "left out the prose or fence around the answer",
    Wrapper => "took the answer out of a wrapper",
    DoubleEncoding => "read the JSON in a string",
    Comment => "left out a comment",
    TrailingComma => "left out a trailing comma",
    MissingComma => "put in a missing comma",
    Punctuation => "replaced brackets, punctuation or spaces that JSON lacks",
    QuoteStyle => "replaced quotes that JSON lacks",
    Unquoted => "quoted a bare key or string",
    InnerQuote => "escaped a quote inside a string",
    ControlCharacter => "escaped a control character",
    Escape => "kept a backslash that escapes nothing",
    Literal => "respelled a boolean or null",
    Number => "respelled a number",
    NumberAsString => "took a number's digits as a string",
    KeyName => "matched a key to its field",
    VariantName => "matched a name to its variant",
    OneItemList => "took one item as a list of one",
    NullAsAbsent => "took null as an absent field",
    DuplicateKey => "left out a repeat of a key and its value",
    UnknownKey => "ignored an unknown key",
}

/// A set of kinds.
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds(u32);

impl Kinds {
    pub(super) fn add(&mut self, kind: RepairKind) {
        self.0 |= 1 << kind as u32;
    }

    pub(super) fn has(self, kind: RepairKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }

    /// A repair of each kind, to the reply as a whole.
    pub(super) fn listed(self) -> Vec<Repair> {
        let kinds = RepairKind::ALL.iter().filter(|&&kind| self.has(kind));
        kinds.map(|&kind| Repair::new(kind, String::new())).collect()
    }
}
