//! How a prompt shows a type.

use std::collections::BTreeMap;

use contract_reader::Shape;
use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::shape;
use crate::types::*;

const ITEM: &str = r#""sku": string, "qty": integer (>= 0), "unit_price": number"#;

#[track_caller]
fn shows<T: JsonSchema>(expected: &str) {
    assert_eq!(Shape::of::<T>().unwrap().notation(), expected.replace("ITEM", ITEM));
}

#[test]
fn scalars() {
    shows::<bool>("boolean");
    shows::<()>("null");
    shows::<Value>("any");
    shows::<i64>("integer");
    shows::<u64>("integer (>= 0)");
    shows::<i8>("integer (-128 to 127)");
    shows::<f32>("number");
    shows::<char>("string (exactly 1 character)");
    shows::<Meters>("number");
    shows::<Option<Option<String>>>("string | null");
}

#[test]
fn lists_tuples_and_maps() {
    shows::<Vec<Vec<String>>>("string[][]");
    shows::<Vec<Option<Size>>>(r#"("small" | "large" | null)[]"#);
    shows::<Vec<Item>>("[{ITEM}]");
    shows::<[f64; 3]>("number[] (exactly 3 items)");
    shows::<(String, bool)>("[string, boolean]");
    shows::<(Item,)>("[{ITEM}] (exactly 1 item)");
    shows::<BTreeMap<String, f64>>("{[key: string]: number}");
    shows::<BTreeMap<u32, f64>>(r"{[key: string (matching /^\d+$/)]: number}");
    shows::<BTreeMap<Size, f64>>(r#"{"large"?: number, "small"?: number}"#);
}

#[test]
fn every_representation_of_an_enum() {
    shows::<External>(
        r#""Unit" | {"Newtype": integer} | {"Tuple": [integer, boolean]} | {"Struct": {"x": number}}"#,
    );
    shows::<Adjacent>(
        r#"{"t": "Text", "c": string} | {"t": "Pair", "c": [integer, integer]} | {"t": "Nothing"}"#,
    );
    shows::<Untagged>(r#"number | string[] | {"x": integer}"#);
    shows::<Internal>(
        r#" | {"type": "search", "query": string} // Look it up.
 | {"type": "order", ITEM}
 | {"type": "stop"}"#,
    );
}

#[test]
fn rename_default_skip_and_flatten() {
    shows::<Renamed>(r#"{"firstName": string, "e-mail": string, "retryCount"?: integer = 0}"#);
    shows::<Flattened>(r#"{"id": integer, ITEM}"#);
    shows::<WithMap>(r#"{"id": integer, [key: string]: boolean}"#);
    shows::<WithVariant>(concat!(
        r#"{"id": integer, "t": "Text", "c": string} | "#,
        r#"{"id": integer, "t": "Pair", "c": [integer, integer]} | {"id": integer, "t": "Nothing"}"#,
    ));
}

#[test]
fn docs_end_the_line_of_what_they_describe() {
    shows::<Person>(
        r#"{ // Someone named in the text.
 "name": string, // Full name, as written.
 "age": integer (0 to 120),
 "email"?: string | null,
 "mood"?: // How they feel.
  | "Happy" // Glad, or better.
  | "Sad" // Anything worse.
  | null
}"#,
    );
    shows::<Vec<Mood>>("(\n | \"Happy\" // Glad, or better.\n | \"Sad\")[] // Anything worse.");
    shows::<(bool, Vec<Mood>)>(
        r#"[
 boolean,
 (
  | "Happy" // Glad, or better.
  | "Sad")[] // Anything worse.
]"#,
    );
}

#[test]
fn constraints_and_formats() {
    shows::<Constrained>(concat!(
        r#"{"code": string (2 to 8 characters, matching /^[A-Z]+-\d{1,3}$/), "#,
        r#""ratio": number (0.5 to 1.5), "counts": (integer (>= 1))[] (2 to 3 items), "#,
        r#""sizes": ("small" | "large")[] (unique), "step": integer (not 0)}"#,
    ));
    shows::<Formats>(r#"{"day": string (YYYY-MM-DD), "id": string (uuid), "site": string (uri)}"#);
}

#[test]
fn recursive_and_shared_types_are_named() {
    shows::<Tree>("Tree\ntype Tree = {\"label\": string, \"children\": Tree[]}");
    shows::<Expr>("Expr\ntype Expr = {\"Number\": number} | {\"Sum\": [Expr, Expr]}");
    shows::<Page<Item>>("{\"rows\": Item[], \"next\"?: Item | null}\ntype Item = {ITEM}");
    shows::<Page<bool>>(r#"{"rows": boolean[], "next"?: boolean | null}"#);
}

#[test]
fn a_schemas_text_stays_text() {
    let breaks = "a\nb\rc\u{85}d\u{2028}e\"}";
    let shared = json!({"type": "object", "properties": {breaks: {"enum": [breaks]}}});
    let schema = json!({
        "properties": {
            "doc": {"type": "string", "description": breaks, "default": breaks},
            "pattern": {"type": "string", "pattern": "a/\n\\/"},
            "pair": {"prefixItems": [{"$ref": "#/$defs/x = {\n"}, {"$ref": "#/$defs/x = {\n"}]},
        },
        "$defs": {"x = {\n": shared},
    });
    let expected = r#"{
 "doc"?: string = TEXT, // a b c d e"}
 "pattern"?: string (matching /a\/\u000a\//),
 "pair"?: [x, x, ...any[]]
}
type x = {TEXT?: TEXT}"#;
    let text = r#""a\nb\rc\u0085d\u2028e\"}""#;
    assert_eq!(shape(&schema).notation(), expected.replace("TEXT", text));
}

#[test]
fn names_never_collide() {
    let long = |label: &str| json!({"enum": [label.repeat(50)]});
    let refs = ["a b", "ab", "string"].map(|name| json!({"$ref": format!("#/$defs/{name}")}));
    let schema = json!({
        "prefixItems": ([refs.clone(), refs].concat()),
        "items": false,
        "minItems": 6,
        "$defs": {"a b": long("x"), "ab": long("y"), "string": long("z")},
    });
    assert!(shape(&schema).notation().starts_with("[ab, ab2, string3, ab, ab2, string3]\n"));
}
