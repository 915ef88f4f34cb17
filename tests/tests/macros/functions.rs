//! The signature and the doc comment.

use std::cell::Cell;
use std::fmt::Debug;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Error, ErrorKind, Result, contract};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{ADA, Person, ada, said, system};

#[tokio::test]
async fn the_doc_is_the_instruction_and_the_arguments_are_the_input() {
    /// Extract the person.
    ///
    /// - Keep the name
    ///   as written.
    #[contract]
    async fn extract(text: &str, r#type: u8) -> Result<Person>;

    let script = Script::new([ADA]);
    let (person, report) = extract("Ada is 36.", 7).using(&script).with_report().await;

    assert_eq!(person.unwrap(), ada());
    assert_eq!(report.name, "extract");
    assert!(
        system(&script, 0).starts_with("Extract the person.\n\n- Keep the name\n  as written.")
    );
    assert!(!system(&script, 0).contains("Ada"));
    let input = said(&script, 0);
    assert!(input.contains("<text>") && input.contains("Ada is 36.") && input.contains("<type>"));
}

#[tokio::test]
async fn the_instruction_ends_at_a_conventional_heading_outside_code() {
    /// Count.
    ///
    /// # Rules
    ///
    /// ```text
    /// # Errors
    /// ```
    /// Be exact.
    ///
    /// ## Errors
    ///
    /// For programmers.
    #[contract]
    async fn count(text: &str) -> Result<String>;

    /**
     * Starred.
     * Twice.
     */
    #[doc = concat!("Computed.", "\n# Examples\n", "For programmers.")]
    #[contract]
    async fn computed(text: &str) -> Result<String>;

    let script = Script::new(["1", "2"]);
    count("a").using(&script).await.unwrap();
    computed("a").using(&script).await.unwrap();

    assert_eq!(system(&script, 0), "Count.\n\n# Rules\n\n```text\n# Errors\n```\nBe exact.");
    assert_eq!(system(&script, 1), "Starred.\nTwice.\n\nComputed.");
}

#[tokio::test]
async fn skipped_arguments_are_not_sent_and_need_not_serialize() {
    struct Secret;

    /// Count.
    #[contract(skip(secret, limit), tries = limit)]
    async fn count(text: &str, secret: Secret, limit: usize) -> Result<u8>;

    let script = Script::new(["1"]);
    count("a", Secret, 2).using(&script).await.unwrap();

    assert!(!said(&script, 0).contains("secret") && !said(&script, 0).contains("limit"));
}

#[tokio::test]
async fn a_generic_contract_asks_for_each_type_in_turn() {
    /// Extract.
    #[contract]
    async fn extract<T, I>(input: &I, hint: impl Serialize) -> Result<T>
    where
        T: DeserializeOwned + JsonSchema,
        I: Serialize + ?Sized;

    let script = Script::new([ADA, "[1, 2]"]);
    assert_eq!(extract::<Person, _>("Ada", 1).using(&script).await.unwrap(), ada());
    assert_eq!(extract::<Vec<u8>, _>(&[1, 2], "x").using(&script).await.unwrap(), [1, 2]);
    assert!(system(&script, 0).contains("age") && !system(&script, 1).contains("age"));
}

#[tokio::test]
async fn any_result_alias_whose_error_converts_works() {
    #[derive(Debug, PartialEq)]
    struct Own(ErrorKind);
    impl From<Error> for Own {
        fn from(error: Error) -> Self {
            Self(error.kind())
        }
    }
    type Whole = std::result::Result<u8, Own>;

    /// Count.
    #[contract(tries = 0)]
    async fn own() -> Whole;
    /// Count.
    #[contract(tries = 0)]
    async fn any() -> anyhow::Result<u8>;
    /// Count.
    #[contract]
    async fn boxed(text: &str) -> Result<u8, Box<dyn std::error::Error + '_>>;
    /// Count.
    #[contract]
    async fn opaque() -> Result<u8, impl Debug>;

    let script = Script::new(["many", "many", "1", "2"]);
    assert_eq!(own().using(&script).await, Err(Own(ErrorKind::Exhausted)));
    assert!(any().using(&script).await.unwrap_err().is::<Error>());
    assert_eq!(boxed("a").using(&script).await.unwrap(), 1);
    assert_eq!(opaque().using(&script).await.unwrap(), 2);
}

#[tokio::test]
async fn a_future_is_send_even_if_its_answer_or_a_skipped_argument_is_not_sync() {
    /// Count.
    #[contract(skip(calls), post = |count| count.get() > 0)]
    async fn count(text: &str, calls: &mut Cell<u8>) -> Result<Cell<u8>> {
        calls.set(1);
        ask!("Count {text}, {}.", "please").await
    }

    let task = async { count("a", &mut Cell::new(0)).using(Script::new(["0", "3"])).await };
    assert_eq!(tokio::spawn(task).await.unwrap().unwrap().get(), 3);
}

#[tokio::test]
async fn contracts_nest_and_recurse() {
    /// Count.
    #[contract]
    async fn sum(depth: u8) -> Result<u8> {
        /// Count again.
        #[contract]
        async fn inner(text: &str) -> Result<String> {
            ask!().await
        }
        let rest = if depth == 0 {
            u8::try_from(inner("a").await?.len()).unwrap()
        } else {
            Box::pin(sum(depth - 1)).await?
        };
        Ok(ask!().await? + rest)
    }

    let (total, report) = sum(1).using(Script::new(["four", "10", "20"])).with_report().await;
    assert_eq!(total.unwrap(), 34);
    assert_eq!(report.children[0].children[0].name, "inner");
}

#[tokio::test]
async fn the_functions_own_error_is_a_failure_in_the_report_without_its_text() {
    /// Count.
    #[contract(tries = 0)]
    async fn count() -> anyhow::Result<u8> {
        let n = ask!().await?;
        anyhow::ensure!(n > 0, "a secret");
        Ok(n)
    }

    for (reply, kind) in
        [("1", None), ("0", Some(ErrorKind::Other)), ("x", Some(ErrorKind::Exhausted))]
    {
        let (_, report) = count().using(Script::new([reply])).with_report().await;
        assert_eq!(report.failure.as_ref().map(|failure| failure.kind), kind);
        assert!(!format!("{:?}", report.failure).contains("secret"));
    }
}
