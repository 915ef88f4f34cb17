//! One contract, through each way of calling it.

use std::marker::PhantomData;

use anyhow::bail;
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{CallExt, Contract, Event, Result, contract, tool};
use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug)]
pub enum Interface {
    Attribute,
    Block,
    Builder,
    Stream,
    Tools,
}

pub const ALL: [Interface; 5] = [
    Interface::Attribute,
    Interface::Block,
    Interface::Builder,
    Interface::Stream,
    Interface::Tools,
];

/// Extract it.
#[contract(delay = 0)]
async fn extract<T: DeserializeOwned + JsonSchema>(text: &str) -> Result<T>;

struct Extractor<T>(PhantomData<T>);

#[contract(delay = 0)]
impl<T: DeserializeOwned + JsonSchema> Extractor<T> {
    fn post(&self, _answer: &T) -> bool {
        true
    }

    /// Extract it.
    async fn forward(&self, text: &str) -> Result<T>;
}

/// Double a number.
#[tool]
async fn double(number: u32) -> Result<u32> {
    Ok(number * 2)
}

/// Extract it.
#[contract(delay = 0, tools = [double])]
async fn extract_with_tools<T: DeserializeOwned + JsonSchema>(text: &str) -> Result<T>;

impl Interface {
    /// One call, in which the model gives these replies.
    pub async fn call<T>(self, text: &str, replies: &[String]) -> anyhow::Result<T>
    where
        T: DeserializeOwned + JsonSchema,
    {
        let first = matches!(self, Self::Tools).then(|| tool_call("double", r#"{"number": 2}"#));
        let model = replies.iter().map(String::as_str).fold(Script::new(first), Script::then);
        Ok(match self {
            Self::Attribute => extract(text).using(model).await?,
            Self::Block => Extractor(PhantomData).forward(text).using(model).await?,
            Self::Builder => {
                Contract::new("Extract it.").input("text", text).delay(0).model(model).ask().await?
            }
            Self::Tools => extract_with_tools(text).using(model).await?,
            Self::Stream => {
                let mut events = extract(text).using(model.in_chunks_of(16)).stream();
                while let Some(event) = events.next().await {
                    if let Event::Done(result) = event {
                        return Ok(result?);
                    }
                }
                bail!("no result")
            }
        })
    }
}
