//! What each provider's JSON Schema may hold.

use std::sync::OnceLock;

use serde_json::value::RawValue;

/// A provider's subset of JSON Schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// What `OpenAI` takes with `strict: true`.
    OpenAiStrict,
    /// Anthropic's structured output.
    Anthropic,
    /// Gemini's `responseJsonSchema`.
    Gemini,
    /// Servers that turn the schema into a grammar: llama.cpp, vLLM and Ollama.
    Grammar,
}

impl Dialect {
    pub(super) fn subset(self) -> &'static Subset {
        match self {
            Self::OpenAiStrict => &OPENAI_STRICT,
            Self::Anthropic => &ANTHROPIC,
            Self::Gemini => &GEMINI,
            Self::Grammar => &GRAMMAR,
        }
    }
}

/// `None` if the shape does not fit the dialect.
type Native = OnceLock<Option<Box<RawValue>>>;

/// A shape's schema in each dialect, written on first use.
#[derive(Default)]
pub(in crate::shape) struct Natives {
    openai_strict: Native,
    anthropic: Native,
    gemini: Native,
    grammar: Native,
}

impl Natives {
    pub(in crate::shape) fn of(&self, dialect: Dialect) -> &Native {
        match dialect {
            Dialect::OpenAiStrict => &self.openai_strict,
            Dialect::Anthropic => &self.anthropic,
            Dialect::Gemini => &self.gemini,
            Dialect::Grammar => &self.grammar,
        }
    }
}

/// Each field errs on the side of sending less, since the reader enforces every rule anyway.
#[expect(clippy::struct_excessive_bools, reason = "it is a table")]
pub(super) struct Subset {
    /// Any other root is wrapped in an object.
    pub(super) needs_object_root: bool,
    pub(super) optional_fields: bool,
    /// Maps, and values of any type.
    pub(super) open_types: bool,
    /// Structs allow keys that they do not list, as they do in JSON Schema.
    pub(super) open_structs: bool,
    /// `{}` for any value. To llama.cpp it is any object.
    pub(super) empty_schema: bool,
    pub(super) docs: bool,
    pub(super) recursion: bool,
    /// An `enum` of other values than strings.
    pub(super) any_enum: bool,
    /// Patterns as they were written, and not only the simple ones.
    pub(super) any_pattern: bool,
    /// The keywords that narrow a value down. Others are left out.
    pub(super) keywords: &'static str,
    pub(super) formats: &'static str,
    /// The largest length or number of items that may be asked for.
    pub(super) max_count: usize,
    /// A number's bounds are left out from this size on.
    pub(super) max_bound: f64,
    pub(super) limits: Size,
}

/// The measures of a schema that some provider limits.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) levels: usize,
    pub(super) fields: usize,
    pub(super) optional_fields: usize,
    pub(super) union_fields: usize,
    pub(super) enum_values: usize,
    /// Of names and enum values.
    pub(super) characters: usize,
}

impl Size {
    const UNLIMITED: Self = Self {
        levels: usize::MAX,
        fields: usize::MAX,
        optional_fields: usize::MAX,
        union_fields: usize::MAX,
        enum_values: usize::MAX,
        characters: usize::MAX,
    };

    pub(super) fn is_within(self, limits: Self) -> bool {
        self.levels <= limits.levels
            && self.fields <= limits.fields
            && self.optional_fields <= limits.optional_fields
            && self.union_fields <= limits.union_fields
            && self.enum_values <= limits.enum_values
            && self.characters <= limits.characters
    }
}

pub(super) const STANDARD: Subset = Subset { any_pattern: true, ..COMMON };

/// A tool's parameters guide the model, and are not enforced by the provider.
pub(super) const TOOL: Subset =
    Subset { open_structs: true, empty_schema: true, docs: true, ..STANDARD };

const COMMON: Subset = Subset {
    needs_object_root: false,
    optional_fields: true,
    open_types: true,
    open_structs: false,
    empty_schema: false,
    docs: false,
    recursion: true,
    any_enum: true,
    any_pattern: false,
    keywords: "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength \
        pattern minItems maxItems prefixItems",
    formats: "date-time time date duration email hostname ipv4 ipv6 uuid uri",
    max_count: usize::MAX,
    max_bound: f64::INFINITY,
    limits: Size::UNLIMITED,
};

const OPENAI_STRICT: Subset = Subset {
    needs_object_root: true,
    optional_fields: false,
    open_types: false,
    keywords: "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf pattern minItems \
        maxItems",
    formats: "date-time time date duration email hostname ipv4 ipv6 uuid",
    limits: Size {
        levels: 10,
        fields: 5000,
        enum_values: 1000,
        characters: 120_000,
        ..Size::UNLIMITED
    },
    ..COMMON
};

const ANTHROPIC: Subset = Subset {
    needs_object_root: true,
    open_types: false,
    recursion: false,
    keywords: "pattern minItems",
    max_count: 1,
    limits: Size { optional_fields: 24, union_fields: 16, ..Size::UNLIMITED },
    ..COMMON
};

const GEMINI: Subset = Subset {
    // It unrolls a recursive type only a few times, which would forbid deeper answers.
    recursion: false,
    any_enum: false,
    keywords: "minimum maximum minItems maxItems",
    formats: "date-time time date",
    ..COMMON
};

const GRAMMAR: Subset = Subset {
    keywords: "minimum maximum minLength maxLength pattern minItems maxItems prefixItems",
    // llama.cpp's times have three decimals or none.
    formats: "date uuid",
    // A grammar spells each repetition out.
    max_count: 256,
    // llama.cpp never answers if a bound is nearly as long as its longest integer.
    max_bound: 1e13,
    ..COMMON
};

impl Subset {
    pub(super) fn has(&self, keyword: &str) -> bool {
        self.keywords.split(' ').any(|known| known == keyword)
    }
}
