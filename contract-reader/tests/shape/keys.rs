//! Enums as the keys of a map.

use std::collections::HashMap;

use contract_reader::{Shape, read};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
enum Plain {
    Low,
    High,
}

#[derive(Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
enum Documented {
    Low,
    /// Today.
    High,
}

#[test]
fn variants_without_docs_are_shown_as_the_keys() {
    let shape = Shape::of::<HashMap<Plain, bool>>().unwrap();
    assert_eq!(shape.notation(), r#"{"High"?: boolean, "Low"?: boolean}"#);
}

#[test]
fn a_wrong_key_is_told_the_variants_that_the_schema_lacks() {
    let violations =
        read::<HashMap<Documented, bool>>(r#"{"Low": true, "Soon": true}"#).unwrap_err();
    assert_eq!(violations[0].rule(), r#"must use only the names "Low" | "High""#);
}
