//! When a native schema is sent, and where. The reader's tests cover what is in it.

use std::collections::BTreeMap;

use contract_runtime::Contract;
use contract_tests::fixtures::{ADA, TOO_OLD, ada};
use contract_tests::server::Server;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::formats::{Format, Said};
use crate::{Case, cases, cases_of, person, weather};

pub(crate) fn schema(case: Case, body: &Value) -> Option<&Value> {
    body.pointer(case.pick([
        "/response_format/json_schema/schema",
        "/output_config/format/schema",
        "/generationConfig/responseJsonSchema",
        "/text/format/schema",
    ]))
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(rename = "Page<{T}> of things")]
pub(crate) struct Page<T> {
    title: String,
    description: T,
    author: u8,
}

pub(crate) const PAGE: &str = r#"{"title": "T", "description": true, "author": 1}"#;

pub(crate) fn page() -> Contract<'static, Page<bool>> {
    Contract::new("Extract the page.").conversation("A page.")
}

#[tokio::test]
async fn it_goes_in_each_formats_envelope_with_its_fields_as_declared() {
    for case in cases() {
        let server = Server::script([case.reply(PAGE)]);
        let model = case.builder(&server).extra_body("user", "ada").build().unwrap();
        case.run_on(&model, page()).await.result.unwrap();
        let request = &server.requests()[0];
        let (body, properties) =
            (request.json(), request.body.split(r#""properties""#).nth(1).unwrap());

        let places = ["title", "description", "author"].map(|name| properties.find(name).unwrap());
        assert!(places.is_sorted(), "{properties}");
        let schema = schema(case, &body).unwrap();
        let (field, envelope) = case.pick([
            ("response_format", json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}})),
            ("output_config", json!({"format": {"type": "json_schema", "schema": schema}})),
            ("generationConfig", json!({"responseMimeType": "application/json", "responseJsonSchema": schema})), ("text", json!({"format": {"type": "json_schema", "name": "answer", "strict": true, "schema": schema}}))]);
        assert_eq!(body[field], envelope);
    }
}

#[tokio::test]
async fn a_map_is_never_closed() {
    for case in cases() {
        let contract = Contract::<BTreeMap<String, u8>>::new("Count.").conversation("a a");
        let run = case.run(contract, [case.reply(r#"{"a": 2}"#)]).await;

        assert_eq!(run.result.unwrap()["a"], 2);
        assert!(schema(case, &run.sent[0]).is_none_or(|it| it["additionalProperties"].is_object()));
    }
}

#[tokio::test]
async fn a_root_that_is_no_object_is_wrapped_where_it_must_be() {
    for case in cases() {
        let wrapped = r#"{"value": [1, 2]}"#;
        let reply = case.reply(case.pick([wrapped, wrapped, "[1, 2]", wrapped]));
        let run = case
            .run(Contract::<Vec<u8>>::new("Count.").conversation("Two.").tries(0), [reply])
            .await;

        assert_eq!(run.result.unwrap(), [1, 2]);
        assert_eq!(
            schema(case, &run.sent[0]).unwrap()["type"],
            case.pick(["object", "object", "array", "object"])
        );
    }
}

#[tokio::test]
async fn it_can_be_turned_off_and_the_answer_is_checked_either_way() {
    for case in cases() {
        for is_on in [true, false] {
            let server = Server::script([case.reply(TOO_OLD), case.reply(ADA)]);
            let model = case.builder(&server).native_output(is_on).build().unwrap();

            assert_eq!(case.run_on(&model, person()).await.result.unwrap(), ada());
            assert!(server.bodies().iter().all(|body| schema(case, body).is_some() == is_on));
        }
    }
}

#[tokio::test]
async fn none_is_sent_while_a_tool_may_be_called() {
    for case in cases() {
        let replies =
            [case.reply(Said::calling(&[("a", "{}")])), case.reply("Ada."), case.reply(ADA)];
        let run = case.run(person().tools(weather()), replies).await;
        let sent: Vec<_> = run.sent.iter().map(|body| schema(case, body).is_some()).collect();
        assert_eq!(sent, [false, false, true]);
    }
}

#[tokio::test]
async fn deepseek_gets_json_mode_and_the_word_that_it_needs() {
    for case in cases_of(Format::OpenAi) {
        let server = Server::script([case.reply(ADA)]);
        case.run_on(&server.model("deepseek/m"), person()).await.result.unwrap();
        let body = &server.bodies()[0];

        assert_eq!(body["response_format"], json!({"type": "json_object"}));
        assert!(body["messages"].to_string().contains("JSON"));
    }
}
