//! Servers that speak `OpenAI`'s format, each in its own way.

use contract_runtime::ErrorKind;
use contract_runtime::model::{Request, Usage};
use contract_tests::fixtures::{ADA, ada};
use contract_tests::server::{Response, Server};
use serde_json::json;

use crate::formats::{End, Format, Said};
use crate::{Case, cases_of, chat, person, send, weather};

#[tokio::test]
async fn content_may_be_a_list_of_parts() {
    for case in cases_of(Format::OpenAi) {
        let content = json!([
            {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
            {"type": "text", "text": "Hi"},
            {"type": "text", "text": " there."},
        ]);
        let run = case
            .run(chat(), [case.raw(&json!({"choices": [{"message": {"content": content}}]}))])
            .await;
        assert_eq!(run.result.unwrap(), "Hi there.");
    }
}

#[tokio::test]
async fn an_answer_filed_under_reasoning_is_found() {
    for case in cases_of(Format::OpenAi) {
        for (field, text) in
            [("reasoning_content", ADA.into()), ("reasoning", format!("```json\n{ADA}\n```"))]
        {
            let body = json!({"choices": [{"message": {"content": "", field: text}, "finish_reason": "stop"}]});
            assert_eq!(case.run(person().tries(0), [case.raw(&body)]).await.result.unwrap(), ada());
        }
    }
}

#[tokio::test]
async fn a_draft_in_real_reasoning_is_no_answer() {
    for case in cases_of(Format::OpenAi) {
        let musing =
            Said { reasoning: Some(r#"Is it {"name": "Eve", "age": 1}? No."#), ..Said::default() };
        let cut = Said {
            reasoning: Some(r#"{"name": "Eve", "age": 1}"#),
            end: End::CutOff,
            ..Said::default()
        };
        for said in [musing, cut] {
            let run = case.run(person(), [case.reply(said), case.reply(ADA)]).await;
            assert_eq!(run.result.unwrap(), ada());
        }
    }
}

#[tokio::test]
async fn json_that_groq_holds_back_is_an_answer_to_remedy() {
    for case in cases_of(Format::OpenAi) {
        let error = json!({"error": {"code": "json_validate_failed", "failed_generation": "{\"name\": \"Ada\"}"}});
        let run = case.run(person(), [Response::new(400, error), case.reply(ADA)]).await;

        assert_eq!(run.result.unwrap(), ada());
        assert_eq!(run.report.attempts[0].answer().unwrap(), r#"{"name": "Ada"}"#);
    }
}

#[tokio::test]
async fn groq_streams_its_counts_and_errors_in_a_field_of_its_own() {
    let case = Case { format: Format::OpenAi, streams: true };
    let chunk =
        |groq| case.raw(&json!({"choices": [{"delta": {"content": "Hi."}}], "x_groq": groq}));
    let usage = json!({"usage": {"prompt_tokens": 3, "completion_tokens": 4}});
    let run = case.run(chat(), [chunk(json!({"error": "over capacity"})), chunk(usage)]).await;
    assert_eq!((run.sent.len(), run.report.usage().total()), (2, 7));
}

#[tokio::test]
async fn an_answer_to_a_prompt_that_ollama_shortened_is_refused() {
    for case in cases_of(Format::OpenAi) {
        for (name, fingerprint) in [("ollama/test", "other"), ("openai/test", "fp_ollama")] {
            for (tokens, kind) in [(4096, Some(ErrorKind::Rejected)), (9100, None), (0, None)] {
                let server = Server::script([case.raw(&json!({
                    "choices": [{"message": {"content": "Hi."}}],
                    "usage": {"prompt_tokens": tokens},
                    "system_fingerprint": fingerprint,
                }))]);
                let long = chat().conversation("the cat sat ".repeat(3000));
                let result = case.run_on(&server.model(name), long).await.result;
                assert_eq!(result.err().map(|error| error.kind()), kind, "{name} {tokens}");
            }
        }
    }
}

#[tokio::test]
async fn each_gets_the_limit_under_the_name_that_it_reads() {
    for case in cases_of(Format::OpenAi) {
        for prefix in ["ollama", "vllm", "llamacpp", "deepseek", "openrouter", "groq", "azure"] {
            let server = Server::script([case.reply("Hi.")]);
            case.run_on(&server.model(&format!("{prefix}/m")), chat().max_tokens(9))
                .await
                .result
                .unwrap();
            let is_new = matches!(prefix, "groq" | "azure");
            assert_eq!(
                server.bodies()[0][if is_new { "max_completion_tokens" } else { "max_tokens" }],
                9
            );
        }
    }
}

#[tokio::test]
async fn deepseek_gets_reasoning_with_every_call() {
    for case in cases_of(Format::OpenAi) {
        let server =
            Server::script([case.reply(Said::calling(&[("a", "{}")])), case.reply("Wet.")]);
        case.run_on(&server.model("deepseek/m"), chat().tools(weather())).await.result.unwrap();
        assert_eq!(server.bodies()[1]["messages"][2]["reasoning_content"], "");
    }
}

#[tokio::test]
async fn perplexity_sends_a_delta_and_a_message_and_no_last_marker() {
    let choice = |delta, message, reason: Option<&str>| {
        let choice = json!({"delta": {"content": delta}, "message": {"content": message}, "finish_reason": reason});
        json!({"choices": [choice]})
    };
    for case in cases_of(Format::OpenAi) {
        let response = if case.streams {
            Response::events([choice("Hi", "Hi", None), choice(".", "Hi.", Some("stop"))])
        } else {
            Response::new(200, choice("", "Hi.", Some("stop")))
        };
        let run = case.run(chat(), [response]).await;
        assert_eq!((run.result.unwrap().as_str(), run.sent.len()), ("Hi.", 1));
    }
}

#[tokio::test]
async fn counts_that_stand_beside_the_totals_are_put_inside_them() {
    // Input, cached, output, reasoning and total as sent; then the first four as they are read.
    for (sent, read) in [
        ([100, 60, 30, 20, 130], [100, 60, 30, 20]),
        ([468, 467, 77, 582, 1127], [468, 467, 659, 582]),
        ([80, 20, 20, 30, 150], [100, 20, 50, 30]),
        ([35, 0, 12, 0, 109], [35, 0, 74, 62]),
        ([7, 163, 1, 0, 8], [7, 7, 1, 0]),
        ([7, 163, 1, 9, 0], [170, 163, 10, 9]),
    ] {
        let usage = json!({
            "prompt_tokens": sent[0], "prompt_tokens_details": {"cached_tokens": sent[1]},
            "completion_tokens": sent[2], "completion_tokens_details": {"reasoning_tokens": sent[3]},
            "total_tokens": sent[4],
        });
        let body = json!({"choices": [{"message": {"content": "Hi."}}], "usage": usage});
        let server = Server::script([Response::new(200, body)]);
        let reply = send(&server.model("xai/m"), &Request::default()).await.unwrap();
        let Usage { input, cached, output, reasoning, .. } = reply.usage;
        assert_eq!([input, cached, output, reasoning], read);
    }
}

#[tokio::test]
async fn an_error_after_length_is_still_a_cut_off() {
    let case = Case { format: Format::OpenAi, streams: true };
    let cut = json!({"choices": [{"delta": {"content": "Hal"}, "finish_reason": "length"}]});
    let error = json!({"error": {"code": 400, "message": "Token limit reached"}});
    let run = case.run(chat().tries(0), [Response::events([cut, error])]).await;
    assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Truncated);
}

#[tokio::test]
async fn mistral_takes_over_after_a_tool_with_ids_and_turns_that_it_accepts() {
    let case = Case { format: Format::OpenAi, streams: false };
    let calls = case.reply(Said::calling(&[("call_one", "{}"), ("call_two", "{}")]));
    let first = Server::script([calls, Response::error(402, "Pay")]);
    let second = Server::script([case.reply(""), case.reply(ADA)]);
    let model = first.model("openai/m").or(second.model("mistral/m"));
    case.run_on(&model, person().seed(7).tools(weather())).await.result.unwrap();

    let body = &second.bodies()[1];
    let messages = body["messages"].as_array().unwrap();
    let ids = [0, 1].map(|n| messages[2]["tool_calls"][n]["id"].as_str().unwrap());
    assert_eq!(ids, [3, 4].map(|n| messages[n]["tool_call_id"].as_str().unwrap()));
    assert_ne!(ids[0], ids[1]);
    assert!(ids.iter().all(|id| id.len() == 9 && id.chars().all(char::is_alphanumeric)), "{ids:?}");
    assert_eq!(messages[5]["role"], "assistant");
    assert!(body["random_seed"].is_u64() && body.get("seed").is_none());
}

#[tokio::test]
async fn a_reply_with_no_reason_that_fills_its_limit_is_cut_off() {
    for case in cases_of(Format::OpenAi) {
        let choice = json!({"message": {"content": "Hal"}, "finish_reason": ""});
        let reply = case.raw(&json!({"choices": [choice], "usage": {"completion_tokens": 9}}));
        let run = case.run(chat().max_tokens(9).tries(0), [reply]).await;
        assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Truncated);
    }
}
