//! What a remedy asks for when only a few places of a large answer are wrong.

use contract_runtime::Contract;
use contract_runtime::testing::Script;
use serde_json::{Value, json};

use crate::random::oracle;
use crate::types::{Internal, Renamed};

/// The patch's notation, and the last item once `patch` is merged in.
async fn mend<T: schemars::JsonSchema>(good: Value, bad: Value, patch: Value) -> (String, Value) {
    let mut items = vec![good; 20];
    items.push(bad);
    let script = Script::new([json!(items).to_string(), patch.to_string()]);
    let contract = Contract::<Value>::new("Answer.").schema(schemars::schema_for!(Vec<T>));
    let answer = contract.model(&script).tries(1).ask().await.unwrap();
    let shape = script.requests()[1].shape.clone().unwrap();
    let judge = oracle(shape.schema());
    assert!(judge.is_valid(&patch) && !judge.is_valid(&json!({})), "{}", shape.schema());
    (shape.notation().to_owned(), answer[20].clone())
}

#[tokio::test(start_paused = true)]
async fn a_pointer_passes_through_a_union_and_may_name_a_missing_field() {
    let good = json!({"type": "search", "query": "teapots"});
    let bad = json!({"type": "order", "qty": -1, "unit_price": 2.5});
    let (notation, item) = mend::<Internal>(good, bad, json!({"/20/qty": 1, "/20/sku": "T"})).await;
    assert!(notation.contains(r#""/20/qty": integer (>= 0)"#), "{notation}");
    assert!(notation.contains(r#""/20/sku": string"#), "{notation}");
    assert_eq!(item, json!({"type": "order", "sku": "T", "qty": 1, "unit_price": 2.5}));
}

#[tokio::test(start_paused = true)]
async fn an_optional_field_can_be_taken_back() {
    let good = json!({"firstName": "A", "e-mail": "b"});
    let bad = json!({"firstName": "A", "e-mail": "b", "retryCount": "unknown"});
    let (notation, item) =
        mend::<Renamed>(good.clone(), bad, json!({"/20/retryCount": null})).await;
    assert_eq!((notation.as_str(), item), (r#"{"/20/retryCount": integer | null}"#, good));
}

#[tokio::test(start_paused = true)]
async fn a_maps_key_is_escaped() {
    type Scores = std::collections::BTreeMap<String, bool>;
    let good = json!({"a rather long key": true});
    let (notation, item) =
        mend::<Scores>(good, json!({"a/b~": 7}), json!({"/20/a~1b~0": true})).await;
    assert_eq!((notation.as_str(), item), (r#"{"/20/a~1b~0": boolean}"#, json!({"a/b~": true})));
}
