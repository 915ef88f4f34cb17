//! What a remedy asks for when only a few places of a large answer are wrong.

use contract_reader::Shape;
use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::random::oracle;
use crate::read_by;
use crate::types::{Internal, Renamed};

/// The notation of a patch to `answer`, once `patch` is seen to fit it.
fn notation<T: JsonSchema>(answer: &Value, patch: &Value) -> String {
    let pointers: Vec<_> = patch.as_object().unwrap().keys().map(String::as_str).collect();
    let shape = Shape::of::<T>().unwrap().patch(answer, &pointers).unwrap();
    let judge = oracle(shape.schema());
    assert!(judge.is_valid(patch) && !judge.is_valid(&json!({})), "{}", shape.schema());
    assert_eq!(&read_by::<Value>(&shape, patch).unwrap(), patch);
    shape.notation().to_owned()
}

#[test]
fn a_pointer_passes_through_a_union_and_may_name_a_missing_field() {
    let answer = json!([{"type": "order", "qty": -1, "unit_price": 2.5}]);
    assert_eq!(
        notation::<Vec<Internal>>(&answer, &json!({"/0/qty": 1, "/0/sku": "T"})),
        r#"{"/0/qty": integer (>= 0), "/0/sku": string}"#
    );
}

#[test]
fn an_optional_field_can_be_taken_back() {
    let answer = json!({"firstName": "A", "e-mail": "b", "retryCount": "unknown"});
    let notation = notation::<Renamed>(&answer, &json!({"/retryCount": null}));
    assert_eq!(notation, r#"{"/retryCount": integer | null}"#);
}

#[test]
fn a_maps_key_is_escaped() {
    type Scores = std::collections::BTreeMap<String, bool>;
    let notation = notation::<Scores>(&json!({"a/b~": 7}), &json!({"/a~1b~0": true}));
    assert_eq!(notation, r#"{"/a~1b~0": boolean}"#);
}
