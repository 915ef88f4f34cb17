//! `pre` and `post`.

use std::time::Duration;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, ErrorKind, Result, Violation, Violations, contract};

use crate::{ADA, EVE, Person, Trace, ada, said};

fn rules(error: &contract_runtime::Error) -> Vec<&str> {
    error.violations().iter().map(Violation::rule).collect()
}

#[tokio::test(start_paused = true)]
async fn a_bool_check_speaks_through_its_source_text() {
    /// Extract.
    #[contract(post = |p| text.contains(&p.name) && !matches!(p.age, 0..=1))]
    async fn extract(text: &str) -> Result<Person>;

    let script = Script::new([EVE, ADA]);
    assert_eq!(extract("Ada").using(&script).await.unwrap(), ada());
    assert!(said(&script, 1).contains("|p| text.contains(&p.name) && !matches!(p.age, 0..=1)"));
}

#[tokio::test]
async fn every_check_of_a_list_runs_whatever_it_returns() {
    fn plain(_: &str) -> bool {
        false
    }
    async fn later(_: &str) -> Result<(), String> {
        Err("later".into())
    }
    fn at_least(length: usize) -> impl Fn(&str) -> Result<(), Violations> {
        move |text| if text.len() < length { Err("made".into()) } else { Ok(()) }
    }

    /// Echo.
    #[contract(tries = 0, post = [
        plain,
        later,
        at_least(9),
        |_| Err(Violation::new("closure")),
        |echo: &str| -> Result<(), Violation> { Ok(echo.parse::<u8>().map(drop).or(Err("typed"))?) },
        async |echo| later(echo).await,
        |echo| async move { later(echo).await },
        async |_| Err("async"),
        |_| async { Err("block") },
        |_| { return Err("early") },
        async |_| -> Result<(), Violation> { return Err("returned".into()) },
    ])]
    async fn echo() -> Result<String>;

    let error = echo().using(Script::new(["a"])).await.unwrap_err();
    let mut rules = rules(&error);
    rules.dedup();
    assert_eq!(rules[..5], ["must satisfy `plain`", "later", "made", "closure", "typed"]);
    assert_eq!(rules.last(), Some(&"returned"));
}

#[tokio::test]
async fn pre_takes_all_the_arguments_or_those_that_it_names() {
    fn fits(text: &str, limit: &usize) -> bool {
        text.len() <= *limit
    }

    /// Count.
    #[contract(skip(trace), pre = [
        || !text.is_empty(),
        |limit| *limit > 1,
        |limit, text| text.len() != *limit,
        |a, b| fits(a, b),
        |a, b, _| fits(a, b),
    ])]
    async fn count(text: &str, limit: usize, trace: &Trace) -> Result<u8> {
        trace.note("body");
        ask!().await
    }

    /// Count.
    #[contract(pre = fits)]
    async fn by_path(text: String, limit: usize) -> Result<u8>;

    let (script, trace) = (Script::new(["1"]), Trace::default());
    for (text, limit, broken) in [("", 2, 1), ("ab", 2, 1), ("abc", 1, 3)] {
        let error = count(text, limit, &trace).using(&script).await.unwrap_err();
        assert_eq!((error.kind(), error.violations().len()), (ErrorKind::Precondition, broken));
    }
    assert!(by_path("abc".into(), 1).using(&script).await.is_err());
    assert!(script.requests().is_empty() && trace.take().is_empty());
    assert_eq!(count("a", 2, &trace).using(&script).await.unwrap(), 1);
}

#[tokio::test]
async fn a_judge_that_fails_aborts_the_call() {
    /// Is it polite?
    #[contract(tries = 0)]
    async fn polite(text: &str) -> Result<bool>;

    /// Reply.
    #[contract(post = async |reply| if polite(reply).await? { Ok(()) } else { Err(Violation::new("rude")) })]
    async fn reply(text: &str) -> Result<String>;

    let script = Script::new(["Hello", "perhaps"]);
    let task = tokio::spawn(reply("Hi").using(script.clone()));
    assert_eq!(task.await.unwrap().unwrap_err().kind(), ErrorKind::Aborted);
    assert_eq!(script.requests().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_judge_is_a_check_by_its_path_or_in_a_closure_whatever_its_error() {
    /// Is it polite?
    #[contract(tries = 0)]
    async fn polite(text: &str) -> anyhow::Result<bool>;

    /// Reply.
    #[contract(pre = polite, post = polite)]
    async fn by_path(text: &str) -> Result<String>;

    /// Reply.
    #[contract(pre = || polite(text), post = |reply| polite(reply))]
    async fn by_closure(text: &str) -> Result<String>;

    /// Reply.
    #[contract(pre = async || polite(text).await, post = async |reply| polite(reply).await)]
    async fn by_async_closure(text: &str) -> Result<String>;

    async fn judged<F: Future<Output = Result<String>> + Send + 'static>(reply: impl Fn() -> F) {
        let run = |script: &Script| tokio::spawn(reply().using(script.clone()));
        let script = Script::new(["true", "Go away", "false", "Hello", "true"]);
        assert_eq!(run(&script).await.unwrap().unwrap(), "Hello");
        assert!(said(&script, 3).contains("polite"));

        for (replies, kind) in [
            (&["false"][..], ErrorKind::Precondition),
            (&["perhaps"], ErrorKind::Aborted),
            (&["true", "Hello", "perhaps"], ErrorKind::Aborted),
        ] {
            let script = Script::new(replies.iter().copied());
            assert_eq!(run(&script).await.unwrap().unwrap_err().kind(), kind);
            assert_eq!(script.requests().len(), replies.len());
        }
    }

    judged(|| by_path("Hi")).await;
    judged(|| by_closure("Hi")).await;
    judged(|| by_async_closure("Hi")).await;
}

#[tokio::test]
async fn the_error_of_a_fallible_bool_is_the_source_of_the_abort() {
    /// Count.
    #[contract(graceful, post = |n| limit.parse::<u8>().map(|limit| *n < limit))]
    async fn count(limit: &str) -> Result<Option<u8>>;

    let error = count("many").using(Script::new(["1"])).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Aborted);
    assert!(std::error::Error::source(&error).unwrap().is::<std::num::ParseIntError>());
}

#[tokio::test(start_paused = true)]
async fn the_timeout_covers_an_async_fn_named_by_its_path() {
    async fn stuck(_: &u8) -> std::io::Result<bool> {
        std::future::pending().await
    }

    /// Count.
    #[contract(timeout = 1, post = stuck)]
    async fn count() -> Result<u8>;

    assert_eq!(count().using(Script::new(["1"])).await.unwrap_err().kind(), ErrorKind::Timeout);
}

#[tokio::test]
async fn a_closure_sees_the_users_items_and_not_the_runtimes() {
    fn checking(count: u8) -> bool {
        count > 0
    }

    /// Count.
    #[contract(post = |n| checking(*n) && *n < call)]
    async fn count(call: u8) -> Result<u8>;

    assert_eq!(count(2).using(Script::new(["1"])).await.unwrap(), 1);
}

#[tokio::test]
async fn without_post_remedy_a_failed_check_is_final() {
    /// Count.
    #[contract(post_remedy = false, post = |n| *n > 1)]
    async fn count() -> Result<u8>;

    let script = Script::new(["1", "2"]);
    assert!(count().using(&script).await.is_err());
    assert_eq!(script.remaining(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_timeout_covers_an_async_check() {
    /// Count.
    #[contract(timeout = Duration::from_secs(1), post = async |_| std::future::pending::<bool>().await)]
    async fn count() -> Result<u8>;

    assert_eq!(count().using(Script::new(["1"])).await.unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn a_judge_adds_its_size_to_the_future_only_once() {
    /// Is it polite?
    #[contract]
    async fn polite(text: &str) -> Result<bool> {
        let ballast = [0_u8; 4096];
        let answer = ask!().await;
        std::hint::black_box(&ballast);
        answer
    }

    /// Reply.
    #[contract(post = async |reply| polite(reply).await.unwrap_or(false))]
    async fn reply(text: &str) -> Result<String>;

    assert!(size_of_val(&reply("a")) < size_of_val(&polite("a")) + 2048);
}
