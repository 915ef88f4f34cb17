use std::sync::atomic::{AtomicUsize, Ordering};

use contract_runtime::model::{Deltas, ModelError, Provider, Reply, Request};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{
    BoxFuture, CallExt, Contract, ErrorKind, Model, Recording, Result, contract,
};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada, costing};

use crate::{agent, counting, extract, new_path};

#[tokio::test(start_paused = true)]
async fn a_replay_runs_the_real_loop_and_nothing_goes_live() {
    let (_folder, path) = new_path();
    let script = Script::new([costing(TOO_OLD, 9, 1), costing(ADA, 20, 2)]);
    extract("Ada").using(script).recorded(&Recording::resume(&path).unwrap()).await.unwrap();

    let live = Script::new([ADA]);
    let replay = Recording::replay(&path).unwrap();
    let (person, report) = extract("Ada").recorded(&replay).using(&live).with_report().await;
    assert_eq!((person.unwrap(), report.usage().total(), live.remaining()), (ada(), 0, 1));
    assert!(report.attempts.iter().all(|attempt| attempt.replayed && attempt.pause.is_zero()));
    assert_eq!(report.attempts[0].violations.len(), 1);

    // It needs no model at all.
    assert_eq!(extract("Ada").recorded(&Recording::replay(&path).unwrap()).await.unwrap(), ada());
}

#[tokio::test]
async fn requests_replay_in_any_order_and_identical_ones_in_the_order_recorded() {
    let count = |text| Contract::<u8>::new("Count.").input("text", text).ask();
    let (_folder, path) = new_path();
    let (recording, script) = (Recording::resume(&path).unwrap(), Script::new(["1", "2", "3"]));
    for text in ["a", "b", "a"] {
        count(text).using(&script).recorded(&recording).await.unwrap();
    }
    let replay = Recording::replay(&path).unwrap();
    for (text, expected) in [("b", 2), ("a", 1), ("a", 3)] {
        assert_eq!(count(text).recorded(&replay).await.unwrap(), expected);
    }
    let error = count("a").recorded(&replay).await.unwrap_err();
    assert!(error.to_string().contains("as often as it was recorded"), "{error}");
}

#[tokio::test]
async fn a_miss_shows_how_the_request_differs_from_the_nearest() {
    let (_folder, path) = new_path();
    let recording = Recording::resume(&path).unwrap();
    for text in ["Über Grace, who is 45.", "Über Ada, who is 36."] {
        extract(text).using(Script::new([ADA])).recorded(&recording).await.unwrap();
    }
    let live = Script::new([ADA]);
    let miss = extract("Über Ada, who is 37.")
        .using(&live)
        .recorded(&Recording::replay(&path).unwrap())
        .await;
    let error = miss.unwrap_err();
    assert!(!format!("{error} {error:?}").contains("Ada"));
    let shown = error.detail().unwrap();
    assert!(shown.contains("Ada, who is 36") && shown.contains("Ada, who is 37"), "{shown}");
    assert_eq!((error.kind(), live.remaining()), (ErrorKind::Recording, 1));
}

#[tokio::test]
async fn one_named_model_never_answers_for_another() {
    struct Named(&'static str);
    impl Provider for Named {
        fn name(&self) -> &str {
            self.0
        }
        fn complete<'a>(
            &'a self,
            _: &'a Request,
            _: Option<&'a Deltas>,
        ) -> BoxFuture<'a, Result<Reply, ModelError>> {
            Box::pin(async { Ok(self.0.into()) })
        }
    }
    let ask = |name| Contract::<String>::new("Who are you?").model(Model::new(Named(name))).ask();
    let (_folder, path) = new_path();
    ask("own/a").recorded(&Recording::resume(&path).unwrap()).await.unwrap();
    let error = ask("own/b").recorded(&Recording::replay(&path).unwrap()).await.unwrap_err();
    assert!(error.to_string().contains("recorded with own/a"), "{error}");
    assert_eq!(ask("own/b").recorded(&Recording::resume(&path).unwrap()).await.unwrap(), "own/b");
}

#[tokio::test]
async fn a_replay_gives_the_recorded_result_and_runs_no_tool() {
    let (_folder, path) = new_path();
    let runs = AtomicUsize::new(0);
    let script = Script::new([tool_call("act", ""), tool_call("act", ""), ADA.into()]);
    agent(counting(&runs, false))
        .using(script)
        .recorded(&Recording::resume(&path).unwrap())
        .await
        .unwrap();

    let replay = Recording::replay(&path).unwrap();
    let (_, report) = agent(counting(&runs, false)).recorded(&replay).with_report().await;
    let results: Vec<_> =
        report.tool_calls.iter().map(|call| &*call.result.as_ref().unwrap().content).collect();
    assert_eq!((results, runs.load(Ordering::Relaxed)), (vec!["0", "1"], 2));
}

#[tokio::test]
async fn a_recording_covers_inner_contracts_even_those_with_one_of_their_own() {
    /// Count.
    #[contract]
    async fn outer(own: &Recording) -> Result<u8> {
        let Person { age, .. } = extract("Ada").recorded(own).await?;
        Ok(ask!("One").await? + age)
    }

    let ((_folder, path), (_other, own_path)) = (new_path(), new_path());
    let own = Recording::resume(own_path).unwrap();
    outer(&own)
        .using(Script::new([ADA, "1"]))
        .recorded(&Recording::resume(&path).unwrap())
        .await
        .unwrap();
    assert_eq!(outer(&own).recorded(&Recording::replay(&path).unwrap()).await.unwrap(), 37);
}
