//! Against llama.cpp, with a small chat model and a context of at most 8,192 tokens.

use contract_runtime::prompt::{Part, Role, ToolCall, ToolResult, Turn};
use contract_runtime::{Contract, ErrorKind, Model, Prompt, Report, tools};
use contract_tests::fixtures::Person;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::both;

/// Each client, with no key. Its name is printed, for when it fails.
fn models() -> impl Iterator<Item = Model> {
    let url = std::env::var("CONTRACT_LIVE_URL").expect("CONTRACT_LIVE_URL names the server");
    ["openai/any", "llamacpp/any", "anthropic/any"].into_iter().map(move |name| {
        println!("{name}");
        Model::builder(name).base_url(&url).api_key("").build().unwrap()
    })
}

#[tokio::test]
#[ignore = "needs a llama.cpp server"]
async fn text_and_its_counts_are_the_same_plain_and_streamed() {
    let chat = Prompt::new()
        .user("What is the capital of Italy?")
        .assistant("The capital of Italy is Rome.");
    let chat = chat.user("What is the capital of France?");
    for model in models() {
        let contract = Contract::<String>::new("Answer in one sentence.").conversation(&chat);
        let [plain, streamed] = both(&model, contract.max_tokens(40)).await;
        let (text, counts) =
            (plain.result.unwrap(), |report: Report| (report.usage().input, report.usage().output));

        assert!(text.contains("Paris") && plain.report.usage().output > 0, "{text}");
        assert!(streamed.partials > 1);
        assert_eq!(
            (text, counts(plain.report)),
            (streamed.result.unwrap(), counts(streamed.report))
        );
    }
}

#[tokio::test]
#[ignore = "needs a llama.cpp server"]
async fn a_typed_answer_comes_plain_and_streamed() {
    let example = Person { name: "Bob".into(), age: 52 };
    for model in models() {
        // llama.cpp takes no schema in Anthropic's format, so a small model needs an example.
        let contract = Contract::<Person>::new("Extract the person.")
            .example("Bob is 52 years old.", &example)
            .conversation("Ada is 36 years old.");
        let [plain, streamed] = both(&model, contract.max_tokens(40).tries(2)).await;

        assert!(streamed.partials > 1);
        for run in [plain, streamed] {
            assert_eq!(run.result.unwrap(), Person { name: "Ada".into(), age: 36 });
        }
    }
}

#[tokio::test]
#[ignore = "needs a llama.cpp server"]
async fn a_native_schema_binds_the_model() {
    let schema = json!({"type": "string", "enum": ["zxq", "qxz"]});
    for model in models().take(2) {
        let contract = Contract::<String>::new("Write a poem.").conversation("About the sea.");
        let contract = contract.schema(schemars::Schema::try_from(schema.clone()).unwrap());
        for run in both(&model, contract.max_tokens(30).tries(0)).await {
            assert_eq!(run.result.unwrap().len(), 3);
        }
    }
}

#[tokio::test]
#[ignore = "needs a llama.cpp server"]
async fn a_token_limit_is_a_cut_off_reply() {
    for model in models() {
        let contract =
            Contract::<String>::new("Write a long story.").conversation("About the sea.");
        for run in both(&model, contract.max_tokens(3).tries(0)).await {
            assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Truncated);
            assert_eq!(run.report.usage().output, 3);
        }
    }
}

#[tokio::test]
#[ignore = "needs a llama.cpp server"]
async fn an_overlong_prompt_is_rejected_at_once() {
    for model in models() {
        let contract = Contract::<String>::new("Answer.").conversation("1 ".repeat(9000));
        for run in both(&model, contract.max_tokens(3)).await {
            assert_eq!(run.result.unwrap_err().kind(), ErrorKind::Rejected);
            assert_eq!(run.report.attempts[0].resends, 0);
        }
    }
}

#[tokio::test]
#[ignore = "needs a llama.cpp server"]
async fn tools_and_their_turns_are_accepted() {
    #[derive(Deserialize, JsonSchema)]
    struct Place {
        city: String,
    }
    let weather =
        tools::from_fn("weather", "Look outside.", async |Place { city }| Ok::<_, String>(city));
    let call = ToolCall::new("call_1", "weather", r#"{"city":"Oslo"}"#);
    let result = ToolResult::new(&call, "It rains.");
    let chat = Prompt::from_iter([
        Turn::new(Role::User, vec!["Does it rain in Oslo?".into()]),
        Turn::new(Role::Assistant, vec![Part::ToolCall(call)]),
        Turn::new(Role::User, vec![Part::ToolResult(result)]),
    ]);
    for model in models() {
        let contract =
            Contract::<String>::new("Answer.").conversation(&chat).tools(weather.clone());
        for run in both(&model, contract.max_tokens(8).tries(0)).await {
            assert!(run.report.attempts[0].reply.is_some(), "{:?}", run.result);
        }
    }
}

#[tokio::test]
#[ignore = "needs a llama.cpp server"]
async fn the_grammar_takes_tuples_maps_recursion_and_any_value() {
    #[derive(Deserialize, JsonSchema)]
    struct Mixed {
        pair: (String, u8),
        counts: std::collections::BTreeMap<String, bool>,
        any: serde_json::Value,
        next: Option<Box<Mixed>>,
    }
    let answer = r#"{"pair": ["a", 1], "counts": {"b": true}, "any": 2, "next": null}"#;
    let chat = Prompt::new().user(answer).assistant(answer).user(answer);
    let contract = Contract::<Mixed>::new("Copy it.").conversation(chat).max_tokens(80).tries(0);
    for run in both(&models().nth(1).unwrap(), contract).await {
        let Mixed { pair, counts, any, next } = run.result.unwrap();
        assert_eq!((pair.1, counts["b"], any, next.is_none()), (1, true, json!(2), true));
    }
}
