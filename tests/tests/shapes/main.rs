//! Types and schemas: their notation, their constraints, and what each provider is sent.

mod notation;
mod types;

use contract_runtime::Shape;
use schemars::Schema;
use serde_json::Value;

fn schema(json: &Value) -> Schema {
    json.clone().try_into().unwrap()
}

#[track_caller]
fn shape(json: &Value) -> Shape {
    Shape::new(&schema(json)).unwrap()
}
