//! Types and schemas: their notation, their constraints, and what each provider is sent.
#![expect(unreachable_pub, reason = "a test crate exports nothing")]

mod conditions;
mod constraints;
mod decimals;
mod enums;
mod keys;
mod merging;
mod native;
mod notation;
mod order;
mod patches;
mod random;
mod real;
mod run_time;
mod sizes;
mod tools;
mod types;

use contract_reader::{Dialect, Reader, SchemaError, Shape, Violations};
use serde::de::DeserializeOwned;
use serde_json::Value;

fn compile(json: &Value) -> Result<Shape, SchemaError> {
    Shape::new(json.try_into().unwrap())
}

#[track_caller]
fn shape(json: &Value) -> Shape {
    compile(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

fn read_by<T: DeserializeOwned>(shape: &Shape, reply: &Value) -> Result<T, Violations> {
    let reading = Reader::new(shape.clone()).read(&reply.to_string());
    reading.map(|reading| reading.value).map_err(|rejection| rejection.violations)
}

/// What becomes of one reply under a run-time schema.
#[track_caller]
fn answer(json: &Value, reply: &Value) -> Result<Value, Violations> {
    read_by(&shape(json), reply)
}

fn native(shape: &Shape, dialect: Dialect) -> Option<Value> {
    shape.native(dialect).map(|schema| serde_json::from_str(schema.get()).unwrap())
}
