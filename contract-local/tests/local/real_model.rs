//! With real weights, which the first run downloads (270 MB).

use contract_local::LocalModel;
use contract_runtime::model::Stop;
use contract_runtime::{CallExt, Contract, Model};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{reply, request};

async fn model() -> LocalModel {
    LocalModel::from_hub("HuggingFaceTB/SmolLM2-135M-Instruct").await.unwrap()
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn the_network_agrees_with_llama_cpp() {
    // What llama.cpp's server gives at temperature 0, for a prompt that it counts as 38 tokens.
    let expected = "Once upon a time, there lived a fox named Felix. Felix was a curious and \
                    playful fox who loved to explore his surroundings.";
    let story = reply(&model().await, &request("Write a long story about a fox.", 30)).await;
    assert!(story.text().starts_with(expected), "{}", story.text());
    assert_eq!(story.usage.input, 38);
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn free_text_ends_with_the_turn() {
    let answer = reply(&model().await, &request("What is the capital of France?", 200)).await;
    assert_eq!(answer.stop, Stop::Done);
    assert!(answer.text().contains("Paris") && !answer.text().contains("<|"));
}

#[tokio::test]
#[ignore = "downloads a model"]
async fn a_contract_gets_its_type_and_a_remedy_reuses_the_prompt() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Person {
        name: String,
        age: u8,
    }
    let model = Model::new(model().await);
    let contract = || {
        Contract::<Person>::new("Extract the person's name and age.")
            .conversation("Maria Lopez is 34 years old.")
            .model(model.clone())
    };
    let person = contract().ask().await.unwrap();
    assert_eq!((&*person.name, person.age), ("Maria Lopez", 34));

    let (result, report) = contract().tries(1).post("never", |_| false).ask().with_report().await;
    result.unwrap_err();
    let [first, remedy] = &*report.attempts else { panic!("{report:?}") };
    assert!(remedy.usage().cached >= first.usage().input - 1);
}
