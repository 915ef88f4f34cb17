//! What the reader says of its refusals and its repairs.

use std::collections::BTreeMap;

use contract_reader::{Reader, RepairKind, Shape, Violation, read};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::table::reader;
use crate::types::{Action, Answer, Invoice, Person, Review, Words, answers};

fn violations<T: Answer>(reply: &str) -> Vec<Violation> {
    read::<T>(reply).unwrap_err().into_iter().collect()
}

fn places<T: Answer>(reply: &str) -> Vec<String> {
    violations::<T>(reply).iter().map(|violation| violation.pointer().to_owned()).collect()
}

#[test]
fn every_violation_comes_at_once_with_its_place_and_what_was_found() {
    let reply = r#"Here: {"invoice": {"id": "\frac", "Total": "lots", "items": [
        {"sku": "a", "qty": 3.7, "unit_price": 1}, "a lid", {"qty": -1, "unit_price": 1, "unit_price": 2}
    ]}}"#;
    let all = violations::<Invoice>(reply);
    let found: Vec<_> = all.iter().map(|v| (v.pointer(), v.found().unwrap_or("-"))).collect();
    let expected = [
        ("/paid", "-"),
        ("/id", r#""\frac""#),
        ("/total", r#""lots""#),
        ("/items/0/qty", "3.7"),
        ("/items/1", r#""a lid""#),
        ("/items/2/sku", "-"),
        ("/items/2/qty", "-1"),
        ("/items/2/unit_price", "2"),
    ];
    assert_eq!(found, expected);
    assert!(all[3].rule().starts_with("expected integer"));
}

#[test]
fn pointers_escape_their_keys() {
    assert_eq!(places::<BTreeMap<String, Vec<u8>>>(r#"{"a/b~": [1, "x"]}"#), ["/a~1b~0/1"]);
}

#[test]
fn a_violation_on_an_enum_lists_what_is_allowed() {
    let review = violations::<Review>(r#"{"sentiment": "Mixed", "summary": "", "tags": []}"#);
    assert_eq!(
        review[0].to_string(),
        r#"/sentiment: expected "Positive" | "Negative" | "Neutral""#
    );
    for reply in [r#"{"type": "cancel"}"#, r#"{"query": "a"}"#] {
        let action = &violations::<Action>(reply)[0];
        assert_eq!(action.pointer(), "/type");
        assert!(action.rule().ends_with(r#""search" | "reply" | "escalate""#), "{action}");
    }
    assert_eq!(
        places::<Option<Action>>(r#"{"type": "escalate", "priority": 300}"#),
        ["/reason", "/priority"]
    );
}

#[test]
fn text_that_does_not_parse_is_quoted_where_it_broke() {
    let reply =
        format!("[{} \"needle\" + 1, {}]", "\"hay\", ".repeat(500), "\"hay\", ".repeat(500));
    let found = violations::<Words>(&reply)[0].found().unwrap().to_owned();
    assert!(found.contains("needle\" + 1") && found.len() < 100, "{found}");
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
struct Even(String);

impl TryFrom<String> for Even {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len().is_multiple_of(2) { Ok(Self(text)) } else { Err(format!("{text} is odd")) }
    }
}

answers! {
    #[serde(deny_unknown_fields)]
    struct Record {
        id: uuid::Uuid,
        day: chrono::NaiveDate,
        link: url::Url,
        pair: (Even, u8),
        codes: Vec<Even>,
        last: Even,
    }
}

const BAD_RECORD: &str = r#"{"id": "secret", "day": "2023-02-30", "link": "secret", "pair": ["secret!", 1],
    "codes": ["ab", "secret!", 1.5, null, "secret!"], "last": "secret!"}"#;

#[test]
fn errors_of_a_types_own_code_all_have_places() {
    let expected = [
        "/id", "/day", "/link", "/pair/0", "/codes/1", "/codes/2", "/codes/3", "/codes/4", "/last",
    ];
    assert_eq!(places::<Record>(BAD_RECORD), expected);
    assert!(violations::<Record>(BAD_RECORD)[4].found().unwrap().contains("secret! is odd"));
}

#[test]
fn a_rule_never_quotes_the_reply_and_what_was_found_is_short() {
    let long = "secret ".repeat(1000);
    let replies = [
        BAD_RECORD.replace("secret!", &format!("{long}!")),
        format!(r#"{{"{long}": 1}}"#),
        format!(r#"{{"id": {long}"#),
        format!(r#"["{long}"]"#),
        long,
    ];
    for violation in replies.iter().flat_map(|reply| violations::<Record>(reply)) {
        assert!(!format!("{violation} {violation:?}").contains("secret"), "{violation}");
        assert!(violation.found().unwrap_or_default().len() < 400);
    }
}

#[test]
fn each_repair_is_in_the_report() {
    let reply = "<think></think>Here:\n{review: {'Sentiment': 'neutral', summary: 5, // hm\n tags: '[\"a\"]', x: 1,}}";
    let repairs = reader::<Review>().read::<Review>(reply).unwrap().repairs;
    let listed: Vec<_> = repairs.iter().map(|repair| (repair.kind(), repair.pointer())).collect();
    let expected = [
        (RepairKind::Reasoning, ""),
        (RepairKind::Surroundings, ""),
        (RepairKind::Wrapper, ""),
        (RepairKind::Comment, ""),
        (RepairKind::TrailingComma, ""),
        (RepairKind::QuoteStyle, ""),
        (RepairKind::Unquoted, ""),
        (RepairKind::KeyName, "/sentiment"),
        (RepairKind::VariantName, "/sentiment"),
        (RepairKind::NumberAsString, "/summary"),
        (RepairKind::DoubleEncoding, "/tags"),
        (RepairKind::UnknownKey, "/x"),
    ];
    assert_eq!(listed, expected);
    assert_eq!(repairs[10].to_string(), "/tags: read the JSON in a string");
    assert_eq!(json!(repairs[10]), json!({ "kind": "double_encoding", "pointer": "/tags" }));
}

#[test]
fn a_clean_reply_has_no_repairs() {
    let reply = "\n{\n  \"age\": 3,\n  \"name\": \"Zoë \\\"Z\\\"\\n\"\n}\n";
    assert_eq!(reader::<Person>().read::<Person>(reply).unwrap().repairs, []);
}

#[test]
fn a_run_time_schema_gives_its_coerced_values_to_any_type() {
    let schema = schemars::json_schema!({
        "type": "object",
        "properties": { "n": { "type": "integer" }, "label": { "enum": ["Spam"] }, "text": true },
    });
    let reply =
        r#"{"N": "12", label: spam, "text": ["\u000crac \u0009imes", "\u2026"], "more": True}"#;
    let value = Reader::new(Shape::new(&schema).unwrap()).read::<Value>(reply).map(|it| it.value);
    let text = ["\u{c}rac \times", "…"];
    assert_eq!(value.unwrap(), json!({ "n": 12, "label": "Spam", "text": text, "more": true }));
}

#[test]
fn a_raw_value_gets_strict_json() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Raw(#[schemars(with = "Value")] Box<RawValue>);

    let raw: Vec<Raw> = read("[{a: 1.50, b: None}, 123456789012345678901234567890]").unwrap();
    assert_eq!(
        [raw[0].0.get(), raw[1].0.get()],
        [r#"{"a":1.50,"b":null}"#, "123456789012345678901234567890"]
    );
}

#[test]
fn plain_text_loses_its_reasoning_and_nothing_else() {
    for (reply, text) in [
        (" <think>a</think>\n<Thinking>b</thinking> c [d] <e>\n", "c [d] <e>"),
        ("a draft\n</think>\n\nthe text", "the text"),
        ("Close it with </think> at the end.", "Close it with </think> at the end."),
        ("Like so:\n<think>\nx\n</think>\ny", "Like so:\n<think>\nx\n</think>\ny"),
        ("```json\n{'a': 1}\n```", "```json\n{'a': 1}\n```"),
    ] {
        assert_eq!(Reader::plain_text().read_text(reply).unwrap().value, text);
    }
}

#[test]
fn a_key_that_is_no_field_is_masked_for_logs() {
    let reply = r#"{"maria@example.com": [{"name": "M", "age": -1}], "5550100": [{"age": 1}]}"#;
    let all = violations::<BTreeMap<String, Vec<Person>>>(reply);
    let pointers: Vec<_> = all.iter().map(Violation::pointer).collect();
    assert_eq!(pointers, ["/maria@example.com/0/age", "/5550100/0/name"]);
    assert!(all[0].to_string().starts_with("/*/0/age: expected integer"));
    assert!(format!("{:?}", all[1]).starts_with("/*/0/name: is missing"));
    assert_eq!(json!(all[0])["pointer"], pointers[0]);
    assert!(all[0].clone().at("/mine").to_string().starts_with("/mine: "));

    let unknown = violations::<Person>(r#"{"name": "M", "age": 1, "secret": 1, "secret": 2}"#);
    assert!(unknown[0].to_string().starts_with("/*: the key is given twice"));
}

#[test]
fn a_copy_of_the_notation_is_told_to_give_one_value() {
    let members = [
        r#""name": "Billing" | "Delivery""#,
        r#""name": "P1" | "P2""#,
        r#""name": 'a'|'b'"#,
        r#""name": "a" | null"#,
        r#""name": string"#,
        r#""name": string[]"#,
        "name: string | null",
        r#""name": 1 | 2"#,
        r#""name": "a", email?: string"#,
    ];
    for member in members {
        let all = violations::<Person>(&format!(r#"{{"age": 1, {member}}}"#));
        assert!(
            all[0].rule().ends_with("one value, not the type or a choice"),
            "{member}: {all:?}"
        );
    }
}
