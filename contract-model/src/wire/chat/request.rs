use serde::Serialize;

use super::message::{self, Message};
use crate::wire::Outgoing;
use crate::wire::cache::{self, Explicit};
use crate::wire::json::{Declaration, NamedSchema, Reasoning, Tag};
use crate::wire::outgoing::PlainOptions;
use crate::wire::quirks::EffortField;
use crate::{Adaptation, Effort, InvalidRequest};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<&'static str>,
    #[serde(flatten)]
    effort: Option<SpeltEffort>,
    #[serde(flatten)]
    limit: Option<Limit>,
    #[serde(flatten)]
    options: PlainOptions<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_options: Option<Explicit>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Declaration<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { json_schema: NamedSchema<'a> },
    JsonObject,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum SpeltEffort {
    ReasoningEffort(Effort),
    Reasoning(Reasoning),
    Thinking(Tag),
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Limit {
    MaxCompletionTokens(u32),
    MaxTokens(u32),
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

impl<'a> Body<'a> {
    pub(super) fn of(outgoing: &Outgoing<'a>) -> Result<Self, InvalidRequest> {
        let tools = Declaration::all(outgoing, "parameters").map(|function| Tool { function });
        let has_old_name =
            outgoing.quirks.old_limit_name != outgoing.has(&Adaptation::OtherLimitName);
        let limit = if has_old_name { Limit::MaxTokens } else { Limit::MaxCompletionTokens };
        let counts_stream = outgoing.streams() && outgoing.allows("stream_options");
        Ok(Self {
            model: outgoing.model,
            messages: message::all(outgoing)?,
            response_format: response_format(outgoing),
            tools: tools.collect(),
            tool_choice: outgoing.forbids_calls().then_some("none"),
            effort: outgoing.effort().map(|effort| spell(effort, outgoing.quirks.effort)),
            limit: outgoing.max_tokens().map(limit),
            options: PlainOptions(*outgoing),
            prompt_cache_options: cache::explicit(outgoing),
            stream: outgoing.streams(),
            stream_options: counts_stream.then_some(StreamOptions { include_usage: true }),
        })
    }
}

fn spell(effort: Effort, field: EffortField) -> SpeltEffort {
    match (field, effort) {
        (EffortField::FlatWithSwitch, Effort::None) => {
            SpeltEffort::Thinking(Tag { r#type: "disabled" })
        }
        (EffortField::Flat | EffortField::FlatWithSwitch, _) => {
            SpeltEffort::ReasoningEffort(effort)
        }
        (EffortField::Nested, _) => SpeltEffort::Reasoning(Reasoning { effort }),
    }
}

fn response_format<'a>(outgoing: &Outgoing<'a>) -> Option<ResponseFormat<'a>> {
    let schema = outgoing.schema()?;
    if !outgoing.quirks.json_mode_only {
        return Some(ResponseFormat::JsonSchema { json_schema: NamedSchema::new(schema) });
    }
    // The mode is refused unless the prompt has the word.
    let system = &outgoing.request.system;
    (system.contains("JSON") || system.contains("json")).then_some(ResponseFormat::JsonObject)
}
