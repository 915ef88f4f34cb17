//! The events of a streamed contract.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use contract_runtime::model::{Deltas, ModelError, Provider, Reply, Request};
use contract_runtime::testing::{Script, cut_off, tool_call};
use contract_runtime::{
    BoxFuture, CallExt, Contract, ErrorKind, Event, Model, Result, contract, tool,
};
use contract_tests::fixtures::{ADA, Invoice, Person, TOO_OLD, ada, costing};
use futures_util::{Stream, StreamExt};
use serde_json::json;

/// Extract the person.
#[contract]
async fn extract(text: &str) -> Result<Person>;

const ADA_SHOWN: &str = r#"{"name":"Ada","age":36}"#;

/// Each partial as JSON, each retry as its reason, and the result, which must come last.
async fn events<R>(stream: impl Stream<Item = Event<R>>) -> (Vec<String>, R) {
    let mut events: Vec<_> = stream.collect().await;
    let Some(Event::Done(result)) = events.pop() else { panic!("the last event is not `Done`") };
    let shown = events.into_iter().map(|event| match event {
        Event::Partial(partial) => serde_json::to_string(&partial).unwrap(),
        Event::Retry { reason, .. } => format!("{reason:?}"),
        Event::Done(_) => panic!("`Done` came twice"),
    });
    (shown.collect(), result)
}

#[tokio::test]
async fn partials_grow_and_then_the_checked_result_comes() {
    let script =
        Script::new([format!("<think>{{\"name\": \"Bo\"}}</think>Sure:\n```json\n{ADA}\n```")]);
    let (shown, result) = events(extract("").using(script.in_chunks_of(1)).stream()).await;
    assert_eq!(result.unwrap(), ada());
    assert!(shown.contains(&r#"{"name":"Ad"}"#.to_owned()), "{shown:?}");
    assert!(
        shown.iter().all(|partial| !partial.contains("Bo") && !partial.contains(":3}")),
        "{shown:?}"
    );
    assert_eq!(shown.last().unwrap(), ADA_SHOWN);
}

#[tokio::test(start_paused = true)]
async fn a_model_that_cannot_stream_gives_each_answer_whole_with_retries_between() {
    let script =
        Script::new([costing(TOO_OLD, 5, 1), costing(cut_off("{"), 6, 2), costing(ADA, 7, 3)]);
    let (shown, (result, report)) = events(extract("").using(script).with_report().stream()).await;
    assert_eq!(shown[1..], ["Rejected", "CutOff", ADA_SHOWN]);
    assert_eq!((result.unwrap(), report.usage().total()), (ada(), 24));
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_the_one_done_and_no_retry_comes_before_it() {
    let failing = Contract::<Person>::new("Extract.").tries(1).model(Script::new(["no", "never"]));
    let mut stream = failing.ask().stream();
    let (shown, result) = events(&mut stream).await;
    assert_eq!(
        (shown, result.unwrap_err().kind()),
        (vec!["Rejected".to_owned()], ErrorKind::Exhausted)
    );
    assert!(stream.next().await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_patch_shows_as_the_patched_answer() {
    let good = Invoice::with_items(50);
    let script = Script::new([
        good.changed(&[("/items/17/qty", json!(-4))]),
        r#"{"/items/17/qty": 4}"#.into(),
    ]);
    let contract = Contract::<Invoice>::new("Extract.").model(script.in_chunks_of(5));
    let (shown, _) = events(contract.ask().stream()).await;
    assert_eq!(shown[shown.len() - 2..], ["Rejected".to_owned(), good.to_json()]);
}

#[tokio::test]
async fn plain_text_streams_as_text_and_a_preamble_to_a_tool_is_taken_back() {
    /// Tell the time.
    #[tool]
    async fn clock() -> Result<u8> {
        Ok(9)
    }
    /// Answer.
    #[contract(tools = [clock])]
    async fn chat(question: &str) -> Result<String>;

    let mut preamble = tool_call("clock", "");
    preamble.parts.insert(0, "Wait.".into());
    let script =
        Script::new([tool_call("clock", ""), preamble, "Nine-ish.".into()]).in_chunks_of(5);
    let (shown, result) = events(chat("When?").using(script).stream()).await;
    assert_eq!(shown, ["\"Wait.\"", "ToolCalls", "\"Nine-\"", "\"Nine-ish.\""]);
    assert_eq!(result.unwrap(), "Nine-ish.");
}

#[tokio::test]
async fn partials_say_which_ask_they_are_from_and_inner_contracts_give_none() {
    /// Translate.
    #[contract]
    async fn both() -> Result<String> {
        extract("").await?;
        let (first, second) = tokio::try_join!(ask!("one"), ask!("two"))?;
        Ok(first + &second)
    }

    let mut stream = both().using(Script::new([ADA, "un", "deux"]).in_chunks_of(1)).stream();
    let mut latest = [json!(null), json!(null)];
    while let Some(Event::Partial(partial)) = stream.next().await {
        latest[partial.ask()] = json!(partial);
    }
    assert_eq!(latest, ["un", "deux"]);
}

/// Streams `ADA` a byte at a time, and breaks half-way through its first reply.
#[derive(Default)]
struct Flaky {
    sent: Arc<AtomicUsize>,
}

impl Provider for Flaky {
    fn name(&self) -> &'static str {
        "flaky"
    }

    fn complete<'a>(
        &'a self,
        _: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            for at in 0..ADA.len() {
                if self.sent.fetch_add(1, Ordering::Relaxed) == 12 {
                    return Err(ModelError::new(ErrorKind::Transport, "reset"));
                }
                deltas.unwrap().send(&ADA[at..=at]).await;
            }
            Ok(ADA.into())
        })
    }
}

#[tokio::test(start_paused = true)]
async fn a_broken_stream_is_taken_back_and_costs_no_try() {
    let contract = Contract::<Person>::new("Extract.").tries(0).model(Model::new(Flaky::default()));
    let (shown, result) = events(contract.ask().stream()).await;
    assert_eq!(shown.iter().filter(|event| *event == "Transport").count(), 1);
    assert_eq!((&**shown.last().unwrap(), result.unwrap()), (ADA_SHOWN, ada()));
}

#[tokio::test]
async fn the_model_stops_when_the_stream_is_dropped() {
    let flaky = Flaky::default();
    let sent = flaky.sent.clone();
    let mut stream = extract("").using(Model::new(flaky)).stream();
    assert!(matches!(stream.next().await, Some(Event::Partial(_))));
    drop(stream);
    assert_eq!(Arc::strong_count(&sent), 1);
}

#[tokio::test]
async fn a_stream_can_be_read_in_one_task_while_its_contract_runs_in_another() {
    let spawned = async { tokio::spawn(extract("").in_current_call()).await.unwrap() };
    let stream = spawned.using(Script::new([ADA]).in_chunks_of(3)).stream();
    let (shown, result) = tokio::spawn(events(stream)).await.unwrap();
    assert_eq!((&**shown.last().unwrap(), result.unwrap()), (ADA_SHOWN, ada()));
}
