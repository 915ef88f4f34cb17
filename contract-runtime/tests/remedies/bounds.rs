use std::error::Error as _;
use std::time::Duration;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Model, Policy, Result, Violation, contract};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada, costing};
use tokio::time::{Instant, sleep};

use crate::{extract, too_old};

#[tokio::test(start_paused = true)]
async fn the_timeout_spans_all_attempts_and_the_error_keeps_their_tokens() {
    let slow = Model::from_fn(|_| async {
        sleep(Duration::from_secs(2)).await;
        Ok(costing(TOO_OLD, 30, 10))
    });
    let started = Instant::now();
    let error = extract("").with_policy(Policy::new().timeout(5)).using(slow).await.unwrap_err();
    assert_eq!((error.kind(), started.elapsed().as_secs()), (ErrorKind::Timeout, 5));
    let spent: Vec<_> = error.report().attempts.iter().map(|it| it.usage().total()).collect();
    assert!(
        matches!(spent[..], [40, 40, (1..)]),
        "the one that was dropped is estimated: {spent:?}"
    );
    assert_eq!(error.violations()[0].pointer(), "/age");
}

#[tokio::test(start_paused = true)]
async fn the_timeout_covers_a_check_that_hangs() {
    async fn hangs(_: &Person) -> bool {
        std::future::pending().await
    }
    /// Extract the person.
    #[contract(timeout = 5, post = hangs)]
    async fn checked(text: &str) -> Result<Person>;

    assert_eq!(checked("").using(Script::new([ADA])).await.unwrap_err().kind(), ErrorKind::Timeout);

    let built = Contract::new("Extract.").timeout(5).post_async("hangs", |p| Box::pin(hangs(p)));
    assert_eq!(built.ask().using(Script::new([ADA])).await.unwrap_err().kind(), ErrorKind::Timeout);
}

#[tokio::test(start_paused = true)]
async fn the_token_budget_stops_the_next_request_but_not_an_answer_that_is_paid_for() {
    let budget = Policy::new().token_budget(250);
    let script = Script::new((0..9).map(|n| costing(too_old(n), 80, 20)));
    let error = extract("").with_policy(budget.clone()).using(&script).await.unwrap_err();
    assert_eq!((error.kind(), error.report().usage().total()), (ErrorKind::Budget, 300));

    let script = Script::new([costing(ADA, 800, 20)]);
    assert_eq!(extract("").with_policy(budget).using(script).await.unwrap(), ada());
}

#[tokio::test(start_paused = true)]
async fn the_token_budget_binds_a_model_that_counts_nothing() {
    let script = Script::new((0..9).map(too_old));
    let error = extract(&"word ".repeat(400))
        .with_policy(Policy::new().token_budget(1000))
        .using(&script)
        .await;
    assert_eq!((error.unwrap_err().kind(), script.requests().len()), (ErrorKind::Budget, 2));
}

#[tokio::test]
async fn a_check_that_aborts_ends_the_call_and_never_reaches_the_model() {
    /// Extract the person.
    #[contract(graceful = true, post = [|p| p.age > 40, |_| Err(Violation::abort(std::io::Error::other("db down")))])]
    async fn checked(text: &str) -> Result<Option<Person>>;

    let script = Script::new([ADA, ADA]);
    let error = checked("").using(&script).await.unwrap_err();
    assert_eq!((error.kind(), script.requests().len()), (ErrorKind::Aborted, 1));
    assert!(error.source().unwrap().is::<std::io::Error>());
}

#[tokio::test(start_paused = true)]
async fn a_judge_that_fails_aborts_and_is_no_lack_of_an_answer() {
    /// Is this a real name?
    #[contract(tries = 0)]
    async fn judge(name: &str) -> Result<bool>;

    async fn judged(person: &Person) -> Result<(), Violation> {
        if judge(&person.name).await? { Ok(()) } else { Err(Violation::new("must be real")) }
    }

    /// Extract the person.
    #[contract(graceful = true, post = judged)]
    async fn checked(text: &str) -> Result<Option<Person>>;

    let error = checked("").using(Script::new([ADA, "hard to say"])).await.unwrap_err();
    let cause = error.source().unwrap().downcast_ref::<contract_runtime::Error>().unwrap();
    assert_eq!((error.kind(), cause.kind()), (ErrorKind::Aborted, ErrorKind::Exhausted));
    assert_eq!(error.report().children[0].name, "judge");
}
