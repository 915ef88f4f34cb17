//! What goes on the wire.

use contract_runtime::{Contract, ErrorKind, Media, Prompt};
use contract_tests::server::{KEY, Server};
use serde_json::{Value, json};

use crate::formats::Format;
use crate::{Case, cases, cases_of, chat};

fn turns(case: Case, body: &Value) -> &[Value] {
    let turns = body[case.pick(["messages", "messages", "contents"])].as_array().unwrap();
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
            }),
        ]);
        if case.streams && case.format != Format::Gemini {
            expected["stream"] = true.into();
        }
        if case.streams && case.format == Format::OpenAi {
            expected["stream_options"] = json!({"include_usage": true});
        }
        assert_eq!(request.json(), expected);

        let verb = if case.streams { "streamGenerateContent?alt=sse" } else { "generateContent" };
        let gemini = format!("/v1beta/models/test:{verb}");
        assert_eq!(request.path, case.pick(["/chat/completions", "/v1/messages", &gemini]));
        let key = request.header(case.pick(["authorization", "x-api-key", "x-goog-api-key"]));
        assert_eq!(key.unwrap(), case.pick(["Bearer ", "", ""]).to_owned() + KEY);
        assert_eq!(
            request.header("anthropic-version"),
            case.pick([None, Some("2023-06-01"), None])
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
        assert_eq!(options["seed"].as_u64(), case.pick([Some(7), None, Some(7)]));
        assert_eq!(
            options[case.pick(["max_completion_tokens", "max_tokens", "maxOutputTokens"])],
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

        let roles = ["user", case.pick(["assistant", "assistant", "model"])];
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
async fn images_and_pdfs_go_as_bytes_or_by_address() {
    for case in cases() {
        let server = Server::script([case.reply("Hi.")]);
        let url = format!("{}/cat.png", server.url());
        let prompt = Prompt::new()
            .user(Media::bytes("image/png", "png"))
            .user(Media::url("image/png", &url))
            .user(Media::bytes("application/pdf", "pdf"))
            .user("What are these?");
        case.run_on(&server.model(case.name()), chat().conversation(prompt)).await.result.unwrap();

        let file =
            json!({"filename": "document.pdf", "file_data": "data:application/pdf;base64,cGRm"});
        let source = |kind, data| json!({"type": "base64", "media_type": kind, "data": data});
        let expected = case.pick([
            json!([
                {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}},
                {"type": "image_url", "image_url": {"url": url}},
                {"type": "file", "file": file},
                {"type": "text", "text": "What are these?"},
            ]),
            json!([
                {"type": "image", "source": source("image/png", "cG5n")},
                {"type": "image", "source": {"type": "url", "url": url}},
                {"type": "document", "source": source("application/pdf", "cGRm")},
                {"type": "text", "text": "What are these?"},
            ]),
            json!([
                {"inlineData": {"mimeType": "image/png", "data": "cG5n"}},
                {"fileData": {"mimeType": "image/png", "fileUri": url}},
                {"inlineData": {"mimeType": "application/pdf", "data": "cGRm"}},
                {"text": "What are these?"},
            ]),
        ]);
        let [body] = &server.bodies()[..] else { panic!("the image must not be fetched") };
        assert_eq!(turns(case, body)[0][case.pick(["content", "content", "parts"])], expected);
    }
}

#[tokio::test]
async fn media_as_an_argument_is_a_part_and_not_text() {
    for case in cases() {
        let photo = Media::bytes("image/png", "png");
        let contract = Contract::<String>::new("Describe.").input("photo", &photo);
        let sent = case.run(contract, [case.reply("Hi.")]).await.sent[0].to_string();

        assert_eq!(sent.matches("cG5n").count(), 1);
        assert!(sent.contains(case.pick([r#""image_url":"#, r#""source":"#, r#""inlineData":"#])));
    }
}

#[tokio::test]
async fn openai_cannot_fetch_a_pdf_and_says_so() {
    for case in cases_of(Format::OpenAi) {
        let server = Server::script([case.reply("Hi.")]);
        let pdf = Media::url("application/pdf", server.url());
        let contract = chat().conversation(Prompt::new().user(pdf));
        let run = case.run_on(&server.model(case.name()), contract.clone()).await;

        assert_eq!(
            (run.result.unwrap_err().kind(), server.requests().len()),
            (ErrorKind::Config, 0)
        );
        case.run_on(&server.model("openrouter/a/b"), contract).await.result.unwrap();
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
