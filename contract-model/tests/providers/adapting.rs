//! A server refuses a part of the request that can be done without.

use contract_runtime::{Contract, ErrorKind};
use contract_tests::server::{Response, Server};

use crate::formats::Format;
use crate::{Case, cases, cases_of, chat, weather};

/// Asks twice of a server that complains of any request that has `part`. Only the first request
/// must have it. Gives the last.
async fn learns(
    case: Case,
    contract: Contract<'_, String>,
    part: &'static str,
    complaint: &'static str,
) -> String {
    let server = Server::with(move |request| {
        let streams = case.streams
            && (request.body.contains(r#""stream""#) || request.path.contains("stream"));
        if request.body.contains(part) {
            Response::error(400, complaint)
        } else {
            Case { streams, ..case }.reply("Hi.")
        }
    });
    for _ in 0..2 {
        let run = case.run_on(&server.model(case.name()), contract.clone().tries(0)).await;
        assert_eq!(run.result.unwrap(), "Hi.");
    }
    assert_eq!(server.requests().len(), 3);
    server.requests().pop().unwrap().body
}

#[tokio::test]
async fn a_system_turn_moves_into_the_first_user_turn() {
    for case in cases() {
        let complaint = case.pick([
            "Unsupported value: 'messages[0].role' does not support 'system' with this model.",
            "System role not supported",
            "Developer instruction is not enabled for this model",
        ]);
        let body = learns(case, chat(), "\"system", complaint).await;
        assert!(body.find("Be brief.").unwrap() < body.find("Hello.").unwrap());
    }
}

#[tokio::test]
async fn the_limit_goes_under_its_older_name() {
    for case in cases_of(Format::OpenAi) {
        let complaint = "Unrecognized request argument supplied: max_completion_tokens";
        let body = learns(case, chat().max_tokens(9), "max_completion_tokens", complaint).await;
        assert!(body.contains(r#""max_tokens":9"#));
    }
}

#[tokio::test]
async fn a_stream_goes_without_options_or_not_at_all() {
    let case = Case { format: Format::OpenAi, streams: true };
    let body = learns(case, chat(), "stream_options", "Unknown parameter: stream_options").await;
    assert!(body.contains(r#""stream":true"#));
    learns(case, chat(), "stream", "Your organization must be verified to stream this model.")
        .await;
}

#[tokio::test]
async fn tools_go_with_reasoning_off_where_they_must() {
    for case in cases_of(Format::OpenAi) {
        let complaint =
            "Function tools with reasoning_effort are not supported in /v1/chat/completions.";
        let run = case
            .run(chat().tools(weather()), [Response::error(400, complaint), case.reply("Hi.")])
            .await;

        assert_eq!(run.result.unwrap(), "Hi.");
        assert_eq!(
            (run.sent[0].get("reasoning_effort"), &run.sent[1]["reasoning_effort"]),
            (None, &"none".into())
        );
    }
}

#[tokio::test]
async fn a_change_that_did_not_help_is_not_kept() {
    for case in cases() {
        let complaint = || Response::error(400, "The system prompt is rude");
        let server = Server::script([complaint(), complaint(), case.reply("Hi.")]);
        let model = server.model(case.name());

        assert_eq!(
            case.run_on(&model, chat()).await.result.unwrap_err().kind(),
            ErrorKind::Rejected
        );
        case.run_on(&model, chat()).await.result.unwrap();
        assert_eq!(server.bodies()[2], server.bodies()[0]);
    }
}

#[tokio::test]
async fn an_overlong_prompt_is_not_blamed_on_its_parts() {
    for case in cases() {
        let complaint = "Maximum context length is 8: 5 in the system message, 5 in the schema";
        assert_eq!(
            case.run(crate::person(), [Response::error(400, complaint)]).await.sent.len(),
            1
        );
    }
}

#[tokio::test]
async fn an_integer_that_a_grammar_may_have_clipped_is_asked_for_without_it() {
    for case in cases_of(Format::OpenAi) {
        let ids = || Contract::<Vec<u64>>::new("Copy the ids.").conversation("…").tries(0);
        let clipped = || case.reply("[7, 1844674407370955]");
        let whole = case.reply("[7, 18446744073709551615]");

        let run = case.run(ids(), [clipped().header("server", "llama.cpp"), whole]).await;
        assert_eq!(run.result.unwrap(), [7, u64::MAX]);
        assert!(run.sent[1].get("response_format").is_none());
        assert_eq!(run.seen.contains(&None), case.streams);
        assert_eq!(case.run(ids(), [clipped()]).await.result.unwrap()[1], 1_844_674_407_370_955);
    }
}
