//! What goes on the wire.

use contract_runtime::Prompt;
use contract_tests::server::{KEY, Server};
use serde_json::{Value, json};

use crate::formats::Format;
use crate::{Case, cases, cases_of, chat};

pub(crate) fn turns(case: Case, body: &Value) -> &[Value] {
    let turns = body[case.pick(["messages", "messages", "contents", "input"])].as_array().unwrap();
    &turns[usize::from(turns[0]["role"] == "system")..]
}

#[tokio::test]
async fn the_least_request_has_nothing_that_was_not_asked_for() {
    for case in cases() {
        let server = Server::script([case.reply("Hi.")]);
        let run = case.run_on(&server.model(case.name()), chat()).await;
        let (request, system) = (&server.requests()[0], &run.report.attempts[0].request.system);

        let mut expected = case.pick([
            json!({"model": "test", "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": "Hello."},
            ]}),
            json!({
                "model": "test",
                "max_tokens": 16_000,
                "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                "messages": [{"role": "user", "content": [{"type": "text", "text": "Hello."}]}],
            }),
            json!({
                "systemInstruction": {"parts": [{"text": system}]},
                "contents": [{"role": "user", "parts": [{"text": "Hello."}]}],
                "generationConfig": {},
            }), json!({
                "model": "test",
                "store": false,
                "prompt_cache_options": {"mode": "explicit"},
                "input": [
                    {"type": "message", "role": "system", "content": [
                        {"type": "input_text", "text": system, "prompt_cache_breakpoint": {"mode": "explicit"}},
                    ]},
                    {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hello."}]},
                ],
            })]);
        if case.streams && case.format != Format::Gemini {
            expected["stream"] = true.into();
        }
        if case.streams && case.format == Format::OpenAi {
            expected["stream_options"] = json!({"include_usage": true});
        }
        assert_eq!(request.json(), expected);

        let verb = if case.streams { "streamGenerateContent?alt=sse" } else { "generateContent" };
        let gemini = format!("/v1beta/models/test:{verb}");
        assert_eq!(
            request.path,
            case.pick(["/chat/completions", "/v1/messages", &gemini, "/responses"])
        );
        let key = request.header(case.pick([
            "authorization",
            "x-api-key",
            "x-goog-api-key",
            "authorization",
        ]));
        assert_eq!(key.unwrap(), case.pick(["Bearer ", "", "", "Bearer "]).to_owned() + KEY);
        assert_eq!(
            request.header("anthropic-version"),
            case.pick([None, Some("2023-06-01"), None, None])
        );
        assert_eq!(request.header("content-type"), Some("application/json"));
    }
}

#[tokio::test]
async fn sampling_options_go_under_each_formats_names() {
    for case in cases() {
        let contract = chat().temperature(0.25).seed(7).max_tokens(50);
        let body = &case.run(contract, [case.reply("Hi.")]).await.sent[0];
        let options = body.get("generationConfig").unwrap_or(body);

        assert_eq!(options["temperature"], 0.25);
        assert_eq!(options["seed"].as_u64(), case.pick([Some(7), None, Some(7), None]));
        assert_eq!(
            options[case.pick([
                "max_completion_tokens",
                "max_tokens",
                "maxOutputTokens",
                "max_output_tokens"
            ])],
            50
        );
    }
}

#[tokio::test]
async fn turns_alternate_from_a_users_to_a_users_and_none_is_empty() {
    let prompt = Prompt::new().assistant("One.").user("Two.").assistant(" \n").user("Three.");
    let prompt = prompt.assistant("Four.").user("").assistant("Five.").user("Six.");
    for case in cases() {
        let run = case.run(chat().conversation(&prompt), [case.reply("Hi.")]).await;
        let turns = turns(case, &run.sent[0]);

        let roles = ["user", case.pick(["assistant", "assistant", "model", "assistant"])];
        assert_eq!(turns.len(), 7);
        assert!(turns.iter().zip(roles.iter().cycle()).all(|(turn, role)| turn["role"] == *role));
        let joined = turns[2].to_string();
        assert!(joined.contains("Two.") && joined.contains("Three."));
        assert!(!json!(turns).to_string().contains(r#""""#), "{turns:?}");
    }
}

#[tokio::test]
async fn anthropic_caches_all_but_the_last_turn() {
    for case in cases_of(Format::Anthropic) {
        let prompt = Prompt::new().user("One.").assistant("Two.").user("Three.");
        let run = case.run(chat().conversation(prompt), [case.reply("Hi.")]).await;
        let turns = turns(case, &run.sent[0]).iter();
        let marked: Vec<_> =
            turns.map(|turn| turn["content"][0]["cache_control"].is_object()).collect();
        assert_eq!(marked, [false, true, false]);
    }
}

#[tokio::test]
async fn the_builder_adds_headers_and_fields_and_takes_a_client() {
    for case in cases() {
        let server = Server::script([case.reply("Hi.")]);
        let headers =
            [(reqwest::header::FROM, "own client".parse().unwrap())].into_iter().collect();
        let client = |client: reqwest::ClientBuilder| client.no_proxy().default_headers(headers);
        let builder = case.builder(&server).header("User-Agent", "mine").client(client);
        let builder = builder.extra_body("generationConfig", json!({"topK": 3}));
        let model = builder.extra_body("model", Value::Null).build().unwrap();
        case.run_on(&model, chat().max_tokens(9)).await.result.unwrap();

        let request = &server.requests()[0];
        assert_eq!(request.header("user-agent"), Some("mine"));
        assert_eq!(request.header("from"), Some("own client"));
        let merged = json!({"topK": 3, "maxOutputTokens": 9});
        let expected = if case.format == Format::Gemini { merged } else { json!({"topK": 3}) };
        assert_eq!(
            (&request.json()["generationConfig"], request.json().get("model")),
            (&expected, None)
        );
    }
}

#[tokio::test]
async fn a_models_name_cannot_change_the_address() {
    let case = Case { format: Format::Gemini, streams: false };
    let server = Server::script([case.reply("Hi.")]);
    case.run_on(&server.model("gemini/../x?y#z"), chat()).await.result.unwrap();
    assert_eq!(server.requests()[0].path, "/v1beta/models/..%2Fx%3Fy%23z:generateContent");
}
