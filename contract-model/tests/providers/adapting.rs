//! A server refuses a part of the request that can be done without.

use std::time::Duration;

use contract_runtime::model::Adaptation;
use contract_runtime::{Contract, ErrorKind};
use contract_tests::fixtures::{ADA, ada};
use contract_tests::server::{Response, Server};
use serde_json::json;

use crate::formats::{End, Format, Said};
use crate::schemas::{PAGE, page, schema};
use crate::{Case, Run, cases, cases_of, chat, person};

/// A server that gives `refusal` to any request that has `part`.
fn refusing(case: Case, part: &'static str, refusal: Response) -> Server {
    Server::with(move |request| {
        if request.body.contains(part) || request.path.contains(part) {
            return refusal.clone();
        }
        let streams = request.body.contains(r#""stream""#) || request.path.contains("stream");
        Case { streams, ..case }.reply(ADA)
    })
}

fn adaptations<T>(run: &Run<T>) -> &[Adaptation] {
    &run.report.attempts.last().unwrap().reply.as_ref().unwrap().adaptations
}

/// Asks three times of a server that complains of `part`. Each call must report `adaptation`, and
/// only the first two may draw the complaint. Gives the last body.
async fn learns(
    case: Case,
    contract: Contract<'_, String>,
    (part, complaint): (&'static str, &str),
    adaptation: Adaptation,
) -> String {
    let server = refusing(case, part, Response::error(400, complaint));
    for _ in 0..3 {
        let run = case.run_on(&server.model(case.name()), contract.clone().tries(0)).await;
        assert_eq!(adaptations(&run), std::slice::from_ref(&adaptation));
        assert_eq!(run.result.unwrap(), ADA);
    }
    assert_eq!(server.requests().len(), 5);
    server.requests().pop().unwrap().body
}

fn without(field: &str) -> Adaptation {
    Adaptation::Without(field.into())
}

#[tokio::test]
async fn a_system_turn_moves_into_the_first_user_turn() {
    for case in cases() {
        let complaint = case.pick([
            "Unsupported value: 'messages[0].role' does not support 'system' with this model.",
            "System role not supported",
            "Developer instruction is not enabled for this model",
            "Ungültiger Wert: 'system'",
        ]);
        let body = learns(case, chat(), ("\"system", complaint), Adaptation::NoSystemTurn).await;
        assert!(body.find("Be brief.").unwrap() < body.find("Hello.").unwrap());
    }
}

#[tokio::test]
async fn a_temperature_is_left_out_and_other_options_stay() {
    for case in cases() {
        let refusal = ("temperature", "`temperature` may only be 1 unless `max_tokens` is unset");
        let contract = chat().temperature(0.0).max_tokens(5000);
        assert!(learns(case, contract, refusal, without("temperature")).await.contains("5000"));
    }
}

#[tokio::test]
async fn a_param_or_a_location_is_enough() {
    let case = Case { format: Format::OpenAi, streams: false };
    let echo = json!({"temperature": 0.5, "messages": [{"role": "system"}]});
    for (status, error) in [
        (400, json!({"error": {"message": "No.", "param": "seed"}})),
        (422, json!({"detail": [{"input": echo, "loc": ["body", "seed"]}]})),
        (400, json!({"error": {"metadata": {"raw": r#"{"error": {"param": "seed"}}"#}}})),
    ] {
        let server = refusing(case, "seed", Response::new(status, error));
        let run = case.run_on(&server.model(case.name()), person().seed(1).temperature(0.5)).await;
        assert_eq!(adaptations(&run), [without("seed")]);
    }
}

#[tokio::test]
async fn the_limit_goes_under_its_older_name() {
    for case in cases_of(Format::OpenAi) {
        let refusal = ("max_completion_tokens", "Unrecognized argument: max_completion_tokens");
        let body = learns(case, chat().max_tokens(9), refusal, Adaptation::OtherLimitName).await;
        assert!(body.contains(r#""max_tokens":9"#));
    }
}

#[tokio::test]
async fn our_limit_comes_down_to_the_models_cap() {
    for case in cases_of(Format::Anthropic) {
        for (complaint, cap) in [
            ("max_tokens: 16000 > 8192, the maximum for claude-3-5-haiku-20241022", 8192),
            ("max_tokens: out of range", 8000),
        ] {
            let body =
                learns(case, chat(), ("16000", complaint), Adaptation::TokenLimit(cap)).await;
            assert!(body.contains(&format!(r#""max_tokens":{cap}"#)));
        }
    }
}

#[tokio::test]
async fn cache_marks_are_left_out() {
    for case in cases_of(Format::Responses) {
        let refusal = ("prompt_cache", "Unknown: input[0].content[0].prompt_cache_breakpoint");
        learns(case, chat(), refusal, without("prompt_cache_options")).await;
    }
    for case in cases_of(Format::Anthropic) {
        let refusal = ("cache_control", "system.0.cache_control: Extra inputs are not permitted");
        learns(case, chat(), refusal, without("cache_control")).await;
    }
}

#[tokio::test]
async fn a_stream_goes_without_options_or_not_at_all() {
    let case = Case { format: Format::OpenAi, streams: true };
    let refusal = ("stream_options", "Unknown parameter: stream_options");
    let body = learns(case, chat(), refusal, without("stream_options")).await;
    assert!(body.contains(r#""stream":true"#));
    for case in cases().filter(|case| case.streams) {
        let refusal = ("stream", "Your organization must be verified to stream this model.");
        learns(case, chat(), refusal, Adaptation::NoStream).await;
    }
}

#[tokio::test]
async fn a_schema_that_is_refused_twice_is_not_sent_again_and_others_still_are() {
    for case in cases() {
        for (status, complaint) in [(400, "Invalid schema"), (400, "No."), (500, "Oops")] {
            let server = Server::with(move |request| match schema(case, &request.json()) {
                Some(schema) if schema["properties"]["age"].is_object() => {
                    Response::error(status, complaint)
                }
                Some(_) => case.reply(PAGE),
                None => case.reply(ADA),
            });
            let model = server.model(case.name());
            for _ in 0..3 {
                let run = case.run_on(&model, person().tries(0)).await;
                assert_eq!(adaptations(&run), [Adaptation::NoSchema]);
                assert_eq!(run.result.unwrap(), ada());
            }
            case.run_on(&model, page()).await.result.unwrap();

            let bodies = server.bodies().into_iter();
            let sent: String =
                bodies.map(|it| if schema(case, &it).is_some() { 'S' } else { '-' }).collect();
            assert_eq!(sent, if status == 500 { "SS-SS--S" } else { "S-S--S" });
        }
    }
}

#[tokio::test]
async fn a_refusal_is_forgotten_in_time() {
    let case = Case { format: Format::OpenAi, streams: false };
    let server = refusing(case, "seed", Response::error(400, "seed"));
    let model = server.model(case.name());
    for (wait, requests) in [(0, 2), (0, 4), (0, 5), (601, 7)] {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(wait)).await;
        tokio::time::resume();
        case.run_on(&model, chat().seed(wait)).await.result.unwrap();
        assert_eq!(server.requests().len(), requests);
    }
}

#[tokio::test]
async fn a_passing_fault_changes_nothing_whatever_it_mentions() {
    for case in cases() {
        let fault = || Response::error(500, "streaming the system prompt broke the schema");
        let server = Server::script([fault(), case.reply(ADA)]);
        for _ in 0..2 {
            assert_eq!(adaptations(&case.run_on(&server.model(case.name()), person()).await), []);
        }
        assert!(server.bodies().iter().all(|body| *body == server.bodies()[0]));
    }
}

#[tokio::test]
async fn faults_with_a_success_between_them_do_not_add_up_to_a_refusal() {
    for case in cases() {
        let (fault, reply) = (Response::error(500, "Oops"), case.reply(ADA));
        let server = Server::script([&fault, &reply, &fault, &reply].map(Response::clone));
        for _ in 0..2 {
            assert_eq!(adaptations(&case.run_on(&server.model(case.name()), person()).await), []);
        }
    }
}

#[tokio::test]
async fn refusals_with_successes_between_them_teach_nothing() {
    let case = Case { format: Format::OpenAi, streams: false };
    let (refusal, hi) = (Response::error(400, "seed"), case.reply("Hi."));
    let server = Server::script([&refusal, &hi, &hi, &refusal, &hi, &hi].map(Response::clone));
    for _ in 0..4 {
        case.run_on(&server.model(case.name()), chat().seed(1)).await.result.unwrap();
    }
    assert_eq!(server.bodies()[5]["seed"], 1);
}

#[tokio::test]
async fn a_change_that_did_not_help_is_not_kept() {
    for case in cases() {
        let server = Server::script([Response::error(400, "The system prompt is rude")]);
        for _ in 0..3 {
            let error = case.run_on(&server.model(case.name()), chat()).await.result.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Rejected);
        }
        assert_eq!((server.bodies().len(), &server.bodies()[4]), (6, &server.bodies()[0]));
    }
}

#[tokio::test]
async fn a_reply_of_endless_whitespace_loses_the_schema() {
    for case in cases() {
        let blank = Said { end: End::CutOff, ..format!("{{{}", " \n".repeat(200)).as_str().into() };
        let run = case.run(person().tries(0), [case.reply(blank), case.reply(ADA)]).await;

        assert_eq!(
            (adaptations(&run), run.report.usage().total()),
            (&[Adaptation::NoSchema][..], 260)
        );
        assert_eq!((run.result.unwrap(), schema(case, &run.sent[1])), (ada(), None));
    }
    let case = Case { format: Format::OpenAi, streams: true };
    let blank =
        format!("data: {}\n\n", json!({"choices": [{"delta": {"content": " ".repeat(99)}}]}));
    let endless = Response::chunks([""]).then_repeat(blank, Duration::from_millis(1));
    assert_eq!(
        case.run(person().tries(0), [endless, case.reply(ADA)]).await.result.unwrap(),
        ada()
    );
}

#[tokio::test]
async fn an_overlong_prompt_is_not_blamed_on_its_parts() {
    for case in cases() {
        let complaint = "Maximum context length is 8: 5 in the system message, 5 in the schema";
        assert_eq!(case.run(person(), [Response::error(400, complaint)]).await.sent.len(), 1);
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

#[tokio::test]
async fn digits_in_a_string_are_no_clipped_integer() {
    let case = Case { format: Format::OpenAi, streams: false };
    let cards = Contract::<Vec<String>>::new("Copy.").conversation("…");
    let reply = case.reply(r#"["card \"a\": 4111111111111111"]"#).header("server", "llama.cpp");
    assert_eq!(case.run(cards, [reply]).await.sent.len(), 1);
}
