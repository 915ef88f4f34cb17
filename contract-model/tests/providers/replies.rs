//! What is made of a reply.

use contract_runtime::ErrorKind;
use contract_runtime::model::{Request, Stop, Usage};
use contract_tests::fixtures::{ADA, ada};
use contract_tests::server::{Response, Server};
use serde_json::json;

use crate::formats::{End, Format, Said};
use crate::{Case, cases, cases_of, chat, person, send};

#[tokio::test]
async fn the_answer_comes_without_reasoning_and_with_its_counts() {
    for case in cases() {
        let said = Said { reasoning: Some(r#"Perhaps {"name": "Eve", "age": 1}?"#), ..ADA.into() };
        let run = case.run(person(), [case.reply(said)]).await;

        assert_eq!(run.result.unwrap(), ada());
        let Usage { input, output, cached, cache_write, reasoning, .. } = run.report.usage();
        assert_eq!(cache_write, case.pick([25, 25, 0, 25]));
        assert_eq!([input, output, cached, reasoning], [100, 30, 60, 20]);
        assert_eq!(run.report.attempts[0].model.as_deref(), Some(case.name()));
    }
}

#[tokio::test]
async fn only_the_text_is_required_and_all_that_is_unknown_is_passed_over() {
    for case in cases() {
        let least = case.pick([
            json!({"choices": [{"message": {"content": "Hi."}}]}),
            json!({"content": [{"text": "Hi."}]}),
            json!({"candidates": [{"content": {"parts": [{"text": "Hi."}]}}]}),
            json!({"output": [{"type": "message", "content": [{"text": "Hi."}]}]}),
        ]);
        let odd = case.pick([
            json!({
                "choices": [{"message": {"content": "Hi.", "tool_calls": null}, "finish_reason": "eos"}],
                "usage": {"prompt_tokens": -1, "completion_tokens": "5", "prompt_tokens_details": null},
                "error": null, "id": 7, "system_fingerprint": 7,
            }),
            json!({
                "content": [{"type": "novel", "id": 7, "text": {}}, {"type": "text", "text": "Hi."}],
                "stop_reason": "end_turn", "usage": {"input_tokens": null, "output_tokens": 5.0},
            }),
            json!({
                "candidates": [{"content": {"parts": [{"novel": {}}, {"text": "Hi."}]}, "finishReason": "STOP"}],
                "promptFeedback": {}, "usageMetadata": {"candidatesTokenCount": 5},
            }), json!({
                "output": [{"type": "novel", "id": 7, "content": {}}, {"type": "message", "content": "Hi."}],
                "status": "completed", "error": {"code": "", "message": ""}, "usage": {"output_tokens": 5, "input_tokens_details": null},
            })]);
        for (body, tokens) in [(least, 0), (odd, 5)] {
            let run = case.run(chat(), [Response::new(200, body)]).await;
            assert_eq!((run.result.unwrap().as_str(), run.report.usage().total()), ("Hi.", tokens));
        }
    }
}

#[tokio::test]
async fn a_cut_off_reply_is_never_read_even_if_it_parses() {
    for case in cases() {
        let run = case.run(person(), [case.reply(Said { end: End::CutOff, ..ADA.into() })]).await;
        assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Truncated);
    }
}

#[tokio::test]
async fn a_limit_of_ours_is_raised_and_the_longer_reply_is_streamed() {
    for case in cases_of(Format::Anthropic) {
        let cut = case.reply(Said { end: End::CutOff, ..r#"{"name": "A"#.into() });
        let run = case.run(person(), [cut, Case { streams: true, ..case }.reply(ADA)]).await;

        assert_eq!(run.result.unwrap(), ada());
        assert_eq!(
            (&run.sent[1]["max_tokens"], &run.sent[1]["stream"]),
            (&json!(64_000), &json!(true))
        );
    }
}

#[tokio::test]
async fn gemini_is_asked_to_go_on_where_it_paused() {
    for case in cases_of(Format::Gemini) {
        let part = |text, reason, token: Option<&str>| {
            let content = json!({"parts": [{"text": text}]});
            let candidate =
                json!({"content": content, "finishReason": reason, "continuationToken": token});
            let usage = json!({"promptTokenCount": 10, "candidatesTokenCount": 5});
            case.raw(&json!({"candidates": [candidate], "usageMetadata": usage}))
        };
        let paused = |token| part("The first half of", "CONTINUATION", token);
        let mut run = case.run(chat(), [paused(Some("t1")), part(" it.", "STOP", None)]).await;

        assert_eq!(run.result.unwrap(), "The first half of it.");
        assert_eq!(run.report.usage(), Usage::new(20, 10));
        assert_eq!(run.sent[1].as_object_mut().unwrap().remove("continuationToken").unwrap(), "t1");
        assert_eq!(run.sent[0], run.sent[1]);
        for never_whole in [paused(None), paused(Some("again"))] {
            let error = case.run(chat().tries(0), [never_whole]).await.result.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Truncated);
        }
    }
}

#[tokio::test]
async fn a_bad_call_that_the_server_caught_is_a_reply_and_is_not_sent_again() {
    let groq = json!({"error": {"code": "tool_use_failed", "message": "No such tool"}});
    let gemini =
        |reason| json!({"candidates": [{"finishReason": reason, "finishMessage": "No such tool"}]});
    for (name, response) in [
        ("groq/m", Response::new(400, &groq)),
        ("groq/m", Response::new(200, &groq)),
        ("gemini/m", Response::new(200, gemini("UNEXPECTED_TOOL_CALL"))),
        ("gemini/m", Response::new(200, gemini("MALFORMED_FUNCTION_CALL"))),
    ] {
        let server = Server::script([response]);
        let reply = send(&server.model(name), &Request::default()).await.unwrap();
        assert_eq!(reply.stop, Stop::BadToolCall("No such tool".into()));
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_reply_has_its_id_its_model_and_all_else_that_was_sent() {
    for case in cases() {
        let (id, model) = case.pick([
            ("id", "model"),
            ("id", "model"),
            ("responseId", "modelVersion"),
            ("id", "model"),
        ]);
        // Beside `usage` or `content` is where every format has these.
        let marker =
            case.pick([r#""choices":"#, r#""content":"#, r#""candidates":"#, r#""output":"#]);
        let more = format!(r#""{id}":"r1","{model}":"test-0613","logprobs":[-0.5],{marker}"#);
        let body = String::from_utf8(case.reply("Hi.").body()).unwrap().replace(marker, &more);
        let response =
            if case.streams { Response::chunks([body]) } else { Response::new(200, body) };
        let run = case.run(chat(), [response]).await;
        let reply = run.report.attempts[0].reply.as_ref().unwrap();

        assert_eq!((reply.id.as_deref(), reply.model.as_deref()), (Some("r1"), Some("test-0613")));
        assert!(reply.raw().any(|json| json.to_string().contains(r#""logprobs":[-0.5]"#)));
        assert_eq!(reply.raw().count() > 1, case.streams);
        assert!(!format!("{} {reply:?}", json!(reply)).contains("logprobs"));
    }
}

#[tokio::test]
async fn a_refusal_in_any_form_is_final() {
    for case in cases() {
        let other = case.pick([
            case.raw(&json!({"choices": [{"message": {"refusal": "not that"}, "finish_reason": "stop"}]})),
            Response::new(200, json!({"stop_reason": "refusal", "stop_details": {"explanation": "not that"}})),
            case.raw(&json!({"promptFeedback": {"blockReason": "not that"}})), Response::new(200, json!({"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "not that"}]}]}))]);
        let filter = json!({"error": {"code": "content_filter", "message": "not that"}});
        let filtered = case.reply(Said { end: End::Filtered, ..ADA.into() });
        for (response, reason) in
            [(filtered, ""), (other, "not that"), (Response::new(400, filter), "not that")]
        {
            let run = case.run(person(), [response]).await;
            let error = run.result.unwrap_err();

            assert_eq!((error.kind(), run.sent.len()), (ErrorKind::Refused, 1));
            let stop = &run.report.attempts[0].reply.as_ref().unwrap().stop;
            assert!(matches!(stop, Stop::Refused(given) if given.contains(reason)), "{stop:?}");
        }
    }
}

#[tokio::test]
async fn a_generation_that_failed_is_sent_again_and_kept_out_of_the_history() {
    for case in cases() {
        let failed = case.pick([
            json!({"choices": [{"message": {"content": "Bye."}, "finish_reason": "insufficient_system_resource"}]}),
            json!({"content": [{"type": "text", "text": "Bye."}], "stop_reason": "schema_enforcement_failed"}),
            json!({"candidates": [{"finishReason": "MALFORMED_RESPONSE"}]}), json!({"status": "failed", "error": {"code": "server_error", "message": "Oops"}})]);
        let overloaded =
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "busy"}});
        for fault in [Response::new(200, failed), case.raw(&overloaded), case.raw(&json!({}))] {
            let run = case.run(chat().tries(0), [fault, case.reply("Hi.")]).await;
            assert_eq!((run.result.unwrap().as_str(), &run.sent[0]), ("Hi.", &run.sent[1]));
        }
    }
}

#[tokio::test]
async fn an_empty_reply_gets_a_remedy_with_no_empty_turn() {
    for case in cases() {
        let run = case.run(person(), [case.reply(""), case.reply(ADA)]).await;

        assert_eq!((run.result.unwrap(), run.report.attempts.len()), (ada(), 2));
        let remedy = run.sent[1].to_string();
        assert!(!remedy.contains(r#":"""#) && !remedy.contains(":[]"), "{remedy}");
    }
}

#[tokio::test]
async fn an_error_has_the_request_id_from_a_header_or_the_body() {
    for case in cases() {
        let error = json!({"type": "permission_error", "message": "No access"});
        let response = case.pick([
            Response::new(403, json!({"error": error})).header("x-request-id", "req_42"),
            Response::new(403, json!({"type": "error", "error": error, "request_id": "req_42"})),
            Response::new(403, json!([{"error": error}])).header("x-request-id", "req_42"),
            Response::new(403, json!({"error": error})).header("apim-request-id", "req_42"),
        ]);
        let shown = case.run(chat(), [response]).await.result.unwrap_err().to_string();
        assert!(shown.ends_with("No access (HTTP 403, request req_42)"), "{shown}");
    }
}

#[tokio::test]
async fn no_damage_to_a_reply_makes_a_panic_or_leaks_it_into_the_error() {
    let mut random = fastrand::Rng::with_seed(8);
    let said = Said { reasoning: Some("Hm."), calls: vec![("a", "{}")], .."private".into() };
    for case in cases() {
        let whole = case.reply(said.clone()).body();
        let damaged = (0..120).map(|_| {
            let mut bytes = whole.clone();
            let at = random.usize(..bytes.len());
            let noise: [&[u8]; 6] = [b"", b"null", b"\"", b"[]", b"\xff", b"-1e999"];
            bytes.splice(
                at..bytes.len().min(at + random.usize(..8)),
                random.choice(noise).unwrap().iter().copied(),
            );
            Response::chunks([bytes])
        });
        for response in damaged.collect::<Vec<_>>() {
            let run = case.run(chat().tries(0), [response, case.reply("Hi.")]).await;
            assert!(!format!("{:?}", run.result.err()).contains("private"));
        }
    }
}
