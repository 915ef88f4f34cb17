//! Odd and missing reasons for the end of a reply. None makes an answer of a part of one.

use contract_runtime::ErrorKind;
use contract_runtime::model::Stop;
use contract_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::formats::{End, Format, Said};
use crate::{Case, cases, cases_of, chat, weather};

const HALF: &str = "The first half of";

/// A finished reply of `text`, with this JSON in place of its reason.
fn ending(case: Case, text: &str, reason: &str) -> Response {
    let (field, good) = case.pick([
        ("finish_reason", "stop"),
        ("stop_reason", "end_turn"),
        ("finishReason", "STOP"),
        ("status", "completed"),
    ]);
    let body = String::from_utf8(case.reply(text).body()).unwrap();
    let body = body.replace(&format!(r#""{field}":"{good}""#), &format!(r#""{field}":{reason}"#));
    if case.streams { Response::chunks([body]) } else { Response::new(200, body) }
}

#[tokio::test]
async fn a_reason_that_is_not_known_is_no_answer() {
    for case in cases() {
        let run = case.run(chat(), [ending(case, HALF, r#""novel""#)]).await;
        let stop = &run.report.attempts[0].reply.as_ref().unwrap().stop;
        assert_eq!(*stop, Stop::Unknown("novel".into()));
        assert!(run.result.is_err());
    }
}

#[tokio::test]
async fn a_reason_that_is_no_string_is_no_answer() {
    for case in cases() {
        for reason in ["2", r#"{"type": "length"}"#, r#"["length"]"#] {
            assert!(case.run(chat(), [ending(case, HALF, reason)]).await.result.is_err());
        }
    }
}

#[tokio::test]
async fn without_a_reason_a_reply_that_reaches_its_limit_is_cut_off() {
    // Gemini's stream has no end but its reason.
    for case in cases().filter(|case| !case.streams || case.format != Format::Gemini) {
        for reason in ["null", r#""""#] {
            for (limit, kind) in [(30, Some(ErrorKind::Truncated)), (31, None)] {
                let run = case.run(chat().max_tokens(limit), [ending(case, HALF, reason)]).await;
                assert_eq!(run.result.err().map(|error| error.kind()), kind, "{reason} {limit}");
            }
        }
    }
}

#[tokio::test]
async fn a_limit_in_an_extra_field_counts_too_and_is_not_raised() {
    for case in cases().filter(|case| !case.streams) {
        let server = Server::script([ending(case, HALF, "null")]);
        let (field, limit) = match case.format {
            Format::Gemini => ("generationConfig", json!({"maxOutputTokens": 30})),
            _ => ("max_tokens", json!(30)),
        };
        let model = case.builder(&server).extra_body(field, limit).build().unwrap();
        let run = case.run_on(&model, chat()).await;

        assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Truncated);
        let stop = &run.report.attempts[0].reply.as_ref().unwrap().stop;
        assert_eq!(*stop, Stop::CutOff { default_limit: None });
    }
}

#[tokio::test]
async fn a_good_reason_does_not_undo_a_cut_off() {
    for case in cases().filter(|case| case.streams) {
        let mut events = case.format.events(&Said { end: End::CutOff, ..HALF.into() });
        let finished = case.format.events(&"".into());
        // As a gateway does that ends every stream itself.
        match case.format {
            Format::OpenAi | Format::Anthropic => _ = events.pop(),
            Format::Gemini | Format::Responses => {}
        }
        events.extend(finished.into_iter().skip(case.pick([1, 2, 0, 1])));
        let run = case.run(chat().max_tokens(99), [Response::events(events)]).await;
        assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Truncated);
    }
}

#[tokio::test]
async fn a_sign_of_a_cut_off_elsewhere_in_the_reply_counts() {
    let item = json!({"type": "message", "status": "incomplete", "content": HALF});
    let content = json!({"parts": [{"text": HALF}]});
    let gemini =
        |field: &str, value: &str| json!({"candidates": [{"content": content, field: value}]});
    let native = json!({"message": {"content": HALF}, "finish_reason": "stop", "native_finish_reason": "MAX_TOKENS"});
    let bodies: [(Format, Value); 4] = [
        (Format::OpenAi, json!({"choices": [native]})),
        (Format::Responses, json!({"status": "completed", "output": [item]})),
        (Format::Gemini, gemini("finishReason", "FINISH_REASON_UNSPECIFIED")),
        (Format::Gemini, gemini("continuationToken", "more")),
    ];
    for (format, body) in bodies {
        let run = Case { format, streams: false }.run(chat(), [Response::new(200, &body)]).await;
        assert_eq!(run.result.map_err(|error| error.kind()), Err(ErrorKind::Truncated), "{body}");
    }
}

#[tokio::test]
async fn the_preamble_of_a_call_that_the_server_lost_is_no_answer() {
    for case in cases_of(Format::OpenAi).chain(cases_of(Format::Anthropic)) {
        let reason = case.pick([r#""tool_calls""#, r#""tool_use""#, "", ""]);
        let lost = || ending(case, "Let me look.", reason);
        let run = case.run(chat().tools(weather()), [lost(), case.reply("Wet.")]).await;
        assert_eq!(run.result.unwrap(), "Wet.");
        assert_eq!(case.run(chat(), [lost()]).await.result.unwrap(), "Let me look.");
    }
}
