//! Schemas that other programs wrote. Each line of a file is `{"source": …, "schema": …}`.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::{compile, read_by};

#[derive(Debug, Default)]
struct Tally {
    schemas: usize,
    compiled: usize,
    /// Those that refer to another document.
    incomplete: usize,
    valid_values: usize,
    /// Valid values that were refused.
    refused: usize,
    invalid_values: usize,
    /// Values that were read as something invalid.
    let_through: usize,
}

/// Compiles each schema, and holds what it reads against the `jsonschema` crate.
fn tally(lines: &str) -> Tally {
    let mut tally = Tally::default();
    for line in lines.lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        let (source, schema) = (&line["source"], &line["schema"]);
        tally.schemas += 1;
        let shape = match compile(schema) {
            Ok(shape) => shape,
            Err(error) => {
                println!("not compiled: {source}: {error}");
                tally.incomplete += usize::from(error.to_string().contains("ever fetched"));
                continue;
            }
        };
        tally.compiled += 1;
        assert!(!shape.notation().is_empty());
        let standard = without_nullable(schema);
        // Since 2019 the standard has these as annotations.
        let options = jsonschema::options()
            .without_content_encoding_support("base64")
            .without_content_media_type_support("application/json");
        let Ok(judge) = options.should_validate_formats(true).build(&standard) else {
            continue;
        };
        let mut sampler = Sampler { rng: Rng::with_seed(0), document: schema };
        for value in (0..40).map(|_| sampler.value(schema, 8)) {
            let is_valid = judge.is_valid(&value);
            *if is_valid { &mut tally.valid_values } else { &mut tally.invalid_values } += 1;
            match read_by(&shape, &value)
                .map(|read| judge.validate(&read).map_err(|it| it.to_string()))
            {
                Ok(Err(error)) => {
                    println!("let through: {source}: {error}");
                    tally.let_through += 1;
                }
                Err(violations) if is_valid => {
                    println!("refused: {source}: {}: {:?}", violations[0], violations[0].found());
                    tally.refused += 1;
                }
                _ => {}
            }
        }
    }
    tally
}

/// The `jsonschema` crate does not know this keyword.
fn without_nullable(json: &Value) -> Value {
    match json {
        Value::Array(items) => items.iter().map(without_nullable).collect(),
        Value::Object(entries) => {
            let inner: Value =
                entries.iter().map(|(key, value)| (key, without_nullable(value))).collect();
            if json["nullable"] == true {
                json!({"anyOf": [inner, {"type": "null"}]})
            } else {
                inner
            }
        }
        _ => json.clone(),
    }
}

/// Makes values of a schema's structure, with little regard for its constraints.
struct Sampler<'a> {
    rng: Rng,
    document: &'a Value,
}

impl Sampler<'_> {
    fn value(&mut self, schema: &Value, depth: usize) -> Value {
        if depth == 0 || self.rng.u8(..40) == 0 {
            return self.scalar("");
        }
        let target =
            schema["$ref"].as_str().and_then(|uri| self.document.pointer(uri.strip_prefix('#')?));
        let mut applied = target.into_iter().chain(list(&schema["allOf"])).collect::<Vec<_>>();
        for keyword in ["anyOf", "oneOf"] {
            applied.extend(self.rng.choice(list(&schema[keyword])));
        }
        for keyword in ["if", "then", "else", "not"] {
            if self.rng.bool() {
                applied.extend(schema.get(keyword));
            }
        }
        let mut value = self.own(schema, depth);
        for next in applied {
            match (&mut value, self.value(next, depth - 1)) {
                (Some(Value::Object(members)), Value::Object(more)) => members.extend(more),
                (None, other) => value = Some(other),
                _ => {}
            }
        }
        value.unwrap_or_else(|| self.scalar(""))
    }

    fn own(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        let listed = [&schema["enum"], &schema["examples"]].into_iter().flat_map(list);
        let given =
            listed.chain(schema.get("const")).chain(schema.get("example")).collect::<Vec<_>>();
        if let Some(given) = self.rng.choice(given) {
            return Some(given.clone());
        }
        let name = self.rng.choice(list(&schema["type"])).unwrap_or(&schema["type"]).as_str();
        if name == Some("object") || name.is_none() && schema.get("properties").is_some() {
            let fields = schema["properties"].as_object().into_iter().flatten().collect::<Vec<_>>();
            let mut object = Map::new();
            for &(key, field) in &fields {
                if list(&schema["required"]).contains(&json!(key))
                    || self.rng.usize(..=fields.len()) < 3
                {
                    object.insert(key.clone(), self.value(field, depth - 1));
                }
            }
            if fields.is_empty() {
                object.insert("key".into(), self.value(&schema["additionalProperties"], depth - 1));
            }
            return Some(object.into());
        }
        Some(match name? {
            "array" => {
                (0..self.rng.u8(..3)).map(|_| self.value(&schema["items"], depth - 1)).collect()
            }
            name => self.scalar(name),
        })
    }

    fn scalar(&mut self, name: &str) -> Value {
        let scalars = json!({
            "string": ["", "a", "Ab-1", "1.2.3", "a b", "2024-02-29", "2024-02-29T12:00:00Z", "https://example.com/a", "a@example.com"],
            "integer": [-1, 0, 1, 7, 100_000],
            "number": [-1, 0, 0.5, 7],
            "boolean": [true, false],
            "null": [null],
            "": [null, true, 1, 2.5, "a", [], {}],
        });
        self.rng.choice(list(&scalars[name])).cloned().unwrap_or_default()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn what_pydantic_and_zod_emit_compiles_and_is_enforced() {
    let tally = tally(include_str!("../data/emitted-schemas.jsonl"));
    assert_eq!((tally.compiled, tally.let_through), (tally.schemas, 0));
    assert!(tally.valid_values > 1000 && tally.invalid_values > 1000, "{tally:?}");
}

#[test]
#[ignore = "needs SCHEMAS, a folder of such files"]
fn no_real_schema_lets_an_invalid_value_through() {
    let mut let_through = 0;
    for file in std::fs::read_dir(std::env::var("SCHEMAS").unwrap()).unwrap() {
        let path = file.unwrap().path();
        let tally = tally(&std::fs::read_to_string(&path).unwrap());
        println!("{}: {tally:?}", path.display());
        let_through += tally.let_through;
    }
    assert_eq!(let_through, 0);
}
