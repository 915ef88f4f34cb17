//! The built-in clients against a mock. Most tests run on every format, plain and streamed.

mod adapting;
mod compatibles;
mod effort;
mod formats;
mod media;
mod reasoning;
mod replies;
mod requests;
mod responses;
mod schemas;
mod stops;
mod streams;
mod together;
mod tools;

use std::sync::Arc;

use contract_runtime::model::{ModelBuilder, ModelError, Reply, Request, SendOptions};
use contract_runtime::tools::{FnTool, from_fn};
use contract_runtime::{CallExt, Contract, Event, Model, Report, Result};
use contract_tests::fixtures::Person;
use contract_tests::server::{Response, Server};
use formats::{Format, Said};
use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// One way of talking to a provider.
#[derive(Clone, Copy, Debug)]
struct Case {
    format: Format,
    streams: bool,
}

/// Every case. Each is printed as it starts, for when it fails.
fn cases() -> impl Iterator<Item = Case> {
    let formats =
        [Format::OpenAi, Format::Anthropic, Format::Gemini, Format::Responses].into_iter();
    let cases = formats.flat_map(|format| [false, true].map(|streams| Case { format, streams }));
    cases.inspect(|case| println!("{case:?}"))
}

fn cases_of(format: Format) -> impl Iterator<Item = Case> {
    cases().filter(move |case| case.format == format)
}

impl Case {
    fn name(self) -> &'static str {
        self.pick(["openai/test", "anthropic/test", "gemini/test", "openai-responses/test"])
    }

    /// What holds for this format, of Chat Completions, Anthropic's, Gemini's and Responses.
    fn pick<T>(self, choices: [T; 4]) -> T {
        choices.into_iter().nth(self.format as usize).unwrap()
    }

    fn reply(self, said: impl Into<Said>) -> Response {
        let said = said.into();
        if self.streams {
            Response::events(self.format.events(&said))
        } else {
            Response::new(200, self.format.body(&said))
        }
    }

    /// A whole body that may just as well be the one chunk of a stream.
    fn raw(self, body: &Value) -> Response {
        if self.streams {
            Response::events([body.to_string(), "[DONE]".into()])
        } else {
            Response::new(200, body)
        }
    }

    fn builder(self, server: &Server) -> ModelBuilder {
        server.builder(self.name())
    }

    async fn run_on<T>(self, model: &Model, contract: Contract<'_, T>) -> Run<T>
    where
        T: DeserializeOwned + JsonSchema,
    {
        let call = contract.delay(0.0).model(model).ask().with_report();
        let mut seen = Vec::new();
        let (result, report) = if self.streams {
            let mut events = call.stream();
            loop {
                match events.next().await.unwrap() {
                    Event::Partial(partial) => {
                        seen.push(Some(serde_json::to_value(partial).unwrap()));
                    }
                    Event::Retry { .. } => seen.push(None),
                    Event::Done(done) => break done,
                }
            }
        } else {
            call.await
        };
        Run { result, report, seen, sent: Vec::new() }
    }

    /// Runs `contract` on a new server that gives these responses.
    async fn run<T>(
        self,
        contract: Contract<'_, T>,
        responses: impl IntoIterator<Item = Response>,
    ) -> Run<T>
    where
        T: DeserializeOwned + JsonSchema,
    {
        let server = Server::script(responses);
        let run = self.run_on(&server.model(self.name()), contract).await;
        Run { sent: server.bodies(), ..run }
    }
}

struct Run<T> {
    result: Result<T>,
    report: Report,
    /// A stream's partials, and `None` for each retry.
    seen: Vec<Option<Value>>,
    /// The body of each request.
    sent: Vec<Value>,
}

/// Gets one reply, without the loop.
async fn send(model: &Model, request: &Request) -> Result<Reply, ModelError> {
    model.send(&Arc::new(request.clone()), SendOptions::default()).await.reply
}

fn chat() -> Contract<'static, String> {
    Contract::new("Be brief.").conversation("Hello.")
}

fn person() -> Contract<'static, Person> {
    Contract::new("Extract the person.").conversation("Ada is 36.")
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    city: Option<String>,
}

/// A tool that fails for Atlantis.
fn weather() -> FnTool<'static> {
    from_fn("weather", "Look outside.", |Place { city }| async move {
        match city.as_deref().unwrap_or("here") {
            "Atlantis" => Err("sunk"),
            city => Ok(format!("rain in {city}")),
        }
    })
}
