//! What becomes of a doc comment, a conversation and an example.

use contract_runtime::prompt::Role;
use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, Prompt, Result, contract};
use schemars::json_schema;
use serde_json::{Value, json};

#[tokio::test]
async fn only_the_sections_for_programmers_are_left_out() {
    /// Greet.
    ///
    /// # Examples
    ///
    /// ```text
    /// # Not a heading
    /// ```
    /// ## Long names
    /// For programmers.
    ///
    /// # Rules
    /// Be brief.
    /// ## Errors
    /// For programmers.
    /// ## Tone
    /// Be kind.
    #[contract]
    async fn greet() -> Result<String>;

    /// # Errors
    /// For programmers.
    /// # Task
    /// Greet.
    #[contract]
    async fn late() -> Result<String>;

    let script = Script::new(["Hi", "Hi"]);
    greet().using(&script).await.unwrap();
    late().using(&script).await.unwrap();
    assert_eq!(&*script.requests()[0].system, "Greet.\n\n# Rules\nBe brief.\n## Tone\nBe kind.");
    assert_eq!(&*script.requests()[1].system, "# Task\nGreet.");
}

#[tokio::test]
async fn a_prompt_among_the_arguments_is_sent_as_a_conversation() {
    /// Reply.
    #[contract]
    async fn alone(chat: &Prompt) -> Result<String>;

    /// Reply.
    #[contract]
    async fn beside(question: &str, chat: Option<Prompt>) -> Result<String>;

    let earlier = Prompt::new().user("Who wrote Emma?").assistant("Jane Austen.");
    let chat = earlier.clone().user("When?");
    let script = Script::new(["1815"; 3]);
    alone(&chat).using(&script).await.unwrap();
    beside("When?", Some(earlier.clone())).using(&script).await.unwrap();
    Contract::<String>::new("Reply.").input("chat", &chat).ask().using(&script).await.unwrap();

    let requests = script.requests();
    assert_eq!(requests[0].turns, chat.turns());
    assert_eq!(requests[1].turns, earlier.user("<question>\nWhen?\n</question>").turns());
    assert_eq!(requests[2].turns, chat.turns());
}

#[tokio::test]
async fn a_prompt_inside_an_argument_is_data() {
    let chats = [Prompt::new().user("Hello").assistant("Hi")];
    let script = Script::new(["1"]);
    Contract::<u8>::new("Count.").input("chats", &chats).ask().using(&script).await.unwrap();
    let turns = &script.requests()[0].turns;
    assert_eq!((turns.len(), turns[0].role()), (1, Role::User));
    assert!(turns[0].text().contains(r#""role":"assistant""#));
}

#[tokio::test]
async fn an_example_s_fields_are_in_the_order_of_the_type() {
    let schema = json_schema!({
        "type": "object",
        "properties": { "why": { "type": "string" }, "answer": { "type": "integer" } },
    });
    let script = Script::new([r#"{"why": "3 + 1", "answer": 4}"#]);
    let example = json!({ "answer": 2, "why": "1 + 1" });
    let contract = Contract::<Value>::new("Add.").schema(schema).example("1, 1", &example);
    contract.ask().using(&script).await.unwrap();
    assert_eq!(script.requests()[0].turns[1].text(), r#"{"why":"1 + 1","answer":2}"#);
}
