//! Seeded schemas, and values that fit them about half the time.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const KEYS: [&str; 5] = ["a", "b", "title", "x1", "x/2"];
const WORDS: [&str; 9] = ["", "a", "ab", "abc", "AB-1", "éé", "12", "2024-02-29", "2023-02-29"];

pub struct Random {
    rng: Rng,
    /// Whether every object says what its other keys may hold.
    is_explicit: bool,
    /// Whether schemas may have `not`, `if` and their like.
    pub has_conditions: bool,
}

impl Random {
    pub fn new(seed: u64, is_explicit: bool) -> Self {
        Self { rng: Rng::with_seed(seed), is_explicit, has_conditions: false }
    }

    pub fn document(&mut self) -> Value {
        let mut root = json!({"allOf": [self.schema(3)]});
        root["$defs"] = json!({"shared": self.object(1)});
        root
    }

    fn schema(&mut self, depth: usize) -> Value {
        let mut schema = self.unconditional(depth);
        if self.has_conditions && depth > 0 && self.rng.bool() {
            let [a, b, c] = [(); 3].map(|()| self.test(depth - 1));
            let [key, other] = [(); 2].map(|()| self.pick(&KEYS));
            // Without a `type`, a keyword about arrays or objects would imply one.
            let conditions = match (self.rng.u8(..3), schema["type"].as_str()) {
                (0, _) => json!({"not": a}),
                (1, Some("array")) => json!({"contains": a, "maxContains": 2}),
                (1, Some("object")) => {
                    json!({"dependentRequired": {key: [other]}, "dependentSchemas": {other: a}})
                }
                _ => json!({"if": a, "then": b, "else": c}),
            };
            schema = json!({"allOf": [schema, conditions]});
        }
        schema
    }

    /// A schema for a condition, which often has no `type`.
    fn test(&mut self, depth: usize) -> Value {
        let key = self.pick(&KEYS);
        match self.rng.u8(..6) {
            0 => json!({"required": [key]}),
            1 => json!({"properties": {key: self.schema(depth)}}),
            2 => json!({"minimum": self.number(), "maxLength": 2}),
            _ => self.schema(depth),
        }
    }

    fn unconditional(&mut self, depth: usize) -> Value {
        match self.rng.usize(..if depth == 0 { 7 } else { 15 }) {
            0 | 1 => {
                let name = self.pick(&["integer", "number"]);
                let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
                let mut keywords = bounds.map(|keyword| (keyword, self.number())).to_vec();
                keywords.push(("multipleOf", self.pick(&[json!(2), json!(3), json!(0.5)])));
                keywords.push(("not", json!({"const": self.number()})));
                self.with_some(json!({"type": name}), keywords)
            }
            2 | 3 => {
                let patterns = ["^[a-z]+$", r"^[A-Z]{2}-\d$", r"\d", "^.b", r"^\w*$", "^(a|ab)$"];
                let mut keywords = self.counts(["minLength", "maxLength"]);
                keywords.push(("pattern", self.pick(&patterns).into()));
                keywords.push(("format", "date".into()));
                let types = self.pick(&[json!("string"), json!(["string", "null"])]);
                self.with_some(json!({"type": types}), keywords)
            }
            4 => json!({"enum": [self.scalar(), self.scalar(), self.pick(&WORDS)]}),
            5 => self.pick(&[json!({"type": "boolean"}), json!({"type": "null"}), json!({})]),
            6 => json!({"$ref": "#/$defs/shared"}),
            7 | 8 => {
                let mut keywords = self.counts(["minItems", "maxItems"]);
                keywords.push(("uniqueItems", true.into()));
                keywords.push(("prefixItems", json!([self.schema(0), self.schema(depth - 1)])));
                let list = json!({"type": "array", "items": self.schema(depth - 1)});
                self.with_some(list, keywords)
            }
            9..=11 => self.object(depth),
            _ => {
                let keyword = self.pick(&["anyOf", "anyOf", "oneOf", "oneOf", "allOf"]);
                json!({keyword: [self.schema(depth - 1), self.schema(depth - 1)]})
            }
        }
    }

    fn object(&mut self, depth: usize) -> Value {
        let names: Vec<_> = KEYS.into_iter().filter(|_| self.rng.u8(..3) == 0).collect();
        let fields: Map<_, _> = names.iter().map(|&n| (n.into(), self.schema(depth - 1))).collect();
        let required: Vec<_> = names.into_iter().filter(|_| self.rng.bool()).collect();
        let mut object = json!({"type": "object", "properties": fields, "required": required});
        if self.is_explicit || self.rng.bool() {
            object["additionalProperties"] =
                if self.rng.u8(..4) == 0 { self.schema(0) } else { false.into() };
        }
        let mut keywords = self.counts(["minProperties", "maxProperties"]);
        keywords.push(("patternProperties", json!({"^x": self.schema(0)})));
        keywords.push(("propertyNames", json!({"maxLength": 2})));
        if self.rng.bool() { object } else { self.with_some(object, keywords) }
    }

    fn counts(&mut self, [min, max]: [&'static str; 2]) -> Vec<(&'static str, Value)> {
        vec![(min, self.rng.u8(..3).into()), (max, self.rng.u8(1..4).into())]
    }

    fn with_some(&mut self, mut schema: Value, keywords: Vec<(&str, Value)>) -> Value {
        for (keyword, value) in keywords.into_iter().filter(|_| self.rng.u8(..4) == 0) {
            schema[keyword] = value;
        }
        schema
    }

    pub fn value(&mut self, document: &Value) -> Value {
        self.near(document, document, 6)
    }

    /// A value of the schema's structure, with no regard for its constraints.
    fn near(&mut self, schema: &Value, document: &Value, depth: usize) -> Value {
        let branches = ["anyOf", "oneOf", "allOf"].iter().find_map(|k| schema[k].as_array());
        if depth == 0 || self.rng.u8(..30) == 0 {
            return self.scalar();
        } else if let Some(branches) = branches {
            let branch = self.pick(branches);
            return self.near(&branch, document, depth);
        } else if let Some(values) = schema["enum"].as_array() {
            return self.pick(values);
        } else if schema.get("$ref").is_some() {
            return self.near(&document["$defs"]["shared"], document, depth - 1);
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("object") => {
                let mut object = Map::new();
                for key in KEYS {
                    let field = schema["properties"].get(key);
                    if self.rng.u8(..10) < if field.is_some() { 8 } else { 1 } {
                        let field = field.unwrap_or(&schema["additionalProperties"]);
                        object.insert(key.into(), self.near(field, document, depth - 1));
                    }
                }
                object.into()
            }
            Some("array") => (0..self.rng.usize(..4))
                .map(|i| schema["prefixItems"].get(i).unwrap_or(&schema["items"]))
                .map(|item| self.near(item, document, depth - 1))
                .collect(),
            Some("string") => self.pick(&WORDS).into(),
            Some("integer" | "number") => self.number(),
            Some("boolean") => self.rng.bool().into(),
            Some(_) => Value::Null,
            None => self.scalar(),
        }
    }

    fn scalar(&mut self) -> Value {
        let scalars =
            [self.number(), self.pick(&WORDS).into(), self.rng.bool().into(), Value::Null];
        self.pick(&scalars)
    }

    fn number(&mut self) -> Value {
        let whole = self.rng.i8(-4..=6);
        if self.rng.u8(..4) == 0 { (f64::from(whole) + 0.5).into() } else { whole.into() }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}

/// An independent judge of what fits a schema.
pub fn oracle(schema: &Value) -> jsonschema::Validator {
    jsonschema::options().should_validate_formats(true).build(schema).unwrap()
}
