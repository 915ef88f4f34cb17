//! Bodies, and the forms of `ask!`.

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, ErrorKind, Prompt, Result, contract};
use futures_util::future::try_join_all;

use crate::{Trace, said, system, turns};

#[tokio::test]
async fn each_form_sends_its_own_turn_with_the_instruction() {
    /// Count.
    #[contract]
    async fn count(text: &str) -> Result<u8> {
        let chat = Prompt::new().user("One?").assistant("1").user("Two?");
        let arguments = ask!().await?;
        let formatted = ask!("{text}, {} and {n}", 1, n = 2).await?;
        Ok(arguments + formatted + contract_runtime::ask!(chat).await? + ask![text].await?)
    }

    let script = Script::new(["1", "2", "3", "4"]);
    assert_eq!(count("{a}").using(&script).await.unwrap(), 10);

    assert!(said(&script, 0).contains("<text>"));
    assert_eq!(said(&script, 1), "{a}, 1 and 2");
    assert_eq!(turns(&script, 2), ["One?", "1", "Two?"]);
    assert_eq!(said(&script, 3), "{a}");
    assert!((0..4).all(|n| system(&script, n).starts_with("Count.")));
}

#[tokio::test]
async fn text_needs_no_instruction_and_no_serializable_argument() {
    struct Database(&'static str);

    #[contract]
    async fn count(database: &Database) -> Result<u8> {
        ask!("Count {}.", database.0).await
    }

    assert_eq!(count(&Database("rows")).using(Script::new(["1"])).await.unwrap(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_body_runs_once_across_remedies() {
    /// Count.
    #[contract(skip(trace), post = |n| *n == 3)]
    async fn count(trace: &Trace) -> Result<u8> {
        trace.note("before");
        let answer = ask!().await;
        trace.note("after");
        answer
    }

    let trace = Trace::default();
    assert_eq!(count(&trace).using(Script::new(["x", "2", "3"])).await.unwrap(), 3);
    assert_eq!(trace.take(), ["before", "after"]);
}

#[tokio::test(start_paused = true)]
async fn options_override_but_post_adds_and_each_ask_has_its_own_budget() {
    /// Count.
    #[contract(tries = 2, temperature = 0.5, post = |n| *n > 1)]
    async fn count() -> Result<u8> {
        let limit = 5;
        let first = ask!(; temperature = 1, prompt = "Recount.", post = |n| *n < limit).await?;
        let second = ask!(; tries = 0).await;
        assert_eq!(second.unwrap_err().kind(), ErrorKind::Exhausted);
        Ok(first + ask!().await?)
    }

    let script = Script::new(["1", "9", "3", "0", "0", "0", "9"]);
    assert_eq!(count().using(&script).await.unwrap(), 12);

    let requests = script.requests();
    assert_eq!((requests[0].temperature, requests[4].temperature), (Some(1.0), Some(0.5)));
    assert!(system(&script, 0).starts_with("Recount.") && system(&script, 4).starts_with("Count."));
}

#[tokio::test]
async fn the_attribute_sees_the_arguments_even_if_the_body_shadows_them() {
    /// Echo.
    #[contract(tries = 0, post = |echo| echo == text)]
    async fn echo(text: &str) -> Result<String> {
        let text = text.len();
        let (__options, __call, __answer) = (1, 2, 3);
        ask!(; post = |echo| echo.len() == text + __options + __call - __answer).await
    }

    let script = Script::new(["original"]);
    assert_eq!(echo("original").using(&script).await.unwrap(), "original");
    assert!(said(&script, 0).contains("original"));
}

#[tokio::test]
async fn asks_run_together_in_macros_closures_and_each_other() {
    /// Count.
    #[contract(post = |n| usize::from(*n) <= words.len())]
    async fn count(words: Vec<String>) -> Result<u8> {
        let (a, b) = tokio::join!(ask!(), ask!("again"));
        let each = try_join_all(words.iter().map(|word| ask!("{word}"))).await?;
        let nested = ask!(ask!("inner").await?.to_string()).await?;
        Ok(a? + b? + each.iter().sum::<u8>() + nested)
    }

    let script = Script::new(["1"; 6]);
    let task = tokio::spawn(count(vec!["a".into(), "b".into()]).using(script.clone()));
    assert_eq!(task.await.unwrap().unwrap(), 5);
    assert_eq!(said(&script, 5), "1");
}

#[tokio::test]
async fn an_ask_can_set_graceful() {
    /// Count.
    #[contract(tries = 0, graceful, post = |n| *n > 0)]
    async fn strict() -> Result<Option<u8>> {
        assert_eq!(ask!().await?, None);
        ask!(; graceful = false).await
    }

    /// Count.
    #[contract(tries = 0)]
    async fn lenient() -> Result<Option<u8>> {
        ask!(; graceful = true).await
    }

    let script = Script::new(["0", "0", "x"]);
    assert_eq!(strict().using(&script).await.unwrap_err().kind(), ErrorKind::Exhausted);
    assert_eq!(lenient().using(&script).await.unwrap(), None);
}
