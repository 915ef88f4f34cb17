//! Against Ollama, with a model that can call tools. SmolLM2-1.7B-Instruct is enough.

use contract_runtime::model::Adaptation;
use contract_runtime::{Contract, ErrorKind, Model, Report, tools};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::both;

fn model(prefix: &str) -> Model {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    let name = format!("{prefix}/{}", variable("CONTRACT_OLLAMA_MODEL"));
    let url = format!("{}/v1", variable("CONTRACT_OLLAMA_URL"));
    Model::builder(name).base_url(url).api_key("").build().unwrap()
}

/// For when a test fails.
fn show(report: &Report) {
    println!("{}", serde_json::to_string(report).unwrap());
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    city: String,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Weather {
    celsius: i32,
}

async fn calls_a_tool_and_gives_a_typed_answer(prefix: &str) {
    let measure =
        async |Place { city }| Ok::<_, String>(format!("It is 37 degrees Celsius in {city}."));
    let contract = Contract::<Weather>::new("Use the tool to find the temperature.")
        .conversation("Call get_temperature for Oslo.")
        .tools(tools::from_fn("get_temperature", "Get the temperature in a city.", measure))
        .max_tokens(100);
    for run in both(&model(prefix), contract).await {
        show(&run.report);
        // The model could not guess this of Oslo.
        assert_eq!(run.result.unwrap(), Weather { celsius: 37 });
        assert!(!run.report.tool_calls.is_empty());
        let last = run.report.attempts.last().unwrap().reply.as_ref().unwrap();
        assert!(last.id.is_some() && last.model.is_some() && last.usage.output > 0, "{last:?}");
    }
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
enum Product {
    #[serde(rename = "13\" laptop")]
    Laptop,
    #[serde(rename = "phone")]
    Phone,
}

async fn a_label_may_hold_a_quotation_mark(prefix: &str) {
    let contract = Contract::<Product>::new("Which product is ordered?")
        .conversation("I would like the 13 inch laptop, please.")
        .max_tokens(40);
    for run in both(&model(prefix), contract).await {
        show(&run.report);
        assert_eq!(run.result.unwrap(), Product::Laptop);
    }
}

#[derive(Deserialize, JsonSchema)]
struct People {
    #[schemars(length(max = 5000))]
    names: Vec<String>,
}

/// Ollama 0.24 answers 500 to so high a bound, which its own prefix knows not to send.
#[tokio::test]
#[ignore = "needs an Ollama server"]
async fn a_schema_that_the_server_fails_on_is_left_out() {
    let contract = Contract::<People>::new("List the people who are named.")
        .conversation("I met Tom.")
        .max_tokens(40);
    for run in both(&model("openai-responses"), contract).await {
        show(&run.report);
        let reply = run.report.attempts[0].reply.as_ref().unwrap();
        assert_eq!(reply.adaptations, [Adaptation::NoSchema]);
        assert_eq!(run.result.unwrap().names, ["Tom"]);
    }
}

async fn a_token_limit_is_a_cut_off_reply(prefix: &str) {
    let contract = Contract::<String>::new("Write a long story.").conversation("About the sea.");
    for run in both(&model(prefix), contract.max_tokens(16).tries(0)).await {
        show(&run.report);
        assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Truncated);
    }
}

/// Makes a test of each function for each format.
macro_rules! in_each_format {
    ($($test:ident,)*) => {$(
        mod $test {
            in_each_format!($test, chat_completions, "ollama");
            in_each_format!($test, responses, "openai-responses");
            in_each_format!($test, anthropic, "anthropic");
        }
    )*};
    ($test:ident, $format:ident, $prefix:literal) => {
        #[tokio::test]
        #[ignore = "needs an Ollama server"]
        async fn $format() {
            super::$test($prefix).await;
        }
    };
}

in_each_format! {
    calls_a_tool_and_gives_a_typed_answer,
    a_label_may_hold_a_quotation_mark,
    a_token_limit_is_a_cut_off_reply,
}
