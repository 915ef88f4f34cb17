//! Which part of a request an error blames.
//!
//! An error's prose is not read. What counts is its status, its `param`, its code, and which of the
//! request's own field names and values it mentions.

use serde_json::{Map, Value};

use crate::error::Complaint;
use crate::wire::{Api, Outgoing};
use crate::{Adaptation, Effort, ErrorKind, ModelError};

const SCHEMA: &[&str] = &[
    "response_format",
    "format",
    "schema",
    "json_schema",
    "json_object",
    "response_json_schema",
    "response_mime_type",
];
const SYSTEM_TURN: &[&str] = &["system", "system_instruction", "developer", "role", "roles"];
const STREAM: &[&str] = &["stream", "streaming", "stream_generate_content"];
const EARLIER_REASONING: &[&str] = &[
    "signature",
    "thought_signature",
    "encrypted_content",
    "invalid_encrypted_content",
    "reasoning_content",
    "reasoning_details",
    "extra_content",
];
const EFFORT: &[&str] = &[
    "effort",
    "reasoning",
    "reasoning_effort",
    "think",
    "thinking",
    "thinking_config",
    "thinking_level",
    "thinking_budget",
    "budget_tokens",
];
const LIMIT: &[&str] = &["max_tokens", "max_completion_tokens", "max_output_tokens"];

/// Optional fields that we add, each with the other names that an error may know it by.
const ADDED_FIELDS: [&[&str]; 4] = [
    &["stream_options", "include_usage"],
    &["prompt_cache_options", "prompt_cache_breakpoint"],
    &["cache_control"],
    &["include", "encrypted_content"],
];

/// No model's cap on its output is lower, so a lower number in an error is something else.
const SMALLEST_CAP: u32 = 1024;

/// The adaptations that may cure `error`, from the likeliest. Some may change nothing.
pub(super) fn candidates(
    error: &ModelError,
    outgoing: &Outgoing<'_>,
    extra_body: &Map<String, Value>,
) -> Vec<Adaptation> {
    let Some(complaint) = &error.0.complaint else {
        // Responses has no place for audio, so the request could not even be written.
        let is_unwritable = error.kind() == ErrorKind::Config && error.status().is_none();
        return if is_unwritable { vec![Adaptation::ChatCompletionsApi] } else { Vec::new() };
    };
    let is_refusal = matches!(
        (complaint.status, error.kind()),
        (400 | 404 | 422 | 501, ErrorKind::Rejected) | (500, ErrorKind::Transport)
    );
    if !is_refusal || error.is_prompt_too_long() {
        return Vec::new();
    }
    let mentions = Mentions::of(complaint);
    let mut all: Vec<_> =
        other_api(complaint, &mentions, outgoing, extra_body).into_iter().collect();
    if complaint.status == 404 {
        return all;
    }
    // An effort that would work in the other API is not given up to stay in this one.
    let may_change_effort = all != [Adaptation::ResponsesApi];

    let mut parts = vec![
        (mentions.first(SCHEMA), Adaptation::NoSchema),
        (mentions.first(SYSTEM_TURN), Adaptation::NoSystemTurn),
        (mentions.first(STREAM), Adaptation::NoStream),
        (earlier_reasoning(&mentions), Adaptation::NoEarlierReasoning),
    ];
    for (option, _) in outgoing.plain_options() {
        parts.push((mentions.first(&[option]), Adaptation::Without(option.into())));
    }
    for names in ADDED_FIELDS {
        parts.push((mentions.first(names), Adaptation::Without(names[0].into())));
    }
    if may_change_effort {
        parts.extend(other_effort(&mentions, outgoing).map(|it| (mentions.first(EFFORT), it)));
    }
    parts.extend(other_limit(&mentions, outgoing).map(|it| (mentions.first(LIMIT), it)));

    // "`temperature` must be 1 with `thinking`" is about the first.
    parts.retain(|(place, _)| place.is_some());
    parts.sort_by_key(|(place, _)| *place);
    all.extend(parts.into_iter().map(|(_, adaptation)| adaptation));
    // Gemini refuses a large schema without saying what it refuses.
    if complaint.param.is_none() {
        all.push(Adaptation::NoSchema);
    }
    all
}

/// `reasoning` and `thinking` each name both an option and a block in an earlier turn. They mean the
/// block in an error that points into the turns, as "messages.1.content.0.thinking" does.
fn earlier_reasoning(mentions: &Mentions<'_>) -> Option<usize> {
    let is_about_turns = mentions.first(&["messages", "input"]).is_some();
    let block = if is_about_turns { mentions.first(&["reasoning", "thinking"]) } else { None };
    mentions.first(EARLIER_REASONING).into_iter().chain(block).min()
}

fn other_api(
    complaint: &Complaint,
    mentions: &Mentions<'_>,
    outgoing: &Outgoing<'_>,
    extra_body: &Map<String, Value>,
) -> Option<Adaptation> {
    match outgoing.api {
        Api::Chat => {
            // A model that reasons by default refuses tools here, and blames a field that we left out.
            let blames_default_effort = !outgoing.request.tools.is_empty()
                && outgoing.effort().is_none()
                && mentions.first(&["reasoning_effort"]).is_some();
            let must_move = complaint.message.contains("v1/responses") || blames_default_effort;
            must_move.then_some(Adaptation::ResponsesApi)
        }
        // The model has no Responses, or a field of the user's belongs to Chat Completions.
        Api::Responses => {
            let lacks_api = complaint.field() == Some("model")
                || complaint.status == 404
                || mentions.first(&["operation_not_supported"]).is_some();
            let blames_extra_field = match complaint.field() {
                Some(field) => extra_body.contains_key(field),
                None => extra_body.keys().any(|field| mentions.first(&[field]).is_some()),
            };
            (lacks_api || blames_extra_field).then_some(Adaptation::ChatCompletionsApi)
        }
        Api::Anthropic | Api::Gemini => None,
    }
}

/// What to try when the effort is refused: the next level, another way to say it, or none.
fn other_effort(mentions: &Mentions<'_>, outgoing: &Outgoing<'_>) -> Option<Adaptation> {
    let effort = outgoing.effort()?;
    // A model that knows the field refuses a value, and says so or lists those that it takes.
    let refuses_value = mentions.first(&["unsupported_value", "low", "medium", "high"]).is_some();
    // Every model that has levels has `High`.
    let nearer = match effort {
        Effort::None => Some(Effort::Low),
        Effort::Low if refuses_value => Some(Effort::Medium),
        Effort::Medium if refuses_value => Some(Effort::High),
        Effort::Low | Effort::Medium | Effort::High => None,
        // Gemini has one name for both, so it would be sent the same again.
        Effort::Max if outgoing.api != Api::Gemini => Some(Effort::XHigh),
        Effort::XHigh | Effort::Max => Some(Effort::High),
    };
    let has_budgets = matches!(outgoing.api, Api::Anthropic | Api::Gemini);
    let is_budget = outgoing.has(&Adaptation::ThinkingBudget);
    Some(match nearer {
        Some(nearer) if !is_budget || effort == Effort::None => Adaptation::NearestEffort(nearer),
        _ if has_budgets && !is_budget => Adaptation::ThinkingBudget,
        _ => Adaptation::NoEffort,
    })
}

/// What to try when the token limit is refused. A limit is lowered or renamed, and never dropped.
fn other_limit(mentions: &Mentions<'_>, outgoing: &Outgoing<'_>) -> Option<Adaptation> {
    let limit = outgoing.max_tokens()?;
    // As in "max_tokens: 64000 > 8192". Google's "to 8193 (exclusive)" is one over a power of two.
    let numbers = mentions.0.iter().filter_map(|word| word.parse::<u32>().ok());
    let cap = numbers.filter(|number| (SMALLEST_CAP..limit).contains(number)).max();
    match (cap, outgoing.api) {
        (Some(cap), _) => Some(Adaptation::TokenLimit(cap - cap % 2)),
        (None, Api::Chat) => Some(Adaptation::OtherLimitName),
        (None, _) if limit / 2 >= SMALLEST_CAP => Some(Adaptation::TokenLimit(limit / 2)),
        (None, _) => None,
    }
}

/// The words of an error, from the most telling: its `param`, its code and then its message. A path
/// is read from its end, since `system.0.cache_control` is about `cache_control`.
struct Mentions<'a>(Vec<&'a str>);

impl<'a> Mentions<'a> {
    /// A longer message is quoting the request, which mentions everything.
    const MOST_WORDS: usize = 80;

    fn of(complaint: &'a Complaint) -> Self {
        const IN_PATH: [char; 3] = ['.', '[', ']'];
        let ends_path = |c: char| !c.is_ascii_alphanumeric() && c != '_' && !IN_PATH.contains(&c);
        let texts = complaint.param.iter().chain(&complaint.code).chain([&complaint.message]);
        let paths = texts.flat_map(|text| text.split(ends_path));
        let words = paths.flat_map(|path| path.rsplit(IN_PATH)).filter(|word| !word.is_empty());
        Self(words.take(Self::MOST_WORDS).collect())
    }

    /// Where one of `names` first stands. `maxOutputTokens` is `max_output_tokens`.
    fn first(&self, names: &[&str]) -> Option<usize> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|c| *c != b'_').map(|c| c.to_ascii_lowercase())
        }
        self.0.iter().position(|word| names.iter().any(|name| letters(word).eq(letters(name))))
    }
}
