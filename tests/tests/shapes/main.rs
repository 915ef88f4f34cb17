//! Shapes in the loop and on the wire. What a shape is by itself is tested in `contract-reader`.

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Result, Shape, contract};
use contract_tests::server::{Response, Server};
use schemars::{JsonSchema, Schema, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Invoice {
    id: String,
    total: f64,
    paid: bool,
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Item {
    sku: String,
    qty: u32,
    unit_price: f64,
}

#[tokio::test(start_paused = true)]
async fn labels_are_shown_enforced_and_listed_in_a_remedy() {
    /// Label the ticket.
    #[contract(schema = labelled(labels), skip(labels))]
    async fn label(ticket: &str, labels: &[&str]) -> Result<Vec<String>>;

    fn labelled(labels: &[&str]) -> Schema {
        json_schema!({"type": "array", "items": {"enum": labels}})
    }

    let script = Script::new([r#"["sales"]"#, r#"["billing"]"#]);
    let labels = label("I paid twice.", &["billing", "bug"]).using(&script).await.unwrap();
    assert_eq!(labels, ["billing"]);
    let requests = script.requests();
    assert!(requests[0].system.ends_with(r#"("billing" | "bug")[]"#));
    assert!(requests[1].turns.last().unwrap().text().contains(r#""billing" | "bug""#));
}

#[tokio::test]
async fn a_faulty_schema_is_a_config_error_before_any_request() {
    let server = Server::script([Response::chat("1")]);
    let cases = [
        (json_schema!({"maxlength": 3}), "`maxlength` at `#` is not a keyword"),
        (
            json_schema!({"$ref": format!("{}/schema.json", server.url())}),
            "nothing is ever fetched",
        ),
        (json_schema!({"type": "string"}), "that the return type allows too"),
    ];
    for (schema, expected) in cases {
        let contract = Contract::<u8>::new("Answer.").model(server.model("openai/m"));
        let error = contract.schema(schema).ask().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(expected), "{error}");
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn each_provider_is_sent_the_type_and_the_schema_in_its_own_dialect() {
    let chat = "/response_format/json_schema/schema";
    let cases = [
        ("openai", chat, json!({"type": "integer", "minimum": 0, "exclusiveMaximum": 9})),
        ("llamacpp", chat, json!({"type": "integer", "minimum": 0, "maximum": 9})),
        ("anthropic", "/output_config/format/schema", json!({"type": "integer"})),
        (
            "gemini",
            "/generationConfig/responseJsonSchema",
            json!({"type": "integer", "minimum": 0, "maximum": 9}),
        ),
    ];
    for (provider, place, expected) in cases {
        let server = Server::script([Response::error(404, "no such model")]);
        let schema = json_schema!({"properties": {"qty": {"exclusiveMaximum": 9}}});
        let contract =
            Contract::<Item>::new("Answer.").model(server.model(&format!("{provider}/m")));
        assert!(contract.schema(schema).ask().await.is_err());
        assert_eq!(server.bodies()[0].pointer(place).unwrap()["properties"]["qty"], expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_null_in_a_patch_takes_an_optional_field_back() {
    let schema =
        json_schema!({"items": {"properties": {"name": {}, "retries": {"type": "integer"}}}});
    let good = json!({"name": "a rather long name"});
    let mut items = vec![good.clone(); 20];
    items.push(json!({"name": "a rather long name", "retries": "unknown"}));
    let script = Script::new([json!(items).to_string(), r#"{"/20/retries": null}"#.into()]);
    let contract = Contract::<Value>::new("Answer.").schema(schema).model(&script).tries(1);
    assert_eq!(contract.ask().await.unwrap()[20], good);
}

#[tokio::test]
async fn it_takes_few_tokens() {
    /// Extract the invoice.
    #[contract]
    async fn extract(text: &str) -> Result<Invoice>;

    let script = Script::new([r#"{"id": "1", "total": 0, "paid": true, "items": []}"#]);
    extract("Invoice 1").using(&script).await.unwrap();
    let encoding = tiktoken_rs::o200k_base().unwrap();
    let tokens = |text: &str| encoding.encode_ordinary(text).len();
    let request = &script.requests()[0];
    let (system, user) = (tokens(&request.system), tokens(&request.turns[0].text()));
    assert!(system + user <= 69, "{system} + {user}");

    let shape = Shape::of::<Invoice>().unwrap();
    assert!(tokens(shape.notation()) * 3 < tokens(&shape.schema().to_string()) * 2);
}
