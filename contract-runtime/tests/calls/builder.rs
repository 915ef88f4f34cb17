use std::cell::Cell;

use contract_runtime::prompt::{Arguments, Role};
use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Prompt, Result, contract};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada};
use schemars::{JsonSchema, json_schema};
use serde::Deserialize;

#[tokio::test(start_paused = true)]
async fn the_builder_sends_what_the_attribute_sends() {
    /// Extract the person.
    #[contract(examples = [("Ada, 36", ada())], temperature = 0.5, seed = 3, max_tokens = 90)]
    async fn extract(text: &str) -> Result<Person>;

    let (by_attribute, by_builder) = (Script::new([TOO_OLD, ADA]), Script::new([TOO_OLD, ADA]));
    extract("Some text").using(&by_attribute).await.unwrap();
    let built = Contract::new("Extract the person.")
        .example(Arguments::new().with("text", "Ada, 36"), &ada())
        .input("text", "Some text");
    built.temperature(0.5).seed(3).max_tokens(90).ask().using(&by_builder).await.unwrap();

    let json = |script: &Script| serde_json::to_value(script.requests()).unwrap();
    assert_eq!(json(&by_attribute), json(&by_builder));
}

#[tokio::test]
async fn a_string_is_plain_text_in_answers_and_examples() {
    let script = Script::new(["<think>Be brief.</think>\n\"Hi\", she said.\n"]);
    let greeting = Contract::<String>::new("Greet.").example("Bonjour", &"\"Salut\"".into());
    assert_eq!(
        greeting.conversation("Hello").model(&script).ask().await.unwrap(),
        "\"Hi\", she said."
    );

    let request = &script.requests()[0];
    assert_eq!((&*request.system, request.shape.is_none()), ("Greet.", true));
    assert_eq!(request.turns[1].text(), "\"Salut\"");
}

#[tokio::test]
async fn an_option_tells_the_model_that_it_may_answer_null() {
    let script = Script::new(["null", ADA]);
    assert_eq!(
        Contract::<Option<Person>>::new("Extract.").model(&script).ask().await.unwrap(),
        None
    );
    Contract::<Person>::new("Extract.").model(&script).ask().await.unwrap();
    let told: Vec<_> = script.requests().iter().map(|r| r.system.contains("null")).collect();
    assert_eq!(told, [true, false]);
}

#[tokio::test]
async fn every_request_ends_on_something_from_the_user() {
    for prompt in [Prompt::new(), Prompt::from(" ")] {
        let script = Script::new(["1"]);
        Contract::<u8>::new("Pick.").conversation(prompt).model(&script).ask().await.unwrap();
        let turns = &script.requests()[0].turns;
        assert!(
            turns.len() == 1 && turns[0].role() == Role::User && !turns[0].text().trim().is_empty()
        );
    }
    let prefilled =
        Contract::<u8>::new("Pick.").conversation(Prompt::new().user("a").assistant("b"));
    assert_eq!(
        prefilled.model(Script::new(["1"])).ask().await.unwrap_err().kind(),
        ErrorKind::Config
    );
}

#[tokio::test(start_paused = true)]
async fn an_answer_must_fit_both_the_schema_and_its_type() {
    let schema = json_schema!({
        "type": "object",
        "properties": {"name": {"enum": ["Ada"]}, "age": {"type": "integer"}},
    });
    let script = Script::new([r#"{"name": "Bo", "age": 36}"#, TOO_OLD, ADA]);
    let (person, report) = Contract::<Person>::new("Extract.")
        .schema(&schema)
        .model(&script)
        .ask()
        .with_report()
        .await;
    assert_eq!(person.unwrap(), ada());
    let faults: Vec<_> = report
        .attempts
        .iter()
        .flat_map(|a| &a.violations)
        .map(contract_runtime::Violation::pointer)
        .collect();
    assert_eq!(faults, ["/name", "/age"]);

    let label = Contract::<String>::new("Label.").schema(json_schema!({"enum": ["bug", "wish"]}));
    assert_eq!(label.model(Script::new(["\"praise\"", "Bug"])).ask().await.unwrap(), "bug");
}

#[tokio::test]
async fn the_future_is_send_even_if_the_answer_is_not_sync() {
    #[derive(Deserialize, JsonSchema)]
    struct Counter(Cell<u8>);

    let contract = Contract::<Counter>::new("Count.").post("is positive", |c| c.0.get() > 0);
    let spawned = tokio::spawn(contract.model(Script::new(["2"])).ask());
    assert_eq!(spawned.await.unwrap().unwrap().0.get(), 2);
}
