//! Reasoning that a provider wants back.

use contract_runtime::Prompt;
use contract_tests::server::Response;
use serde_json::json;

use crate::formats::{Format, SIGNATURE, Said};
use crate::{Case, cases, cases_of, chat, weather};

fn thoughtful_call() -> Said {
    Said { reasoning: Some("Let me think."), ..Said::calling(&[("a", "{}"), ("b", "{}")]) }
}

#[tokio::test]
async fn it_is_echoed_with_its_calls_and_survives_a_stored_conversation() {
    for case in cases() {
        let replies = [case.reply(thoughtful_call()), case.reply("Wet.")];
        let first = case.run(chat().tools(weather()), replies).await;
        let stored = serde_json::to_string(&first.report.conversation()).unwrap();
        let next = serde_json::from_str::<Prompt>(&stored).unwrap().user("And tomorrow?");
        let second =
            case.run(chat().tools(weather()).conversation(next), [case.reply("Dry.")]).await;

        let call = json!({"id": "a", "name": "weather", "args": {}});
        let (place, expected) = case.pick([
            ("/messages/2/reasoning_content", json!("Let me think.")),
            (
                "/messages/1/content/0",
                json!({"type": "thinking", "thinking": "Let me think.", "signature": SIGNATURE}),
            ),
            ("/contents/1/parts/0", json!({"functionCall": call, "thoughtSignature": SIGNATURE})),
            ("/input/2/encrypted_content", json!(SIGNATURE)),
        ]);
        assert_eq!(first.sent[1].pointer(place), Some(&expected));
        assert_eq!(second.sent[0].pointer(place), Some(&expected));
    }
}

#[tokio::test]
async fn anthropic_gets_every_block_back_in_order() {
    let case = Case { format: Format::Anthropic, streams: false };
    let mut content = json!([
        {"type": "thinking", "thinking": "", "signature": SIGNATURE},
        {"type": "text", "text": "Let me look."},
        {"type": "redacted_thinking", "data": "AAAA"},
        {"type": "tool_use", "id": "a", "name": "weather", "input": {}},
    ]);
    let replies = [Response::new(200, json!({"content": content})), case.reply("Wet.")];
    let run = case.run(chat().tools(weather()), replies).await;

    content[3]["cache_control"] = json!({"type": "ephemeral"});
    assert_eq!(run.sent[1]["messages"][1]["content"], content);
}

#[tokio::test]
async fn gemini_gets_a_texts_signature_back_on_that_text() {
    for case in cases_of(Format::Gemini) {
        let said = Said { reasoning: Some("Hm."), .."Hello to you.".into() };
        let next = case.run(chat(), [case.reply(said)]).await.report.conversation().user("Bye.");
        let run = case.run(chat().conversation(next), [case.reply("Bye.")]).await;

        let expected = json!([{"text": "Hello to you.", "thoughtSignature": SIGNATURE}]);
        assert_eq!(run.sent[0]["contents"][1]["parts"], expected);
    }
}

#[tokio::test]
async fn openrouter_gets_its_streamed_details_back_whole() {
    let case = Case { format: Format::OpenAi, streams: true };
    let delta = |delta| json!({"choices": [{"delta": delta}]}).to_string();
    let detail = |text, signature| json!({"type": "reasoning.text", "index": 0, "text": text, "signature": signature});
    let events = [
        delta(json!({"reasoning_details": [detail("Let me ", None)]})),
        delta(json!({"reasoning_details": [detail("think.", Some(SIGNATURE))]})),
        delta(json!({"tool_calls": [{"id": "a", "function": {"name": "weather"}}]})),
        "[DONE]".into(),
    ];
    let run =
        case.run(chat().tools(weather()), [Response::events(events), case.reply("Wet.")]).await;
    assert_eq!(
        run.sent[1]["messages"][2]["reasoning_details"],
        json!([detail("Let me think.", Some(SIGNATURE))])
    );
}

#[tokio::test]
async fn a_signature_that_is_refused_is_left_out() {
    for case in cases() {
        let refusal = Response::error(
            400,
            case.pick([
                "messages.2: property 'reasoning_content' is unsupported",
                "Invalid `signature` in `thinking` block",
                "Function call is missing a thought_signature",
                "Invalid 'input[2].encrypted_content'",
            ]),
        );
        let replies = [case.reply(thoughtful_call()), refusal, case.reply("Wet.")];
        let run = case.run(chat().tools(weather()), replies).await;

        assert_eq!((run.result.unwrap().as_str(), run.report.tool_calls.len()), ("Wet.", 2));
        assert!(!run.sent[2].to_string().contains(SIGNATURE));
        assert!(!run.sent[2].to_string().contains("Let me think."));
    }
}

#[tokio::test]
async fn reasoning_and_each_calls_signature_go_back_through_chat_completions() {
    for case in cases_of(Format::OpenAi) {
        let extra = json!({"google": {"thought_signature": SIGNATURE}});
        let function = json!({"name": "weather", "arguments": "{}"});
        let calls = json!([
            {"type": "function", "id": "a", "function": function, "extra_content": extra},
            {"type": "function", "id": "b", "function": function},
        ]);
        let message =
            json!({"role": "assistant", "content": null, "reasoning": "Hm.", "tool_calls": calls});
        let replies = [case.raw(&json!({"choices": [{"message": message}]})), case.reply("Wet.")];
        assert_eq!(
            case.run(chat().tools(weather()), replies).await.sent[1]["messages"][2],
            message
        );
    }
}
