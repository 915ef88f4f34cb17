use std::future::pending;

use contract_runtime::model::{ModelError, Reply, Stop};
use contract_runtime::testing::{Script, cut_off, tool_call};
use contract_runtime::{Contract, ErrorKind, tools};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada, last_turn};

use crate::{Email, Outbox, results, send, together};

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

#[tokio::test(start_paused = true)]
async fn a_forbidden_call_is_no_answer_and_hides_no_fault() {
    let outbox = Outbox::default();
    let preamble = together(["I must first look up orders [17, 18].".into(), send("bo")]);
    let script = Script::new(["[-5]".into(), preamble, together(["[5]".into(), send("bo")])]);
    let contract = Contract::<Vec<u32>>::new("List.").tools(outbox.tool()).model(&script);
    assert_eq!((contract.ask().await.unwrap(), outbox.sent()), (vec![5], vec![]));
    assert!(last_turn(&script.requests()[2]).contains("found -5"));
}

/// A contract whose one tool call never ends.
fn stuck() -> Contract<'static, Person> {
    let hang = tools::from_fn("send", "Send.", |_: Email| pending::<Result<(), String>>());
    Contract::new("Do it.").tools(hang).model(Script::new([send("bo")]))
}

#[tokio::test(start_paused = true)]
async fn the_timeout_of_the_whole_call_names_the_tool_call_that_it_cut() {
    let error = stuck().timeout(1).ask().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    assert!(error.to_string().contains("`send` may or may not have taken effect"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn an_unknown_outcome_inside_a_tool_ends_the_outer_contract_too() {
    for inner in [stuck().tool_timeout(1), stuck().timeout(1)] {
        let delegate = tools::from_fn("delegate", "Pass it on.", |_: Email| inner.clone().ask());
        let script = Script::new([tool_call("delegate", r#"{"to": "bo"}"#), ADA.into()]);
        let outer = Contract::<Person>::new("Do it.").tools(delegate).model(script);
        let error = outer.ask().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownOutcome);
        assert!(error.to_string().contains("`send`"), "{error}");
    }
}
