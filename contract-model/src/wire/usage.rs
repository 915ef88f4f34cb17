//! Token counts in `OpenAI`'s two formats, which differ only in their names.

use serde::Deserialize;

use super::json::{Count, or_default};
use crate::Usage;

/// Some servers send a count under several names at once, so none is an alias of another.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct OpenAiUsage {
    prompt_tokens: Count,
    input_tokens: Count,
    completion_tokens: Count,
    output_tokens: Count,
    total_tokens: Count,
    prompt_cache_hit_tokens: Count,
    num_cached_tokens: Count,
    cached_tokens: Count,
    cache_read_input_tokens: Count,
    cache_creation_input_tokens: Count,
    reasoning_tokens: Count,
    #[serde(deserialize_with = "or_default")]
    prompt_tokens_details: Breakdown,
    #[serde(deserialize_with = "or_default")]
    input_tokens_details: Breakdown,
    #[serde(deserialize_with = "or_default")]
    completion_tokens_details: Breakdown,
    #[serde(deserialize_with = "or_default")]
    output_tokens_details: Breakdown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Breakdown {
    #[serde(rename = "cached_tokens")]
    cached: Count,
    #[serde(rename = "cache_write_tokens")]
    cache_write: Count,
    #[serde(rename = "reasoning_tokens")]
    reasoning: Count,
}

impl From<OpenAiUsage> for Usage {
    fn from(it: OpenAiUsage) -> Self {
        let any = |counts: &[Count]| counts.iter().map(|count| count.0).max().unwrap_or(0);
        let usage = Self {
            input: any(&[it.prompt_tokens, it.input_tokens]),
            output: any(&[it.completion_tokens, it.output_tokens]),
            cached: any(&[
                it.prompt_tokens_details.cached,
                it.input_tokens_details.cached,
                it.prompt_cache_hit_tokens,
                it.num_cached_tokens,
                it.cached_tokens,
                it.cache_read_input_tokens,
            ]),
            cache_write: any(&[
                it.prompt_tokens_details.cache_write,
                it.input_tokens_details.cache_write,
                it.cache_creation_input_tokens,
            ]),
            reasoning: any(&[
                it.completion_tokens_details.reasoning,
                it.output_tokens_details.reasoning,
                it.reasoning_tokens,
            ]),
        };
        with_parts_included(usage, it.total_tokens.0)
    }
}

/// Some servers count cached or reasoning tokens beside the input or output, not within it. The
/// total gives that away: 80 in (20 cached) and 20 out (30 reasoning) of 150 are 100 and 50.
fn with_parts_included(mut usage: Usage, total: u64) -> Usage {
    let surplus = total.saturating_sub(usage.total());
    let cache = usage.cached.saturating_add(usage.cache_write);
    let is_cache_beside = (total == 0 && usage.cached > usage.input)
        || surplus == cache.saturating_add(usage.reasoning)
        || (surplus == cache && surplus != usage.reasoning);
    if is_cache_beside {
        usage.input = usage.input.saturating_add(cache);
    }
    if total == 0 && usage.reasoning > usage.output {
        usage.output = usage.output.saturating_add(usage.reasoning);
    }
    // What is still missing from the total is reasoning, whether or not the server says so.
    let missing = total.saturating_sub(usage.total());
    usage.output += missing;
    usage.reasoning = usage.reasoning.max(missing).min(usage.output);
    // Azure has counted a prompt of its own as cached, and not as input.
    usage.cached = usage.cached.min(usage.input);
    usage
}
