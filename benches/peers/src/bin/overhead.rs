//! Client CPU time for one call, and peak memory with 2,000 calls in flight.
//!
//! `overhead repeat CLIENT ITEMS CALLS` only makes calls, for a profiler or an instruction counter.

use std::process::Command;

use anyhow::{Context, Result};
use contract_peers::mock::Mock;
use contract_peers::{
    Client, INSTRUCTION, Invoice, TEXT, cpu_per_call, our_model, prompt, rstructor_client,
};
use contract_runtime::{CallExt, Contract, Model, contract};
use rig::extractor::ExtractorBuilder;
use rig::providers::openai::OpenAIConfig;
use rstructor::LLMClient;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

const IN_FLIGHT: usize = 2000;

/// Extract the invoice.
#[contract]
async fn extract(text: &str) -> Result<Invoice>;

struct Extractor(Model);

#[contract]
impl Extractor {
    fn model(&self) -> &Model {
        &self.0
    }

    fn post(&self, invoice: &Invoice) -> bool {
        invoice.total >= 0.0
    }

    /// Extract the invoice.
    async fn forward(&self, text: &str) -> Result<Invoice>;
}

/// reqwest and serde_json by hand: no retry, no timeout, no repair, and the schema written once.
struct Floor {
    client: reqwest::Client,
    url: reqwest::Url,
    format: Box<RawValue>,
}

impl Floor {
    fn new(base_url: &str) -> Result<Self> {
        let schema =
            serde_json::json!({"name": "Invoice", "schema": schemars::schema_for!(Invoice)});
        let format = serde_json::json!({"type": "json_schema", "json_schema": schema});
        Ok(Self {
            client: reqwest::Client::new(),
            url: format!("{base_url}/chat/completions").parse()?,
            format: serde_json::value::to_raw_value(&format)?,
        })
    }

    async fn extract(&self, text: &str) -> Result<Invoice> {
        #[derive(Serialize)]
        struct Request<'a> {
            model: &'a str,
            messages: [Said<'a>; 2],
            response_format: &'a RawValue,
        }
        #[derive(Serialize)]
        struct Said<'a> {
            role: &'a str,
            content: &'a str,
        }
        #[derive(Deserialize)]
        struct Response {
            choices: [Choice; 1],
        }
        #[derive(Deserialize)]
        struct Choice {
            message: Heard,
        }
        #[derive(Deserialize)]
        struct Heard {
            content: String,
        }
        let messages =
            [Said { role: "system", content: INSTRUCTION }, Said { role: "user", content: text }];
        let request = Request { model: "mock", messages, response_format: &self.format };
        let sent =
            self.client.post(self.url.clone()).bearer_auth("key").json(&request).send().await?;
        let Response { choices: [choice] } = sent.error_for_status()?.json().await?;
        Ok(serde_json::from_str(&choice.message.content)?)
    }
}

/// The mock's base URLs, for an answer as text, as a tool call and in the Responses format.
fn urls(mock: &Mock, items: usize, delay: u64) -> [String; 3] {
    ["text", "tool", "response"].map(|form| mock.url(form, items, delay))
}

fn clients([text_url, tool_url, response_url]: &[String; 3]) -> Result<Vec<Client>> {
    // Above the default cap, so that all the calls are on the wire, as the others' are.
    let model = our_model(text_url)?.with_concurrency(IN_FLIGHT);
    let responses = Model::builder("openai-responses/mock").base_url(response_url).api_key("key");
    let responses = responses.build()?.with_concurrency(IN_FLIGHT);
    let rig = OpenAIConfig::new("key").with_base_url(tool_url).client().chat("mock");
    Ok(vec![
        Client::new("floor", Floor::new(text_url)?, async |floor| {
            Ok(floor.extract(TEXT).await?.items.len())
        }),
        Client::new("contract, attribute", model.clone(), async |model| {
            Ok(extract(TEXT).using(model).await?.items.len())
        }),
        Client::new("contract, attribute, Responses", responses, async |model| {
            Ok(extract(TEXT).using(model).await?.items.len())
        }),
        Client::new("contract, impl block", Extractor(model.clone()), async |extractor| {
            Ok(extractor.forward(TEXT).await?.items.len())
        }),
        Client::new("contract, builder", model, async |model| {
            let contract = Contract::<Invoice>::new(INSTRUCTION).input("text", TEXT).model(model);
            Ok(contract.ask().await?.items.len())
        }),
        Client::new("rstructor", rstructor_client(text_url)?, async |client| {
            Ok(client.materialize::<Invoice>(&prompt(INSTRUCTION, TEXT)).await?.items.len())
        }),
        Client::new("rig", ExtractorBuilder::<Invoice>::new(rig).build(), async |extractor| {
            Ok(extractor.extract(prompt(INSTRUCTION, TEXT)).await?.output.items.len())
        }),
    ])
}

/// This process's peak resident memory in KiB, once one client has had all its calls in flight.
async fn peak_memory(client: &Client) -> Result<u32> {
    futures_util::future::try_join_all((0..IN_FLIGHT).map(|_| (client.call)())).await?;
    let status = std::fs::read_to_string("/proc/self/status").context("this needs Linux")?;
    let line = status.lines().find(|line| line.starts_with("VmHWM")).context("no VmHWM")?;
    Ok(line.trim_matches(|c: char| !c.is_ascii_digit()).parse()?)
}

async fn repeat(name: &str, items: usize, calls: u32) -> Result<()> {
    let mock = Mock::start().await?;
    let clients = clients(&urls(&mock, items, 0))?;
    let client = clients.iter().find(|client| client.name == name).context("no such client")?;
    for _ in 0..calls {
        anyhow::ensure!((client.call)().await? == items, "{name} lost items");
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    match &std::env::args().collect::<Vec<_>>()[..] {
        [_, mode, client, urls @ ..] if mode == "memory" => {
            let clients = clients(urls.try_into()?)?;
            println!("{}", peak_memory(&clients[client.parse::<usize>()?]).await?);
            Ok(())
        }
        [_, mode, name, items, calls] if mode == "repeat" => {
            repeat(name, items.parse()?, calls.parse()?).await
        }
        _ => print_table().await,
    }
}

async fn print_table() -> Result<()> {
    let mock = Mock::start().await?;
    let mut columns: Vec<Vec<f64>> = Vec::new();
    let mut names = Vec::new();
    for (items, calls) in [(3, 2000), (200, 500), (2000, 50)] {
        let clients = clients(&urls(&mock, items, 0))?;
        let times = cpu_per_call(&clients, items, calls).await?;
        columns.push(times.iter().map(|time| time.as_secs_f64() * 1e6).collect());
        names = clients.iter().map(|client| client.name).collect();
    }
    let mebibytes = |client: usize| -> Result<f64> {
        let mut command = Command::new(std::env::current_exe()?);
        let output =
            command.args(["memory", &client.to_string()]).args(urls(&mock, 3, 2000)).output()?;
        anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? / 1024.0)
    };
    columns.push((0..names.len()).map(mebibytes).collect::<Result<_>>()?);

    println!("| | 3 items, µs | 200 items, µs | 2,000 items, µs | 2,000 in flight, MiB |");
    println!("|---|---|---|---|---|");
    for (row, name) in names.iter().enumerate() {
        let cells = columns.iter().map(|c| format!(" {:.1} ({:.2}×) |", c[row], c[row] / c[0]));
        println!("| {name} |{}", cells.collect::<String>());
    }
    Ok(())
}
