use contract_runtime::model::{ModelError, Reply, Stop};
use contract_runtime::testing::{Script, cut_off};
use contract_runtime::{Contract, ErrorKind};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada};

use crate::{Outbox, results, send, together};

/// Runs the script to a good answer, and gives whom was written to and which requests forbade calls.
async fn run(script: Script) -> (Vec<String>, Vec<bool>) {
    let outbox = Outbox::default();
    let contract = Contract::<Person>::new("Do it.").tools(outbox.tool()).model(&script);
    assert_eq!(contract.ask().await.unwrap(), ada());
    let requests = script.requests();
    assert!(requests.iter().all(|request| request.tools.len() == 1));
    (outbox.sent(), requests.iter().map(|request| request.forbid_calls).collect())
}

#[tokio::test(start_paused = true)]
async fn remedies_keep_the_results_forbid_calls_and_run_none() {
    let script = Script::new([
        send("bo"),
        TOO_OLD.into(),
        send("bo"),
        TOO_OLD.into(),
        send("cy"),
        ADA.into(),
    ]);
    let (sent, forbidden) = run(script.clone()).await;
    assert_eq!((sent, forbidden), (vec!["bo".into()], vec![false, false, true, true, true, true]));
    for request in &script.requests()[1..] {
        let calls = request.turns.iter().flat_map(|turn| {
            Reply::new(turn.parts().into()).tool_calls().cloned().collect::<Vec<_>>()
        });
        assert_eq!((calls.count(), results(request).len()), (1, 1), "every call has its result");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cut_off_answer_forbids_calls() {
    let script = Script::new([send("bo"), cut_off("{\"name\""), send("bo"), ADA.into()]);
    assert_eq!(run(script).await, (vec!["bo".into()], vec![false, false, true, true]));
}

#[tokio::test(start_paused = true)]
async fn a_call_in_a_cut_off_reply_never_runs_but_may_be_made_again() {
    let cut = together([send("bo"), send("cy")]).with_stop(Stop::CutOff { default_limit: Some(9) });
    let script = Script::new([cut, send("di"), ADA.into()]);
    assert_eq!(run(script).await, (vec!["di".into()], vec![false; 3]));
}

#[tokio::test(start_paused = true)]
async fn a_transport_retry_sends_the_result_again_and_not_the_email() {
    let down = ModelError::new(ErrorKind::Transport, "reset");
    let script = Script::new([send("bo")]).then_fail(down.clone()).then_fail(down).then(ADA);
    assert_eq!(run(script).await, (vec!["bo".into()], vec![false; 4]));
}

#[tokio::test(start_paused = true)]
async fn text_beside_a_forbidden_call_is_not_a_plain_answer() {
    let outbox = Outbox::default();
    let script =
        Script::new(["".into(), together(["One moment.".into(), send("bo")]), "Done.".into()]);
    let answer = Contract::<String>::new("Do it.").tools(outbox.tool()).model(script).ask().await;
    assert_eq!((answer.unwrap(), outbox.sent()), ("Done.".into(), vec![]));
}
