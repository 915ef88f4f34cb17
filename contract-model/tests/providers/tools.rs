//! Tools on the wire.

use contract_runtime::ErrorKind;
use contract_tests::fixtures::{ADA, TOO_OLD, ada};
use contract_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::formats::{End, Format, Said};
use crate::{Case, cases, cases_of, chat, person, weather};

const OSLO: &str = r#"{"city":"Oslo"}"#;
const ATLANTIS: &str = r#"{"city":"Atlantis"}"#;

/// Every string at this key, anywhere in the body.
fn all(body: &Value, key: &str) -> Vec<String> {
    match body {
        Value::Array(items) => items.iter().flat_map(|item| all(item, key)).collect(),
        Value::Object(fields) => {
            let here = fields.get(key).and_then(Value::as_str).map(str::to_owned);
            here.into_iter().chain(fields.values().flat_map(|value| all(value, key))).collect()
        }
        _ => Vec::new(),
    }
}

/// The ids of the calls in a request, once it is clear that each has one result.
fn answered_ids(case: Case, body: &Value) -> Vec<String> {
    let mut calls = all(body, case.pick(["id", "id", "id", "call_id"]));
    let results = match case.format {
        Format::OpenAi => all(body, "tool_call_id"),
        Format::Anthropic => all(body, "tool_use_id"),
        Format::Gemini | Format::Responses => calls.split_off(calls.len() / 2),
    };
    assert_eq!(calls, results);
    calls
}

#[tokio::test]
async fn a_tool_is_declared_with_its_parameters() {
    for case in cases() {
        let body = &case.run(chat().tools(weather()), [case.reply("Hi.")]).await.sent[0];
        let tool = body.pointer(case.pick([
            "/tools/0/function",
            "/tools/0",
            "/tools/0/functionDeclarations/0",
            "/tools/0",
        ]));
        let parameters = &tool.unwrap()
            [case.pick(["parameters", "input_schema", "parametersJsonSchema", "parameters"])];

        assert_eq!(all(&body["tools"], "name"), ["weather"]);
        assert_eq!(tool.unwrap()["description"], "Look outside.");
        assert_eq!(parameters["type"], "object");
        assert!(
            parameters["properties"]["city"].is_object() && parameters.get("$schema").is_none()
        );
        assert_eq!(body.get("tool_choice").or(body.get("toolConfig")), None);
    }
}

#[tokio::test]
async fn calls_that_come_together_are_answered_together() {
    for case in cases() {
        let calls =
            Said { text: "Let me look.".into(), ..Said::calling(&[("a", OSLO), ("b", ATLANTIS)]) };
        let run = case.run(chat().tools(weather()), [case.reply(calls), case.reply("Wet.")]).await;
        assert_eq!(run.result.unwrap(), "Wet.");

        let (oslo, atlantis) = (json!({"city": "Oslo"}), json!({"city": "Atlantis"}));
        let function = |arguments| json!({"name": "weather", "arguments": arguments});
        let expected = case.pick([
            json!([
                {"role": "assistant", "content": "Let me look.", "tool_calls": [
                    {"type": "function", "id": "a", "function": function(OSLO)},
                    {"type": "function", "id": "b", "function": function(ATLANTIS)},
                ]},
                {"role": "tool", "tool_call_id": "a", "content": "rain in Oslo"},
                {"role": "tool", "tool_call_id": "b", "content": "Error: sunk"},
            ]),
            json!([
                {"role": "assistant", "content": [
                    {"type": "text", "text": "Let me look."},
                    {"type": "tool_use", "id": "a", "name": "weather", "input": oslo},
                    {"type": "tool_use", "id": "b", "name": "weather", "input": atlantis,
                        "cache_control": {"type": "ephemeral"}},
                ]},
                {"role": "user", "content": [
                    {"type": "tool_result", "tool_use_id": "a", "content": "rain in Oslo", "is_error": false},
                    {"type": "tool_result", "tool_use_id": "b", "content": "sunk", "is_error": true},
                ]},
            ]),
            json!([
                {"role": "model", "parts": [
                    {"text": "Let me look."},
                    {"functionCall": {"id": "a", "name": "weather", "args": oslo},
                        "thoughtSignature": "skip_thought_signature_validator"},
                    {"functionCall": {"id": "b", "name": "weather", "args": atlantis}},
                ]},
                {"role": "user", "parts": [
                    {"functionResponse": {"id": "a", "name": "weather", "response": {"output": "rain in Oslo"}}},
                    {"functionResponse": {"id": "b", "name": "weather", "response": {"error": "sunk"}}},
                ]},
            ]), json!([
                {"type": "message", "role": "assistant", "content": "Let me look."},
                {"type": "function_call", "call_id": "a", "name": "weather", "arguments": OSLO},
                {"type": "function_call", "call_id": "b", "name": "weather", "arguments": ATLANTIS},
                {"type": "function_call_output", "call_id": "a", "output": "rain in Oslo"},
                {"type": "function_call_output", "call_id": "b", "output": "Error: sunk"},
            ])]);
        let turns = run.sent[1][case.pick(["messages", "messages", "contents", "input"])]
            .as_array()
            .unwrap();
        assert_eq!(json!(turns[case.pick([2, 1, 1, 2])..]), expected);
    }
}

#[tokio::test]
async fn a_remedy_keeps_the_tools_forbids_calls_and_leaves_none_unanswered() {
    for case in cases() {
        let calls = || case.reply(Said::calling(&[("a", OSLO), ("b", OSLO)]));
        let replies = [calls(), case.reply(TOO_OLD), calls(), case.reply(ADA)];
        let run = case.run(person().tools(weather()), replies).await;
        assert_eq!((run.result.unwrap(), run.report.tool_calls.len()), (ada(), 2));

        for remedy in &run.sent[2..] {
            let choice = case.pick([
                "/tool_choice",
                "/tool_choice/type",
                "/toolConfig/functionCallingConfig/mode",
                "/tool_choice",
            ]);
            assert_eq!(
                remedy.pointer(choice).unwrap(),
                case.pick(["none", "none", "NONE", "none"])
            );
            assert_eq!(remedy["tools"], run.sent[0]["tools"]);
            assert_eq!(answered_ids(case, remedy), ["a", "b"]);
        }
    }
}

#[tokio::test]
async fn calls_without_ids_or_arguments_still_run() {
    for case in cases() {
        let calls = case.reply(Said::calling(&[("", ""), ("", OSLO)]));
        let run = case.run(chat().tools(weather()), [calls, case.reply("Wet.")]).await;

        let ids = answered_ids(case, &run.sent[1]);
        assert!(ids.len() == 2 && ids[0] != ids[1] && !ids.contains(&String::new()), "{ids:?}");
        let sent = run.sent[1].to_string();
        assert!(sent.contains("rain in here") && sent.contains("rain in Oslo"), "{sent}");
    }
}

#[tokio::test]
async fn a_call_in_a_cut_off_reply_never_runs() {
    for case in cases() {
        let cut = case.reply(Said { end: End::CutOff, ..Said::calling(&[("a", OSLO)]) });
        let run = case.run(chat().tools(weather()), [cut]).await;
        assert_eq!(
            (run.result.unwrap_err().kind(), run.report.tool_calls.len()),
            (ErrorKind::Truncated, 0)
        );
    }
}

#[tokio::test]
async fn a_request_that_is_sent_again_runs_no_tool_again() {
    for case in cases() {
        let calls = || case.reply(Said::calling(&[("a", OSLO)]));
        let events = case.format.unfinished_events(&Said::calling(&[("a", OSLO)]));
        let broken = if case.streams { Response::events(events) } else { calls().cut() };
        let replies = [broken, calls(), Response::reset(), case.reply("Wet.")];
        let run = case.run(chat().tools(weather()), replies).await;
        assert_eq!((run.result.unwrap().as_str(), run.report.tool_calls.len()), ("Wet.", 1));
    }
}

#[tokio::test]
async fn malformed_arguments_go_back_as_valid_json() {
    for case in cases_of(Format::OpenAi) {
        let calls = case.reply(Said::calling(&[("a", r#"{"city": "Os"#)]));
        let run = case.run(chat().tools(weather()), [calls, case.reply("Wet.")]).await;
        let echoed: Value = all(&run.sent[1], "arguments")[0].parse().unwrap();
        assert!(echoed.is_object() && !run.sent[1].to_string().contains("rain"));
    }
}

#[tokio::test]
async fn streamed_calls_are_told_apart_without_an_index() {
    let case = Case { format: Format::OpenAi, streams: true };
    let piece = |id, name, arguments: Value| {
        let call =
            json!({"index": 0, "id": id, "function": {"name": name, "arguments": arguments}});
        json!({"choices": [{"delta": {"tool_calls": [call]}}]}).to_string()
    };
    let (start, rest) = OSLO.split_at(5);
    for (first, second) in [("a", "b"), ("", "")] {
        let events = [
            piece(first, "weather", start.into()),
            piece(first, "weather", rest.into()),
            piece(second, "weather", json!({"city": "Rome"})),
            json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}).to_string(),
            "[DONE]".into(),
        ];
        let run =
            case.run(chat().tools(weather()), [Response::events(events), case.reply("Wet.")]).await;
        assert_eq!(all(&run.sent[1], "arguments"), [OSLO, r#"{"city":"Rome"}"#]);
    }
}

#[tokio::test]
async fn a_fallback_takes_over_in_mid_conversation_from_any_provider() {
    for from in cases() {
        for to in cases().filter(|to| to.streams == from.streams && to.format != from.format) {
            let calls =
                Said { reasoning: Some("Private."), ..Said::calling(&[("fn.weather:0", OSLO)]) };
            let first = Server::script([from.reply(calls), Response::error(402, "Pay")]);
            let second = Server::script([to.reply("Wet.")]);
            let model = first.model(from.name()).or(second.model(to.name()));
            let run = from.run_on(&model, chat().tools(weather())).await;
            assert_eq!((run.result.unwrap().as_str(), run.report.tool_calls.len()), ("Wet.", 1));

            let body = &second.bodies()[0];
            let text = body.to_string();
            assert!(
                !text.contains("Private.") && !text.contains(crate::formats::SIGNATURE),
                "{text}"
            );
            assert_eq!(
                text.contains("skip_thought_signature_validator"),
                to.format == Format::Gemini
            );
            assert_eq!(
                answered_ids(to, body)[0].contains(['.', ':']),
                to.format != Format::Anthropic
            );
        }
    }
}
