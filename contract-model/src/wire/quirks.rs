//! What is known in advance of how a server departs from its format. Only what asking cannot
//! find out belongs here: the rest is an [`Adaptation`](crate::Adaptation).

#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(crate) struct Quirks {
    /// It reads `max_tokens`, and may silently ignore `max_completion_tokens`.
    pub(crate) old_limit_name: bool,
    /// It has `json_object`, and no schemas.
    pub(crate) json_mode_only: bool,
    /// Every turn with tool calls must have `reasoning_content`.
    pub(crate) needs_reasoning: bool,
    /// It shortens an overlong prompt without saying so.
    pub(crate) shortens_prompts: bool,
    /// It takes the fields of `cache.rs` in Chat Completions too.
    pub(crate) cache_breakpoints: bool,
    /// It decodes whatever images and video its model can see.
    pub(crate) any_visual_media: bool,
    /// A user's message may not come straight after a tool's.
    pub(crate) assistant_follows_tools: bool,
    /// The model's name is in the address, and the API's version is in the body.
    #[cfg(feature = "http")]
    pub(crate) version_in_body: Option<&'static str>,
    /// Fields that it knows by another name: the format's, then its own.
    pub(crate) renamed: &'static [(&'static str, &'static str)],
    pub(crate) effort: EffortField,
    pub(crate) call_ids: CallIds,
    pub(crate) pdfs: Pdfs,
}

impl Quirks {
    pub(crate) const NONE: Self = Self {
        old_limit_name: false,
        json_mode_only: false,
        needs_reasoning: false,
        shortens_prompts: false,
        cache_breakpoints: false,
        any_visual_media: false,
        assistant_follows_tools: false,
        #[cfg(feature = "http")]
        version_in_body: None,
        renamed: &[],
        effort: EffortField::Flat,
        call_ids: CallIds::Any,
        pdfs: Pdfs::Bytes,
    };
}

/// Where the effort goes in Chat Completions.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only a service has quirks"))]
pub(crate) enum EffortField {
    /// `"reasoning_effort": "low"`.
    Flat,
    /// `"reasoning": {"effort": "low"}`.
    Nested,
    /// As `Flat`, but none at all is `"thinking": {"type": "disabled"}`.
    FlatWithSwitch,
}

/// What a tool call's id may be. After a fallback, the ids are another provider's.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only a service has quirks"))]
pub(crate) enum CallIds {
    Any,
    /// Letters, digits, `_` and `-`.
    Plain,
    /// Exactly nine letters and digits.
    Nine,
}

/// How Chat Completions takes a PDF.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only a service has quirks"))]
pub(crate) enum Pdfs {
    Never,
    /// In a `file` part.
    Bytes,
    /// In a `file` part, which may hold an address.
    BytesOrUrl,
    /// In a `document_url` part.
    DocumentUrl,
}
