//! A run-time schema together with a return type.

use std::collections::BTreeMap;
use std::fmt::Debug;

use contract_reader::{Dialect, Shape, Violations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::random::oracle;
use crate::{native, read_by, shape};

trait Answer: DeserializeOwned + JsonSchema + Debug {}
impl<T: DeserializeOwned + JsonSchema + Debug> Answer for T {}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Priority {
    Low,
    High,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Triage {
    priority: Priority,
    /// What it is about.
    label: String,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Tree {
    #[schemars(range(max = 9))]
    size: u8,
    triage: Option<Triage>,
    children: Vec<Tree>,
}

fn labelled() -> Value {
    json!({"properties": {"label": {"enum": ["bug", "wish"]}}})
}

/// The shape that is asked for, and what becomes of the reply.
fn ask<T: Answer>(json: &Value, reply: &Value) -> (Shape, Result<T, Violations>) {
    let both = shape(json).narrowing::<T>().unwrap();
    let answer = read_by(&both, reply);
    (both, answer)
}

fn faults<T: Answer>(json: &Value, reply: &Value) -> Vec<String> {
    let (shape, answer) = ask::<T>(json, reply);
    assert!(!oracle(shape.schema()).is_valid(reply), "{}", shape.schema());
    answer.unwrap_err().iter().map(|fault| fault.pointer().to_owned()).collect()
}

fn refusal<T: Answer>(json: &Value) -> String {
    shape(json).narrowing::<T>().unwrap_err().to_string()
}

#[test]
fn a_schema_for_one_field_keeps_the_others_with_their_order_and_docs() {
    let reply = json!({"priority": "low", "label": "bug"});
    let (shape, answer) = ask::<Triage>(&labelled(), &reply);
    assert_eq!(answer.unwrap(), Triage { priority: Priority::Low, label: "bug".into() });
    assert_eq!(
        shape.notation(),
        "{\n \"priority\": \"low\" | \"high\",\n \"label\": \"bug\" | \"wish\" // What it is about.\n}"
    );
    assert!(oracle(shape.schema()).is_valid(&reply));
    let wrong = json!({"priority": "soon", "label": "sales"});
    assert_eq!(faults::<Triage>(&labelled(), &wrong), ["/priority", "/label"]);
}

#[test]
fn the_native_schema_has_both() {
    let both = shape(&labelled()).narrowing::<Triage>().unwrap();
    assert_eq!(
        native(&both, Dialect::OpenAiStrict).unwrap()["properties"],
        json!({
            "priority": {"type": "string", "enum": ["low", "high"]},
            "label": {"type": "string", "enum": ["bug", "wish"]},
        })
    );
}

#[test]
fn each_reference_is_resolved_in_its_own_document() {
    let json = json!({
        "properties": {
            "size": {"minimum": 2},
            "triage": {"$ref": "#/$defs/Priority"},
            "children": {"items": {"$ref": "#"}},
        },
        "$defs": {"Priority": labelled()},
    });
    let tree = |size, label, children: &[Value]| json!({"size": size, "triage": {"priority": "low", "label": label}, "children": children});
    let good = tree(2, "bug", &[tree(9, "wish", &[])]);
    let (shape, answer) = ask::<Tree>(&json, &good);
    assert_eq!(answer.unwrap().children[0].size, 9);
    assert!(oracle(shape.schema()).is_valid(&good));
    let bad = tree(10, "bug", &[tree(1, "sales", &[])]);
    let places = ["/size", "/children/0/size", "/children/0/triage/label"];
    assert_eq!(faults::<Tree>(&json, &bad), places);
}

#[test]
fn a_types_own_schema_changes_nothing() {
    let json = schemars::schema_for!(Triage).to_value();
    let (shape, _) = ask::<Triage>(&json, &json!({}));
    assert_eq!(shape.notation(), Shape::of::<Triage>().unwrap().notation());
}

#[test]
fn an_option_may_always_be_null() {
    let labels = json!({"enum": ["bug", "wish"]});
    let (shape, answer) = ask::<Option<String>>(&labels, &Value::Null);
    assert_eq!((shape.notation(), answer.unwrap()), (r#""bug" | "wish" | null"#, None));
    assert!(oracle(shape.schema()).is_valid(&Value::Null));
    assert_eq!(ask::<Option<String>>(&labels, &json!("bug")).1.unwrap().unwrap(), "bug");
    assert_eq!(faults::<Option<String>>(&labels, &json!("sales")), [""]);

    assert_eq!(ask::<Option<Value>>(&labels, &Value::Null).1.unwrap(), None);
    assert_eq!(faults::<Value>(&labels, &Value::Null), [""]);
    assert_eq!(faults::<String>(&labels, &Value::Null), [""]);

    let (shape, answer) = ask::<Option<Triage>>(&labelled(), &Value::Null);
    assert_eq!(answer.unwrap(), None);
    assert!(shape.notation().starts_with('{') && shape.notation().ends_with("} | null"));
    let wrong = json!({"priority": "low", "label": "sales"});
    assert_eq!(faults::<Option<Triage>>(&labelled(), &wrong), ["/label"]);
}

#[test]
fn a_map_keeps_its_rules_for_other_keys_if_it_has_any() {
    let json = json!({"properties": {"a": {"minimum": 1}}, "required": ["a"]});
    let (shape, _) = ask::<BTreeMap<String, Value>>(&json, &json!({"a": 1}));
    assert_eq!(shape.notation(), r#"{"a": number (>= 1)}"#);
    let reply = json!({"a": 0, "b": 256});
    assert_eq!(faults::<BTreeMap<String, u8>>(&json, &reply), ["/a", "/b"]);
}

#[test]
fn a_format_is_strict_only_where_the_run_time_schema_names_it() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Dated {
        #[schemars(extend("format" = "date"))]
        on: String,
    }
    let reply = json!({"on": "2024-2-9"});
    let other = json!({"properties": {"on": {"maxLength": 10}}});
    assert_eq!(ask::<Dated>(&other, &reply).1.unwrap().on, "2024-2-9");
    let strict = json!({"properties": {"on": {"format": "date"}}});
    assert_eq!(ask::<Dated>(&strict, &reply).1.unwrap_err()[0].pointer(), "/on");
}

#[test]
fn any_pattern_stays_in_the_schema() {
    let (shape, _) = ask::<String>(&json!({"pattern": "é+"}), &json!("é"));
    assert_eq!(shape.schema(), &json!({"type": "string", "pattern": "é+"}));
}

#[test]
fn what_cannot_hold_together_is_refused_with_its_place() {
    let labels = || json!({"enum": ["bug", "wish"]});
    let field = |name: &str, schema| json!({"properties": {name: schema}, "required": [name]});
    let mut closed = labelled();
    closed["additionalProperties"] = false.into();
    let one_item = json!({"items": field("priority", labels()), "minItems": 1});
    for (error, place) in [
        (refusal::<Triage>(&labels()), "for the answer"),
        (refusal::<Vec<String>>(&labels()), "for the answer"),
        (refusal::<Option<Triage>>(&labels()), "for the answer"),
        (refusal::<Vec<Triage>>(&labelled()), "for the answer"),
        (refusal::<Triage>(&closed), "`/priority`"),
        (refusal::<Option<Triage>>(&field("priority", labels())), "`/priority`"),
        (refusal::<Vec<Triage>>(&one_item), "`/0/priority`"),
        (refusal::<Tree>(&field("size", json!({"minimum": 10}))), "`/size`"),
        (refusal::<Tree>(&field("triage", field("priority", labels()))), "`/triage/priority`"),
    ] {
        assert!(error.contains(place) && error.contains("the return type"), "{error}");
    }
}

#[test]
fn a_schema_seen_before_is_not_compiled_again() {
    // Other tests may push it out of the cache between two calls, but not between every two.
    let mut is_kept = false;
    for _ in 0..100 {
        let (first, _) = ask::<Triage>(&labelled(), &Value::Null);
        let (second, _) = ask::<Triage>(&labelled(), &Value::Null);
        is_kept |= std::ptr::eq(first.schema(), second.schema());
    }
    assert!(is_kept);
}
