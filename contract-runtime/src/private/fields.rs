//! A function's arguments as the fields of one JSON object, for tools and for `pre_remedy`.

use std::collections::HashMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::reader::Reader;
use crate::{Shape, Violation, Violations};

#[diagnostic::on_unimplemented(
    message = "a model cannot give an argument of type `{Self}`",
    label = "must implement `Deserialize` and `JsonSchema`",
    note = "derive them; or, for state that the model must not choose, use `tools::from_fn`"
)]
pub trait Parameter: DeserializeOwned + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Parameter for T {}

/// The schema of such an object, built field by field.
#[derive(Default)]
pub struct Parameters {
    generator: SchemaGenerator,
    properties: Map<String, Value>,
    required: Vec<&'static str>,
}

impl Parameters {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one. It may be left out if it may be null.
    #[must_use]
    pub fn with<T: Parameter>(mut self, name: &'static str, doc: &str) -> Self {
        let mut schema = self.generator.subschema_for::<T>();
        if !doc.trim().is_empty() {
            schema.insert("description".into(), doc.trim().into());
        }
        self.properties.insert(name.into(), schema.into());
        if serde_json::from_str::<T>("null").is_err() {
            self.required.push(name);
        }
        self
    }

    pub(super) fn into_schema(mut self) -> Schema {
        let (properties, required) = (self.properties, self.required);
        let mut schema =
            json_schema!({ "type": "object", "properties": properties, "required": required });
        let definitions = self.generator.take_definitions(true);
        if !definitions.is_empty() {
            schema.insert("$defs".into(), definitions.into());
        }
        schema
    }
}

/// Such an object, with its fields still as text, so that no number passes through another type.
#[derive(Default)]
pub struct Fields(HashMap<String, Box<RawValue>>);

impl Fields {
    pub(super) fn parse(object: &str) -> Result<Self, Violations> {
        let fields = serde_json::from_str(object);
        fields.map(Self).map_err(|_| Violation::new("must be an object").into())
    }

    /// Reads one. It fits its schema already, but its type may ask for more.
    pub fn take<T: Parameter>(&self, name: &str) -> Result<T, Violations> {
        let json = self.0.get(name).map_or("null", |json| json.get());
        // The reader words a type's own complaint. In a list, no type is taken for plain text.
        let shape = Shape::of::<(T,)>().map_err(|error| Violation::new(error.to_string()))?;
        let read = Reader::new(shape).strict().read::<(T,)>(&format!("[{json}]"));
        read.map(|reading| reading.value.0).map_err(|rejection| {
            rejection
                .violations
                .into_iter()
                .map(|violation| violation.with_first_step(name))
                .collect()
        })
    }
}
