//! What happens inside a tool: media, time, and contracts that fail.

use std::time::Duration;

use contract_runtime::model::ModelError;
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::tools::{FnTool, from_fn};
use contract_runtime::{CallExt, Contract, ErrorKind, Media, Model, Result, tool};
use futures_util::poll;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::sleep;

use crate::results;

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

fn png() -> Media {
    Media::bytes("image/png", [b"\x89PNG\r\n\x1a\n".as_slice(), &vec![0; 100_000]].concat())
}

/// Draw a chart.
#[tool]
async fn chart() -> Result<(String, Media), String> {
    tokio::task::yield_now().await;
    Ok(("Sales".into(), png()))
}

#[tokio::test]
async fn media_that_a_tool_returns_reach_the_model_whole() {
    let photo = from_fn("photo", "Take a photo.", |Nothing {}| async { Ok::<_, String>(png()) });
    let script = Script::new([tool_call("chart", ""), tool_call("photo", ""), "Seen".into()]);
    let contract = Contract::<String>::new("Look.").tools(chart::tool()).tools(photo);
    contract.ask().using(&script).await.unwrap();

    let last = &script.requests()[2];
    let sent: Vec<_> = results(last).iter().map(|it| (&*it.content, it.media.clone())).collect();
    assert_eq!(
        sent,
        [(r#"["Sales","(attachment 1)"]"#, vec![png()]), ("(attachment 1)", vec![png()])]
    );
}

fn stepping(steps: u32, step: Duration) -> FnTool<'static> {
    from_fn("work", "Work.", move |Nothing {}| async move {
        for _ in 0..steps {
            sleep(step).await;
        }
        Ok::<_, String>("worked")
    })
}

#[tokio::test(start_paused = true)]
async fn a_busy_consumer_s_time_is_not_held_against_a_tool() {
    for (step, expected) in [(0.07, Ok(())), (35.0, Err(ErrorKind::UnknownOutcome))] {
        let script = Script::new([tool_call("work", ""), "Done".into()]);
        let tool = stepping(3, Duration::from_secs_f64(step));
        let mut call = Box::pin(Contract::<String>::new("Work.").tools(tool).ask().using(script));
        let result = loop {
            if let std::task::Poll::Ready(result) = poll!(&mut call) {
                break result;
            }
            sleep(Duration::from_secs(61)).await;
        };
        assert_eq!(result.map(drop).map_err(|error| error.kind()), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn an_inner_contract_s_bad_key_ends_the_call_and_is_not_told_to_the_model() {
    for kind in [ErrorKind::Auth, ErrorKind::Quota, ErrorKind::Rejected] {
        let broken = Model::from_fn(move |_| async move {
            Err::<String, _>(ModelError::new(kind, "account 4711"))
        });
        let tool =
            from_fn("ask", "Ask.", |Nothing {}| Contract::<u8>::new("?").model(&broken).ask());
        let outer = Model::from_fn(|request| async move {
            Ok(if request.turns.len() == 1 { tool_call("ask", "") } else { "Done".into() })
        });
        let contract = Contract::<String>::new("Go.").tools(tool).model(outer);
        let (result, report) = contract.ask().with_report().await;
        if kind == ErrorKind::Rejected {
            assert_eq!(result.unwrap(), "Done", "the model can do something about this one");
        } else {
            assert_eq!((result.unwrap_err().kind(), report.attempts.len()), (kind, 1));
            assert_eq!(report.tool_calls[0].result.as_ref().unwrap().content, "The tool failed.");
        }
    }
}
