//! One option, as each provider spells it.

use contract_runtime::model::Adaptation::{NearestEffort, NoEffort, ThinkingBudget};
use contract_runtime::model::{Effort, Request};
use contract_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::formats::Format;
use crate::{Case, send};

fn request(effort: Effort) -> Request {
    let mut request = Request::default();
    request.effort = Some(effort);
    request
}

fn plain(format: Format) -> Case {
    Case { format, streams: false }
}

#[tokio::test]
async fn each_provider_gets_it_in_its_own_field() {
    use Format::{Anthropic, Gemini, OpenAi, Responses};
    let level = "/generationConfig/thinkingConfig/thinkingLevel";
    for (prefix, format, effort, place, value) in [
        ("openai", OpenAi, Effort::Low, "/reasoning_effort", "low"),
        ("openai", OpenAi, Effort::None, "/reasoning_effort", "none"),
        ("openrouter", OpenAi, Effort::XHigh, "/reasoning/effort", "xhigh"),
        ("deepseek", OpenAi, Effort::Max, "/reasoning_effort", "max"),
        ("deepseek", OpenAi, Effort::None, "/thinking/type", "disabled"),
        ("openai-responses", Responses, Effort::Max, "/reasoning/effort", "max"),
        ("anthropic", Anthropic, Effort::Medium, "/output_config/effort", "medium"),
        ("anthropic", Anthropic, Effort::Medium, "/thinking/type", "adaptive"),
        ("anthropic", Anthropic, Effort::None, "/thinking/type", "disabled"),
        ("gemini", Gemini, Effort::High, level, "HIGH"),
        ("gemini", Gemini, Effort::None, level, "MINIMAL"),
    ] {
        let server = Server::script([plain(format).reply("Hi.")]);
        send(&server.model(&format!("{prefix}/m")), &request(effort)).await.unwrap();
        assert_eq!(server.bodies()[0].pointer(place), Some(&json!(value)), "{prefix}");
    }
}

#[tokio::test]
async fn a_model_gets_the_nearest_that_it_has() {
    use Format::{Anthropic, Gemini, OpenAi, Responses};
    // The server complains of any body that has one of these texts.
    let rows: [(_, _, &[&str], _, &[_]); 8] = [
        (
            Responses,
            Effort::None,
            &["none"],
            "'reasoning.effort' cannot be 'none'",
            &[NearestEffort(Effort::Low)],
        ),
        (
            OpenAi,
            Effort::Max,
            &["max", "xhigh"],
            "Bad reasoning_effort",
            &[NearestEffort(Effort::High)],
        ),
        (
            OpenAi,
            Effort::Medium,
            &["medium"],
            "reasoning_effort: low, high or max",
            &[NearestEffort(Effort::High)],
        ),
        (OpenAi, Effort::Low, &["effort"], "Unrecognized argument: reasoning_effort", &[NoEffort]),
        (
            Anthropic,
            Effort::None,
            &["disabled"],
            "thinking.type: bad",
            &[NearestEffort(Effort::Low)],
        ),
        (
            Anthropic,
            Effort::High,
            &["effort"],
            "This model does not support effort",
            &[ThinkingBudget],
        ),
        (
            Gemini,
            Effort::None,
            &["thinkingLevel"],
            "thinking_level is not supported",
            &[ThinkingBudget],
        ),
        (Gemini, Effort::Max, &["thinking"], "thinking_config is not supported", &[NoEffort]),
    ];
    for (format, effort, refused, complaint, expected) in rows {
        let server = Server::with(move |request| {
            if refused.iter().any(|text| request.body.contains(text)) {
                Response::error(400, complaint)
            } else {
                plain(format).reply("Hi.")
            }
        });
        let reply = send(&server.model(plain(format).name()), &request(effort)).await.unwrap();
        assert_eq!(reply.adaptations, expected, "{complaint}");
    }
}

#[tokio::test]
async fn a_budget_leaves_room_for_the_answer() {
    let case = plain(Format::Anthropic);
    let server = Server::script([Response::error(400, "effort: unknown"), case.reply("Hi.")]);
    let mut request = request(Effort::High);
    request.max_tokens = Some(4000);
    send(&server.model(case.name()), &request).await.unwrap();

    let body = &server.bodies()[1];
    assert_eq!(body["thinking"], json!({"type": "enabled", "budget_tokens": 3000}));
    assert_eq!(body["output_config"], Value::Null);
}
