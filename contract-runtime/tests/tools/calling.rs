use std::time::Duration;

use contract_runtime::model::{Deltas, ModelError, Provider, Reply, Request};
use contract_runtime::prompt::{Opaque, Part};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::tools::{self, FnTool};
use contract_runtime::{BoxFuture, CallExt, Contract, ErrorKind, Model, Prompt};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use crate::{Outbox, results, send, together};

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

fn agent<'a>(script: &Script, tool: FnTool<'a>) -> Contract<'a, Person> {
    Contract::new("Do it.").conversation("Please.").tools(tool).model(script)
}

fn sleeper(seconds: u64) -> FnTool<'static> {
    tools::from_fn("sleep", "Sleep.", move |Nothing {}| async move {
        sleep(Duration::from_secs(seconds)).await;
        Ok::<_, String>([seconds])
    })
}

#[tokio::test]
async fn a_result_goes_back_with_the_call_and_the_provider_s_own_blocks() {
    let outbox = Outbox::default();
    let signed = Part::Opaque(Opaque { provider: "p".into(), block: "signature".into() });
    let script =
        Script::new([together([Reply::new(vec![signed.clone()]), send("bo")]), ADA.into()]);
    assert_eq!(agent(&script, outbox.tool()).ask().await.unwrap(), ada());

    let request = &script.requests()[1];
    let [echoed, Part::ToolCall(call)] = request.turns[1].parts() else { panic!("{request:?}") };
    let result = results(request)[0];
    assert_eq!((echoed, &call.id, &*result.content), (&signed, &result.id, "sent to bo"));
    assert!(!call.id.is_empty() && !result.is_error && !request.forbid_calls);
}

#[tokio::test(start_paused = true)]
async fn calls_that_arrive_together_run_together_under_distinct_ids() {
    let script =
        Script::new([together([tool_call("sleep", ""), tool_call("sleep", "{}")]), ADA.into()]);
    let started = Instant::now();
    agent(&script, sleeper(5)).ask().await.unwrap();
    assert_eq!(started.elapsed().as_secs(), 5);

    let request = &script.requests()[1];
    let [first, second] = results(request)[..] else { panic!("{request:?}") };
    assert!(first.id != second.id && first.content == "[5]" && second.content == "[5]");
}

#[tokio::test]
async fn arguments_go_through_the_reader_and_bad_ones_run_nothing() {
    let outbox = Outbox::default();
    let calls = [
        tool_call("send", "{to: 'bo', priority: '2',}"),
        tool_call("send", r#"{"to": "cy", "priority": 9}"#),
        tool_call("send", r#"{"to": "di"#),
        tool_call("post", r#"{"to": "ed"}"#),
    ];
    let script = Script::new([together(calls), ADA.into()]);
    let (_, report) = agent(&script, outbox.tool()).ask().with_report().await;
    assert_eq!(outbox.sent(), ["bo"]);
    assert_eq!(
        report.tool_calls.iter().map(|call| call.ran).collect::<Vec<_>>(),
        [true, false, false, false]
    );

    let request = &script.requests()[1];
    let told = results(request);
    assert!(told[1..].iter().all(|result| result.is_error));
    assert!(told[1].content.contains("/priority") && told[3].content.contains("send"), "{told:?}");
}

#[tokio::test]
async fn a_tool_s_own_error_is_a_result_and_is_not_retried() {
    let outbox = Outbox::default();
    let script = Script::new([tool_call("send", r#"{"to": "bo", "priority": 0}"#), ADA.into()]);
    agent(&script, outbox.tool().idempotent()).ask().await.unwrap();
    let request = &script.requests()[1];
    assert_eq!(
        (&*results(request)[0].content, results(request)[0].is_error),
        ("bo is on holiday", true)
    );
    assert_eq!(outbox.sent(), ["bo"]);
}

#[tokio::test]
async fn rounds_have_a_budget_and_the_error_reports_every_call() {
    let outbox = Outbox::default();
    let script = Script::new(std::iter::repeat_n(send("bo"), 20));
    let error = agent(&script, outbox.tool()).tries(0).ask().await.unwrap_err();
    assert_eq!(
        (error.kind(), error.report().tool_calls.len(), outbox.sent().len()),
        (ErrorKind::Budget, 16, 16)
    );
    assert_eq!(error.report().conversation().turns().len(), 1 + 2 * 16);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_times_out_ends_the_contract_unless_it_is_idempotent() {
    let replies = [together([tool_call("sleep", ""), send("bo")]), ADA.into()];
    let outbox = Outbox::default();
    let error = agent(&Script::new(replies.clone()), sleeper(61))
        .tools(outbox.tool())
        .ask()
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownOutcome);
    assert!(error.to_string().contains("`sleep`"), "{error}");
    let ended: Vec<_> =
        error.report().tool_calls.iter().map(|call| call.result.is_some()).collect();
    assert_eq!(ended, [false, true]);

    let script = Script::new(replies.clone());
    agent(&script, sleeper(2).idempotent()).tool_timeout(1).ask().await.unwrap();
    assert!(results(&script.requests()[1])[0].is_error);

    let patient = sleeper(61).timeout(Duration::from_secs(62));
    assert_eq!(agent(&Script::new(replies), patient).ask().await.unwrap(), ada());
}

#[tokio::test]
async fn a_long_result_is_cut_and_says_so() {
    let long =
        tools::from_fn("read", "Read.", |Nothing {}| async { Ok::<_, String>("é".repeat(100)) });
    let script = Script::new([tool_call("read", ""), ADA.into()]);
    agent(&script, long).tool_result_limit(5).ask().await.unwrap();
    assert_eq!(
        results(&script.requests()[1])[0].content,
        "éé\n[Cut short: the result was 200 bytes long.]"
    );
}

#[tokio::test]
async fn tools_that_cannot_be_offered_are_config_errors() {
    let named = |name| tools::from_fn(name, "", |Nothing {}| async { Ok::<_, String>(()) });
    let not_an_object = tools::from_fn("n", "", |n: u8| async move { Ok::<_, String>(n) });
    for bad in
        [vec![named("a.b")], vec![named("")], vec![named("a"), named("a")], vec![not_an_object]]
    {
        let script = Script::new([ADA]);
        let error =
            Contract::<Person>::new("Do it.").tools(bad).model(&script).ask().await.unwrap_err();
        assert_eq!((error.kind(), script.remaining()), (ErrorKind::Config, 1));
    }
}

#[tokio::test]
async fn a_model_without_tools_is_a_config_error() {
    struct Plain;
    impl Provider for Plain {
        fn name(&self) -> &'static str {
            "own/plain"
        }
        fn complete<'a>(
            &'a self,
            _: &'a Request,
            _: Option<&'a Deltas>,
        ) -> BoxFuture<'a, Result<Reply, ModelError>> {
            Box::pin(async { Ok(ADA.into()) })
        }
    }
    let error =
        agent(&Script::default(), sleeper(1)).model(Model::new(Plain)).ask().await.unwrap_err();
    assert!(
        error.kind() == ErrorKind::Config && error.to_string().contains("own/plain"),
        "{error}"
    );
}

#[tokio::test(start_paused = true)]
async fn the_conversation_keeps_tool_turns_drops_remedies_and_can_go_on() {
    let outbox = Outbox::default();
    let script = Script::new([send("bo"), TOO_OLD.into(), ADA.into(), ADA.into()]);
    let (_, report) = agent(&script, outbox.tool()).ask().with_report().await;
    let stored = serde_json::to_string(&report.conversation()).unwrap();
    assert!(!stored.contains("136"));

    let next = serde_json::from_str::<Prompt>(&stored).unwrap().user("And now?");
    agent(&script, outbox.tool()).conversation(next).ask().await.unwrap();
    let requests = script.requests();
    assert!(requests[3].turns.starts_with(&requests[1].turns));
    assert_eq!((requests[3].turns.len(), &*requests[3].turns[3].text()), (5, ADA));
    assert_eq!(outbox.sent(), ["bo"]);
}
