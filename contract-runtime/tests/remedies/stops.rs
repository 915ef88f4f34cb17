use contract_runtime::model::{Reply, Stop};
use contract_runtime::testing::{Script, cut_off, refusal};
use contract_runtime::{CallExt, Contract, ErrorKind, Policy, Result, contract};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada};

use crate::extract;

fn cut_at_our_limit(text: &str) -> Reply {
    Reply::from(text).with_stop(Stop::CutOff { default_limit: Some(1000) })
}

fn limits(script: &Script) -> Vec<Option<u32>> {
    script.requests().iter().map(|request| request.max_tokens).collect()
}

#[tokio::test(start_paused = true)]
async fn a_cut_off_reply_is_never_read_and_gets_one_more_attempt() {
    let script = Script::new([cut_off("12"), cut_off("12"), "125".into()]);
    let error =
        Contract::<u32>::new("Count.").max_tokens(2).model(&script).ask().await.unwrap_err();
    assert_eq!((error.kind(), limits(&script)), (ErrorKind::Truncated, vec![Some(2); 2]));
    assert!(error.to_string().contains("`max_tokens`"), "{error}");
    assert_ne!(script.requests()[0].turns, script.requests()[1].turns);
}

#[tokio::test(start_paused = true)]
async fn a_limit_that_we_chose_is_raised_and_stays_raised() {
    let script = Script::new([cut_at_our_limit("{\"name\": \"A"), TOO_OLD.into(), ADA.into()]);
    assert_eq!(extract("").using(&script).await.unwrap(), ada());
    assert_eq!(limits(&script), [None, Some(4000), Some(4000)]);
    assert_eq!(script.requests()[0].turns, script.requests()[1].turns);
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_runs_on_gets_no_higher_limit() {
    for filler in [" ", "\n\t ", "0", "ha "] {
        let endless = format!("{{\"name\": \"Ada\", \"age\": 3{}", filler.repeat(500));
        let script = Script::new([cut_at_our_limit(&endless), ADA.into()]);
        assert_eq!(extract("").using(&script).await.unwrap(), ada());
        assert_eq!(limits(&script), [None, None]);
    }
}

#[tokio::test(start_paused = true)]
async fn the_extra_attempt_counts_against_tries() {
    let script = Script::new([cut_at_our_limit(ADA), ADA.into()]);
    let error = extract("").with_policy(Policy::new().tries(0)).using(&script).await.unwrap_err();
    assert_eq!((error.kind(), script.remaining()), (ErrorKind::Truncated, 1));
}

#[tokio::test]
async fn a_refusal_ends_the_call_at_once_with_its_reason() {
    let script = Script::new([refusal("against policy"), ADA.into()]);
    let error = extract("").using(&script).await.unwrap_err();
    assert_eq!((error.kind(), script.remaining()), (ErrorKind::Refused, 1));
    assert!(error.detail().unwrap().contains("against policy"));
}

#[tokio::test(start_paused = true)]
async fn an_empty_reply_is_never_echoed_nor_taken_for_text() {
    for empty in ["", " \n", "<think>Hm.</think>", "<think>Hm"] {
        let script = Script::new([empty, "Hello."]);
        assert_eq!(Contract::<String>::new("Greet.").model(&script).ask().await.unwrap(), "Hello.");
        let turns = &script.requests()[1].turns;
        assert!(turns.iter().all(|turn| turn.role() == contract_runtime::prompt::Role::User));
    }
}

#[tokio::test(start_paused = true)]
async fn graceful_covers_the_lack_of_a_valid_answer_and_nothing_else() {
    /// Extract the person.
    #[contract(graceful = true, tries = 1)]
    async fn lenient(text: &str) -> Result<Option<Person>>;

    for (reply, kind) in [
        (Reply::from("null"), ErrorKind::Exhausted),
        (cut_off("{"), ErrorKind::Truncated),
        (refusal("no"), ErrorKind::Refused),
    ] {
        let (result, report) =
            lenient("").using(Script::new([reply.clone(), reply])).with_report().await;
        assert_eq!((result.unwrap(), report.failure.unwrap().kind), (None, kind));
    }
    assert_eq!(lenient("").using(Script::new([ADA])).await.unwrap(), Some(ada()));
    assert_eq!(lenient("").using(Script::default()).await.unwrap_err().kind(), ErrorKind::Config);

    let built = Contract::<Person>::new("Extract.").tries(0).model(Script::new([TOO_OLD]));
    assert_eq!(built.ask_gracefully().await.unwrap(), None);
}
