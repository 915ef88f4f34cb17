//! Even a model that writes noise gives answers of the right shape.

use std::collections::BTreeSet;

use contract_runtime::model::Stop;
use contract_runtime::{Contract, Model, Shape};
use schemars::{JsonSchema, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::toy::Toy;
use crate::{reply, request};

async fn samples(shape: Shape) -> Vec<Value> {
    let model = Toy::new().load().await;
    let mut samples = Vec::new();
    for seed in 0..24 {
        let mut request = request("Hello", 1000);
        (request.temperature, request.seed) = (Some(20.0), Some(seed));
        request.shape = Some(shape.clone());
        let reply = reply(&model, &request).await;
        assert_eq!(reply.stop, Stop::Done, "{}", reply.text());
        samples.push(serde_json::from_str(&reply.text()).unwrap());
    }
    samples
}

/// Samples that read as `T` and have no field beyond its own.
async fn exact<T: JsonSchema + DeserializeOwned + Serialize>() -> Vec<Value> {
    let samples = samples(Shape::of::<T>().unwrap()).await;
    for sample in &samples {
        assert_eq!(json!(T::deserialize(sample).unwrap()), *sample);
    }
    samples
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Item {
    #[schemars(length(max = 3))]
    sku: String,
    #[schemars(range(min = 1, max = 9))]
    quantity: u8,
}

#[tokio::test]
async fn objects_have_their_fields_and_no_others() {
    #[derive(Deserialize, Serialize, JsonSchema)]
    struct Order {
        #[schemars(length(min = 1, max = 2))]
        items: Vec<Item>,
        pair: (bool, u8),
    }
    for order in exact::<Order>().await {
        assert!((1..=9).contains(&order["items"][0]["quantity"].as_u64().unwrap()));
    }
}

#[tokio::test]
async fn any_root_type_works() {
    exact::<u8>().await;
    exact::<bool>().await;
    let optional = exact::<Option<Item>>().await;
    assert!(optional.iter().any(Value::is_null) && optional.iter().any(Value::is_object));
}

#[tokio::test]
async fn a_struct_that_shares_its_object_with_a_tag_stays_reachable() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(tag = "type")]
    #[expect(dead_code)]
    enum Action {
        Buy(Item),
        Wait,
    }
    let model = Toy::new().load().await;
    let mut starts = BTreeSet::new();
    for seed in 0..24 {
        let mut request = request("Hello", 80);
        (request.temperature, request.seed) = (Some(20.0), Some(seed));
        request.shape = Some(Shape::of::<Action>().unwrap());
        let text = reply(&model, &request).await.text().into_owned();
        starts.extend(["\"sku\"", "\"Wait\""].into_iter().filter(|start| text.contains(start)));
    }
    assert_eq!(starts.len(), 2);
}

#[tokio::test]
async fn rules_that_the_grammar_lacks_leave_the_structure_in_force() {
    let schemas = [
        json_schema!({ "type": "array", "items": { "type": "boolean" }, "uniqueItems": true }),
        json_schema!({ "type": "array", "items": { "type": "boolean" }, "maxItems": 4_000_000_000_u32 }),
        json_schema!({ "type": "array", "items": { "enum": ["a"], "pattern": "\\ba\\b" } }),
        json_schema!({ "type": "array", "items": { "enum": ["/a"], "format": "json-pointer" } }),
    ];
    for schema in schemas {
        assert!(samples(Shape::new(&schema).unwrap()).await.iter().all(Value::is_array));
    }
}

#[tokio::test]
async fn a_run_time_schema_narrows_the_type() {
    let schema = json_schema!({ "properties": { "sku": { "enum": ["A-1"] } } });
    let contract = Contract::<Item>::new("Order.").schema(schema).tries(0);
    let item = contract.model(Model::new(Toy::new().load().await)).ask().await.unwrap();
    assert_eq!(item.sku, "A-1");
}

#[tokio::test]
async fn each_request_follows_its_own_shape() {
    let model = Toy::new().load().await;
    // There are more shapes than the cache holds, and each comes back.
    for number in (0..40).chain((0..40).rev()) {
        let mut request = request("Hello", 20);
        request.shape = Some(Shape::new(&json_schema!({ "const": number })).unwrap());
        assert_eq!(reply(&model, &request).await.text(), number.to_string());
    }
}
