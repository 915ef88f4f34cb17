//! The model's own way of writing a conversation as one text.

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind, context};
use serde::Serialize;
use serde_json::Value;

use super::{CHAT_TEMPLATE, TOKENIZER_CONFIG, read_json, read_optional};
use crate::error::{AtPath, LoadError};

const NAME: &str = "chat_template";

#[derive(Serialize)]
pub(crate) struct Message {
    pub(crate) role: &'static str,
    pub(crate) content: String,
}

pub(crate) struct ChatTemplate {
    environment: Environment<'static>,
    /// The token that closes a turn, which the other files do not always list as an end.
    pub(crate) end_token: String,
}

impl ChatTemplate {
    pub(crate) fn read(folder: &Path) -> Result<Self, LoadError> {
        let settings: Value = read_json(&folder.join(TOKENIZER_CONFIG))?;
        let source = read_optional(&folder.join(CHAT_TEMPLATE))?
            .or_else(|| embedded_template(&settings).map(str::to_owned))
            .ok_or_else(|| {
                LoadError::Unsupported("it has no chat template; choose an instruct model".into())
            })?;
        let token = |name: &str| {
            let token = &settings[name];
            token.as_str().or(token["content"].as_str()).unwrap_or_default().to_owned()
        };
        let end_token = token("eos_token");

        // Templates are written for Python's Jinja, as `transformers` sets it up.
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        let mut environment = Environment::new();
        environment.set_syntax(syntax.at(folder)?);
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| -> Result<(), Error> {
            Err(Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_global("bos_token", token("bos_token"));
        environment.add_global("eos_token", end_token.clone());
        environment.add_template_owned(NAME, source).map_err(|error| {
            LoadError::Unsupported(format!("its chat template does not compile: {error}"))
        })?;
        Ok(Self { environment, end_token })
    }

    /// The conversation, up to where the assistant's next turn begins.
    pub(crate) fn render(&self, messages: &[Message]) -> Result<String, Error> {
        let template = self.environment.get_template(NAME)?;
        template.render(context!(messages => Serde(messages), add_generation_prompt => true))
    }
}

/// Older models keep their template, or a list of named ones, among the tokenizer's settings.
fn embedded_template(settings: &Value) -> Option<&str> {
    match &settings["chat_template"] {
        Value::Array(named) => {
            named.iter().find(|entry| entry["name"] == "default")?["template"].as_str()
        }
        template => template.as_str(),
    }
}
