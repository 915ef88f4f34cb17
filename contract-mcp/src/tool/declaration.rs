//! What a model is told of a server's tool.

use contract_runtime::model::ToolSpec;
use contract_runtime::{SchemaError, Shape};
use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};

pub(crate) fn declare(tool: &Tool, name: String) -> Result<ToolSpec, SchemaError> {
    let description = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default();
    let mut schema = JsonObject::clone(&tool.input_schema);
    schema.insert("type".into(), "object".into());
    let schema = Value::Object(schema);
    if let Some(parameters) = compile(&schema) {
        return Ok(ToolSpec::new(name, description, parameters));
    }
    // The server checks its own arguments, so it is enough that the model can read the rules.
    let description = format!("{description}\n\nThe arguments must fit this JSON Schema: {schema}");
    let parameters = compile(&loosen(&schema)).map_or_else(Shape::of::<JsonObject>, Ok)?;
    Ok(ToolSpec::new(name, description.trim_start(), parameters))
}

/// Keeps the parameters that the runtime can check, and lets each of the others be anything.
fn loosen(schema: &Value) -> Value {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let properties: JsonObject = properties
        .map(|(name, property)| {
            let kept = if compile(property).is_some() { property.clone() } else { json!({}) };
            (name.clone(), kept)
        })
        .collect();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": true,
    })
}

fn compile(schema: &Value) -> Option<Shape> {
    Shape::new(schema.try_into().ok()?).ok()
}
