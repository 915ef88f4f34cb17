use crate::ErrorKind;
use crate::ModelError;

/// Ways in which a server departs from its format. Some are known, others learnt from its errors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Quirks(pub(crate) u16);

impl Quirks {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const NO_SCHEMA: Self = Self(1);
    pub(crate) const NO_SYSTEM_TURN: Self = Self(1 << 1);
    /// It reads `max_tokens`, not `max_completion_tokens`.
    pub(crate) const OLD_LIMIT_NAME: Self = Self(1 << 2);
    pub(crate) const NO_STREAM_OPTIONS: Self = Self(1 << 3);
    pub(crate) const NO_STREAM: Self = Self(1 << 4);
    /// It takes tools only with reasoning turned off.
    pub(crate) const NO_REASONING_WITH_TOOLS: Self = Self(1 << 5);
    /// It does not accept the signatures in this conversation.
    pub(crate) const NO_SIGNATURES: Self = Self(1 << 6);
    /// It has `json_object`, and no schemas.
    pub(crate) const JSON_MODE_ONLY: Self = Self(1 << 7);
    /// Every turn with tool calls must have `reasoning_content`.
    pub(crate) const NEEDS_REASONING: Self = Self(1 << 8);
    pub(crate) const FETCHES_PDFS: Self = Self(1 << 9);
    /// It shortens an overlong prompt without saying so.
    pub(crate) const SHORTENS_PROMPTS: Self = Self(1 << 10);

    pub(crate) fn has(self, quirk: Self) -> bool {
        self.0 & quirk.0 != 0
    }

    pub(crate) const fn with(self, quirks: Self) -> Self {
        Self(self.0 | quirks.0)
    }

    /// Turns on those of `quirks` that are off, and the reverse.
    pub(crate) fn toggle(self, quirks: Self) -> Self {
        Self(self.0 ^ quirks.0)
    }

    pub(crate) fn without(self, quirks: Self) -> Self {
        Self(self.0 & !quirks.0)
    }

    /// The quirks that `error` may be a sign of, likeliest first.
    pub(crate) fn suspects(error: &ModelError) -> Vec<Self> {
        let complaint = error.0.message.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        // Some servers answer 500 when a schema or a chat template fails.
        let is_complaint = matches!(error.0.status, Some(400 | 422 | 500 | 501))
            && matches!(error.kind(), ErrorKind::Rejected | ErrorKind::Transport);
        if !is_complaint || mentions(OVERFLOW) {
            return Vec::new();
        }
        SIGNS.iter().filter(|(_, words)| mentions(words)).map(|(quirk, _)| *quirk).collect()
    }
}

/// These errors often list the request's parts, none of which is at fault.
const OVERFLOW: &[&str] = &[
    "context length",
    "context_length",
    "context size",
    "context window",
    "too long",
    "too large",
];

const SIGNS: [(Quirks, &[&str]); 7] = [
    (Quirks::NO_STREAM_OPTIONS, &["stream_options", "include_usage"]),
    (Quirks::OLD_LIMIT_NAME, &["max_completion_tokens"]),
    (Quirks::NO_REASONING_WITH_TOOLS, &["reasoning_effort"]),
    (Quirks::NO_SIGNATURES, &["signature"]),
    (
        Quirks::NO_SCHEMA,
        &[
            "schema",
            "response_format",
            "response format",
            "output_config",
            "output format",
            "structured output",
            "json mode",
            "response mime type",
            "grammar",
            "pattern",
            "regex",
        ],
    ),
    (
        Quirks::NO_SYSTEM_TURN,
        &[
            "'system'",
            "\"system\"",
            "`system`",
            "system role",
            "role system",
            "system message",
            "system prompt",
            "system instruction",
            "developer instruction",
            "roles must alternate",
        ],
    ),
    (Quirks::NO_STREAM, &["'stream'", "`stream`", "[stream]", "to stream", "streaming"]),
];
