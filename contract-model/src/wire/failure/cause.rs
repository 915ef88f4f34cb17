//! Why a provider sent an error.

use super::body::ErrorBody;

#[derive(Clone, Copy)]
pub(super) enum Cause {
    NoCredit,
    Throttled,
    /// The request alone is over the rate limit, so no wait will cure it.
    OverAllowance,
    BadKey,
    Policy,
    PromptTooLong,
    /// The server found the model's JSON invalid.
    BadJson,
    /// The server found fault with the model's tool call.
    BadToolCall,
    BadRequest,
    ServerFault,
}

/// How a cause shows where the status does not give it: by a part of a code, or from a provider that
/// has no code for it, by a part of that provider's fixed sentence.
struct Signs {
    codes: &'static [&'static str],
    sentences: &'static [&'static str],
}

/// "Exceeded your current quota" is not among these, since Gemini says that of every 429.
const NO_CREDIT: Signs = Signs {
    codes: &[
        "insufficient_quota",
        "credit_balance_exhausted",
        "usage_limit_exceeded",
        "spend_limit_exceeded",
        "spend_limit_reached",
        "billing_error",
        "billing_hard_limit",
    ],
    sentences: &[
        "credit balance is too low",     // Anthropic
        "specified api usage limits",    // Anthropic
        "specified workspace api usage", // Anthropic
        "spending cap",                  // Gemini
        "credits are depleted",          // Gemini
        "used all available credits",    // xAI
    ],
};

const BAD_KEY: Signs = Signs {
    codes: &["api_key_invalid", "invalid_api_key"],
    sentences: &[
        "api key not valid", // Gemini
        "api key expired",   // Gemini
        "incorrect api key", // xAI
    ],
};

const POLICY: Signs = Signs {
    codes: &[
        "content_filter",
        "policy_violation",
        "policyviolation",
        "bio_policy",
        "cyber_policy",
        "invalid_prompt",
        "moderation_blocked",
        "data_inspection_failed",
    ],
    sentences: &[
        "input was flagged",                   // OpenRouter
        "blocked by content filtering policy", // Anthropic
        "content violates usage guidelines",   // xAI
        "content exists risk",                 // DeepSeek
    ],
};

const TOO_LONG: Signs = Signs {
    codes: &["context_length_exceeded", "exceed_context_size", "too_many_prompt_tokens"],
    sentences: &[
        "prompt is too long",                   // Anthropic
        "input is too long",                    // Bedrock
        "prompt too long",                      // Ollama
        "maximum context length",               // vLLM, DeepSeek, OpenRouter, Mistral
        "maximum model length",                 // vLLM
        "maximum prompt length",                // xAI
        "exceeds the context window",           // OpenAI
        "exceeds the available context size",   // llama.cpp
        "exceeds the maximum number of tokens", // Gemini
        "reduce the length of the messages",    // Groq
    ],
};

impl Cause {
    pub(super) fn of(body: &ErrorBody) -> Self {
        let words = own_words(&body.message).to_lowercase();
        let shows = |signs: &Signs| {
            body.has_code(signs.codes) || signs.sentences.iter().any(|it| words.contains(it))
        };
        match body.status {
            _ if body.has_code(&["json_validate_failed"]) => Self::BadJson,
            _ if body.has_code(&["tool_use_failed"]) => Self::BadToolCall,
            // Groq could not read what its model wrote. It may do better next time.
            _ if body.has_code(&["output_parse_failed"]) => Self::ServerFault,
            402 => Self::NoCredit,
            _ if shows(&NO_CREDIT) => Self::NoCredit,
            429 if body.is_daily_quota() => Self::NoCredit,
            413 | 429 if exceeds_whole_allowance(&words) => Self::OverAllowance,
            429 => Self::Throttled,
            _ if shows(&POLICY) || body.is_flagged() => Self::Policy,
            _ if shows(&TOO_LONG) => Self::PromptTooLong,
            400 if shows(&BAD_KEY) => Self::BadKey,
            401 | 403 | 407 => Self::BadKey,
            408 | 409 | 498 | 500 | 502..=504 | 506.. => Self::ServerFault,
            _ => Self::BadRequest,
        }
    }
}

/// A message up to where it may start to quote the request, whose text must decide nothing.
fn own_words(message: &str) -> &str {
    let openings = ["\"", "{", "[", "='", ": '"].into_iter().filter_map(|mark| message.find(mark));
    message.split_at(openings.min().unwrap_or(message.len())).0
}

/// As in "Limit 30000, Requested 45000".
fn exceeds_whole_allowance(message: &str) -> bool {
    let number_after = |word: &str| {
        message.split(word).skip(1).find_map(|rest| {
            let rest = rest.trim_start_matches([' ', ':', '~']);
            rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok()
        })
    };
    match (number_after("limit"), number_after("requested")) {
        (Some(limit), Some(requested)) => requested > limit,
        _ => message.contains("request too large"),
    }
}
