//! Schemas that are known only at run time.

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Result, contract};
use contract_tests::server::{Response, Server};
use schemars::{Schema, json_schema};
use serde_json::{Value, json};

use crate::{answer, schema};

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
async fn a_violation_lists_what_is_allowed_on_one_line_of_bounded_length() {
    let labels = (0..1000).map(|i| json!({"const": format!("label-{i}"), "description": "A\nB"}));
    let variants = (0..1000).map(
        |i| json!({"properties": {"kind": {"const": format!("label-{i}")}}, "required": ["kind"]}),
    );
    let cases = [
        (json!({"oneOf": Vec::from_iter(labels)}), json!("other")),
        (json!({"oneOf": Vec::from_iter(variants)}), json!({"kind": "other"})),
    ];
    for (json, reply) in cases {
        let error = answer(&json, &reply).await.unwrap_err();
        let rule = error.violations().iter().next().unwrap().rule();
        assert!(rule.contains(r#""label-0" | "label-1" | "#) && rule.contains(" more"), "{rule}");
        assert!(rule.len() < 1000 && !rule.contains('\n'), "{rule}");
    }
}

#[tokio::test]
async fn what_cannot_be_enforced_is_a_config_error_before_any_request() {
    let server = Server::script([Response::chat("1")]);
    let deep = (0..200).fold(json!({}), |inner, _| json!({"items": inner}));
    let choice =
        |i| json!({"anyOf": [{"required": [format!("a{i}")]}, {"required": [format!("b{i}")]}]});
    let cases = [
        (json!({"properties": {"a": {"if": {}}}}), "`if` at `#/properties/a` cannot be enforced"),
        (json!({"$defs": {"unused": {"contains": {}}}}), "`contains`"),
        (json!({"dependentRequired": {"a": ["b"]}}), "`dependentRequired`"),
        (json!({"not": {"type": "string"}}), "`not`"),
        (json!({"maxlength": 3}), "`maxlength` at `#` is not a keyword"),
        (json!({"minimum": "3"}), "must be a number"),
        (json!({"type": "text"}), "`type`"),
        (json!({"format": "iban"}), "\"iban\", which cannot be enforced"),
        (json!({"pattern": "^(?=a)"}), "look-around"),
        (json!({"$ref": format!("{}/schema.json", server.url())}), "nothing is ever fetched"),
        (json!({"$ref": "#/$defs/missing"}), "`$ref`"),
        (json!({"anyOf": [{"$ref": "#"}]}), "leads in a circle"),
        (json!({"enum": []}), "allows no value"),
        (json!({"items": {"minLength": 3, "maxLength": 2}, "minItems": 1}), "no value at `/0`"),
        (deep, "levels deep"),
        (json!({"allOf": Vec::from_iter((0..30).map(choice))}), "too many combinations"),
    ];
    for (json, expected) in cases {
        let contract = Contract::<Value>::new("Answer.").model(server.model("openai/m"));
        let error = contract.schema(schema(&json)).ask().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(expected), "{error}");
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn annotations_rule_nothing_out() {
    let json =
        json!({"type": "integer", "examples": [1], "deprecated": true, "x-widget": {"if": 1}});
    assert_eq!(answer(&json, &json!(2)).await.unwrap(), 2);
}
