use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use contract_runtime::model::ModelError;
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{CallExt, Contract, ErrorKind, Recording, Result};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada};
use contract_tests::server::{Response, Server};

use crate::{agent, counting, extract, new_path};

/// One run of a job, which must use all of the script.
async fn resume(
    path: &Path,
    script: Script,
    job: impl Future<Output = Result<Person>>,
) -> Result<Person, ErrorKind> {
    let result = job.using(&script).recorded(&Recording::resume(path).unwrap()).await;
    assert_eq!(script.remaining(), 0);
    result.map_err(|error| error.kind())
}

async fn replay(
    path: &Path,
    job: impl Future<Output = Result<Person>>,
) -> Result<Person, ErrorKind> {
    job.recorded(&Recording::replay(path).unwrap()).await.map_err(|error| error.kind())
}

#[tokio::test(start_paused = true)]
async fn a_transport_failure_is_not_kept_but_the_answer_before_it_is() {
    let (_folder, path) = new_path();
    let script = Script::new([TOO_OLD]).then_fail(ModelError::new(ErrorKind::Quota, "no credit"));
    assert_eq!(resume(&path, script, extract("")).await, Err(ErrorKind::Quota));

    let script = Script::new([ADA]);
    assert_eq!(resume(&path, script.clone(), extract("")).await, Ok(ada()));
    assert_eq!(script.requests()[0].turns.len(), 3, "it goes on with the remedy");
    assert_eq!(resume(&path, Script::default(), extract("")).await, Ok(ada()));
}

#[tokio::test(start_paused = true)]
async fn an_exhausted_call_asks_again_and_a_replay_ends_as_the_last_run_did() {
    let (_folder, path) = new_path();
    for _ in 0..2 {
        assert_eq!(
            resume(&path, Script::new([TOO_OLD; 2]), extract("")).await,
            Err(ErrorKind::Exhausted)
        );
        assert_eq!(replay(&path, extract("")).await, Err(ErrorKind::Exhausted));
    }
    assert_eq!(resume(&path, Script::new([ADA]), extract("")).await, Ok(ada()));
    assert_eq!(replay(&path, extract("")).await, Ok(ada()));
    assert_eq!(resume(&path, Script::default(), extract("")).await, Ok(ada()));
}

#[tokio::test(start_paused = true)]
async fn an_exhausted_call_does_not_take_the_answer_of_its_twin() {
    let (_folder, path) = new_path();
    let twins = async || (extract("").await.is_ok(), extract("").await.is_ok());
    let recording = Recording::resume(&path).unwrap();
    assert_eq!(
        twins().using(Script::new([TOO_OLD, TOO_OLD, ADA])).recorded(&recording).await,
        (false, true)
    );
    assert_eq!(twins().recorded(&Recording::replay(&path).unwrap()).await, (false, true));
}

#[tokio::test(start_paused = true)]
async fn asking_again_runs_no_tool_again() {
    let (_folder, path) = new_path();
    let runs = AtomicUsize::new(0);
    let script = Script::new([tool_call("act", "")]).then(TOO_OLD).then(TOO_OLD);
    assert_eq!(
        resume(&path, script, agent(counting(&runs, false))).await,
        Err(ErrorKind::Exhausted)
    );

    let script = Script::new([tool_call("act", ""), ADA.into()]);
    assert_eq!(resume(&path, script, agent(counting(&runs, false))).await, Ok(ada()));
    assert_eq!(runs.load(Ordering::Relaxed), 1);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_started_and_never_ended_is_an_unknown_outcome_unless_idempotent() {
    let (_folder, path) = new_path();
    let runs = AtomicUsize::new(0);
    let killed = resume(&path, Script::new([tool_call("act", "")]), agent(counting(&runs, true)));
    tokio::time::timeout(Duration::from_secs(1), killed).await.unwrap_err();

    let tool = || counting(&runs, false);
    assert_eq!(
        resume(&path, Script::default(), agent(tool())).await,
        Err(ErrorKind::UnknownOutcome)
    );
    assert_eq!(replay(&path, agent(tool())).await, Err(ErrorKind::UnknownOutcome));
    assert_eq!(replay(&path, agent(tool().idempotent())).await, Err(ErrorKind::Recording));
    assert_eq!(runs.load(Ordering::Relaxed), 1);

    assert_eq!(resume(&path, Script::new([ADA]), agent(tool().idempotent())).await, Ok(ada()));
    assert_eq!(runs.load(Ordering::Relaxed), 2);
}

#[tokio::test(start_paused = true)]
async fn a_retry_in_the_same_process_goes_on_as_a_new_run_would() {
    let (_folder, path) = new_path();
    let (recording, runs) = (Recording::resume(&path).unwrap(), AtomicUsize::new(0));
    let down = ModelError::new(ErrorKind::Quota, "no credit");
    let script = Script::new([tool_call("act", "")]).then_fail(down).then(ADA);
    let call = || agent(counting(&runs, false)).using(&script).recorded(&recording);

    assert_eq!(call().await.unwrap_err().kind(), ErrorKind::Quota);
    assert_eq!(call().await.unwrap(), ada());
    assert_eq!(replay(&path, agent(counting(&runs, false))).await, Ok(ada()));
    assert_eq!(runs.load(Ordering::Relaxed), 1);
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_a_tool_call_followed_is_not_asked_again() {
    let (_folder, path) = new_path();
    let runs = AtomicUsize::new(0);
    let job = async || {
        let known = extract("").await.ok();
        Contract::new("Do it.").input("known", &known).tools(counting(&runs, false)).ask().await
    };
    let script = Script::new([TOO_OLD; 2]).then(tool_call("act", "")).then(ADA);
    assert_eq!(resume(&path, script, job()).await, Ok(ada()));
    assert_eq!(resume(&path, Script::default(), job()).await, Ok(ada()));
    assert_eq!(runs.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_dry_run_on_a_script_does_not_answer_for_a_real_model() {
    let (_folder, path) = new_path();
    resume(&path, Script::new([r#"{"name": "Fake", "age": 1}"#]), extract("")).await.unwrap();

    let server = Server::script([Response::chat(ADA)]);
    let call = || extract("").using(server.model("openai/real"));
    assert_eq!(replay(&path, call()).await.unwrap().name, "Fake");
    assert_eq!(call().recorded(&Recording::resume(&path).unwrap()).await.unwrap(), ada());
}
