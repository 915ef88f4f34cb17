//! What each provider's JSON Schema may hold.

use super::Dialect;

/// Each field errs on the side of sending less, since the reader enforces every rule anyway.
#[expect(clippy::struct_excessive_bools, reason = "it is a table")]
pub(super) struct Subset {
    /// Any other root is wrapped in an object.
    pub(super) needs_object_root: bool,
    pub(super) optional_fields: bool,
    /// Maps, and values of any type.
    pub(super) open_types: bool,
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

const COMMON: Subset = Subset {
    needs_object_root: false,
    optional_fields: true,
    open_types: true,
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

impl Subset {
    pub(super) fn has(&self, keyword: &str) -> bool {
        self.keywords.split(' ').any(|known| known == keyword)
    }
}
