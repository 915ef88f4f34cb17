//! What is particular to the Responses API, and the move to it.

use contract_runtime::model::{Adaptation, Request, Stop};
use contract_runtime::{ErrorKind, Prompt};
use contract_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::formats::responses::events_of;
use crate::formats::{Format, SIGNATURE, Said};
use crate::{Case, cases_of, chat, send, weather};

fn respond(case: Case, response: &Value) -> Response {
    if case.streams { Response::events(events_of(response)) } else { Response::new(200, response) }
}

fn message(id: &str, phase: &str, text: &str) -> Value {
    let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
    json!({"type": "message", "id": id, "role": "assistant", "phase": phase, "content": content})
}

#[tokio::test]
async fn items_go_back_in_order_with_their_ids_and_phases() {
    for case in cases_of(Format::Responses) {
        let output = json!([
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE},
            message("msg_1", "commentary", "Let me look."),
            {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "weather", "arguments": "{}"},
        ]);
        let calling = respond(case, &json!({"status": "completed", "output": output}));
        let run = case.run(chat().tools(weather()), [calling, case.reply("Wet.")]).await;

        assert_eq!(run.result.unwrap(), "Wet.");
        assert_eq!(json!(run.sent[1]["input"].as_array().unwrap()[2..5]), output);
        assert_eq!(run.sent[0]["include"], json!(["reasoning.encrypted_content"]));
        assert_eq!(run.sent[0]["tools"][0]["strict"], false);
    }
}

#[tokio::test]
async fn a_call_keeps_its_id_wherever_its_reasoning_stands() {
    for case in cases_of(Format::Responses) {
        let output = json!([
            message("msg_1", "commentary", "Let me look."),
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE},
            {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "weather", "arguments": "{}"},
        ]);
        let calling = respond(case, &json!({"status": "completed", "output": output}));
        let run = case.run(chat().tools(weather()), [calling, case.reply("Wet.")]).await;
        assert_eq!(
            run.sent[1]["input"].as_array().unwrap()[3..5],
            [&output[1], &output[2]].map(Value::clone)
        );
    }
}

#[tokio::test]
async fn a_call_does_not_get_the_labels_of_a_blank_message() {
    for case in cases_of(Format::Responses) {
        let call =
            json!({"type": "function_call", "call_id": "a", "name": "weather", "arguments": "{}"});
        let output = json!([message("msg_1", "commentary", "\n\n"), call]);
        let calling = respond(case, &json!({"status": "completed", "output": output}));
        let run = case.run(chat().tools(weather()), [calling, case.reply("Wet.")]).await;
        assert_eq!(run.sent[1]["input"][2], call);
    }
}

#[tokio::test]
async fn reasoning_that_the_server_would_refuse_is_not_sent_back() {
    for case in cases_of(Format::Responses) {
        let output = json!([
            {"type": "reasoning", "id": "rs_unstored", "summary": []},
            {"type": "function_call", "call_id": "a", "name": "weather", "arguments": "{}"},
            {"type": "reasoning", "id": "rs_last", "encrypted_content": SIGNATURE},
        ]);
        let calling = respond(case, &json!({"status": "completed", "output": output}));
        let run = case.run(chat().tools(weather()), [calling, case.reply("Wet.")]).await;
        assert!(!run.sent[1].to_string().contains("rs_"), "{}", run.sent[1]);
    }
}

#[tokio::test]
async fn commentary_is_no_part_of_the_answer() {
    for case in cases_of(Format::Responses) {
        let output =
            [message("1", "commentary", "Let me think."), message("2", "final_answer", "Hi.")];
        let run = case
            .run(chat(), [respond(case, &json!({"status": "completed", "output": output}))])
            .await;

        assert_eq!(run.result.unwrap(), "Hi.");
        assert!(run.seen.iter().flatten().all(|text| text == "Hi."), "{:?}", run.seen);
    }
}

#[tokio::test]
async fn a_last_event_without_items_leaves_those_that_were_streamed() {
    let case = Case { format: Format::Responses, streams: true };
    let mut events = case.format.unfinished_events(&"Hi.".into());
    events.push(json!({"type": "response.completed", "response": {"output": []}}).to_string());
    let without_done = events.iter().filter(|event| !event.contains("output_item.done"));
    for response in [Response::events(&events), Response::events(without_done)] {
        assert_eq!(case.run(chat(), [response]).await.result.unwrap(), "Hi.");
    }
}

#[tokio::test]
async fn a_failure_inside_a_200_is_classed_by_its_code() {
    for case in cases_of(Format::Responses) {
        for (code, kind) in [
            ("server_error", None),
            ("rate_limit_exceeded", None),
            ("bio_policy", Some(ErrorKind::Refused)),
            ("invalid_prompt", Some(ErrorKind::Refused)),
            ("invalid_image", Some(ErrorKind::Rejected)),
            ("context_length_exceeded", Some(ErrorKind::Rejected)),
        ] {
            let error = json!({"code": code, "message": "No."});
            let mut failures =
                vec![respond(case, &json!({"status": "failed", "output": [], "error": error}))];
            if case.streams {
                failures.push(Response::events([
                    json!({"type": "error", "code": code, "message": "No."}),
                ]));
                failures.push(Response::events([json!({"type": "error", "error": error})]));
            }
            for failure in failures {
                let run = case.run(chat(), [failure, case.reply("Hi.")]).await;
                assert_eq!(run.result.err().map(|error| error.kind()), kind, "{code}");
            }
        }
    }
}

#[tokio::test]
async fn a_reply_that_fills_its_limit_is_cut_off_whatever_its_status() {
    let case = Case { format: Format::Responses, streams: false };
    let server = Server::script([case.reply("Thirty tokens")]);
    for (limit, stop) in [(30, Stop::CutOff { default_limit: None }), (31, Stop::Done)] {
        let mut request = Request::default();
        request.max_tokens = Some(limit);
        assert_eq!(send(&server.model(case.name()), &request).await.unwrap().stop, stop);
    }
}

#[tokio::test]
async fn all_but_a_one_off_input_is_cached() {
    for case in cases_of(Format::Responses) {
        let prompt = Prompt::new().user("One.").assistant("Two.").user("Three.");
        let run = case.run(chat().conversation(prompt), [case.reply("Hi.")]).await;
        let items = run.sent[0]["input"].as_array().unwrap().iter();
        let marked: Vec<_> = items.map(|item| item.to_string().contains("breakpoint")).collect();
        assert_eq!(marked, [true, true, false, false]);

        let with_tools = case.run(chat().tools(weather()), [case.reply("Hi.")]).await;
        assert!(!with_tools.sent[0].to_string().contains("prompt_cache"));
    }
}

/// A server whose model takes tools only through Responses.
fn reasoning_server(case: Case) -> Server {
    Server::with(move |request| {
        if request.path == "/responses" {
            let has_result = request.body.contains("function_call_output");
            return case.reply(if has_result {
                "Wet.".into()
            } else {
                Said::calling(&[("a", "{}")])
            });
        }
        let message = "Function tools with reasoning_effort are not supported. Use /v1/responses.";
        Response::new(400, json!({"error": {"message": message, "param": "reasoning_effort"}}))
    })
}

#[tokio::test]
async fn tools_move_to_responses_when_the_server_says_so_and_keep_their_effort() {
    for case in cases_of(Format::Responses) {
        let server = reasoning_server(case);
        let model =
            server.builder("openai/m").extra_body("reasoning_effort", "low").build().unwrap();
        let run = case.run_on(&model, chat().tools(weather())).await;

        assert_eq!(run.result.unwrap(), "Wet.");
        assert_eq!(
            run.report.attempts[0].reply.as_ref().unwrap().adaptations,
            [Adaptation::ResponsesApi]
        );
        let body = server.bodies().pop().unwrap();
        assert_eq!(
            (&body["reasoning"], body.get("reasoning_effort")),
            (&json!({"effort": "low"}), None)
        );
    }
}

#[tokio::test]
async fn reasoning_is_not_switched_off_to_stay_on_chat_completions() {
    let case = Case { format: Format::Responses, streams: false };
    let server = reasoning_server(case);
    let run = case.run_on(&server.model("openai-chat/m"), chat().tools(weather())).await;
    assert_eq!((run.result.unwrap_err().kind(), server.requests().len()), (ErrorKind::Rejected, 1));
}

#[tokio::test]
async fn if_the_other_api_fails_too_the_error_tells_of_both() {
    let case = Case { format: Format::OpenAi, streams: false };
    let refusal = Response::error(400, "Tools need /v1/responses, so no 'Hello'");
    let run = case.run(chat().tools(weather()), [refusal, Response::new(404, "")]).await;
    let shown = run.result.unwrap_err().to_string();
    assert!(shown.contains("HTTP 404") && shown.contains("/v1/responses, so no '…'"), "{shown}");
}
