//! Types and schemas: their notation, their constraints, and what each provider is sent.

mod constraints;
mod keys;
mod merging;
mod native;
mod notation;
mod patches;
mod random;
mod run_time;
mod sizes;
mod types;

use contract_runtime::testing::Script;
use contract_runtime::{Contract, Result, Shape};
use schemars::Schema;
use serde_json::Value;

fn schema(json: &Value) -> Schema {
    json.clone().try_into().unwrap()
}

#[track_caller]
fn shape(json: &Value) -> Shape {
    Shape::new(&schema(json)).unwrap()
}

/// What becomes of one reply under a run-time schema.
async fn answer(json: &Value, reply: &Value) -> Result<Value> {
    let script = Script::new([reply.to_string()]);
    Contract::new("Answer.").schema(schema(json)).model(script).tries(0).ask().await
}
