//! Streams, whole and broken.

use std::time::Duration;

use contract_runtime::model::Retry;
use contract_runtime::{CallExt, ErrorKind, Event};
use contract_tests::server::{Response, Server};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::formats::Said;
use crate::{Case, cases, chat};

const TEXT: &str = "Grüße, 世界 🦀 and \"all\"\nthe rest";

fn streamed() -> impl Iterator<Item = Case> {
    cases().filter(|case| case.streams)
}

/// A stream of [`TEXT`] that does not say why it ended.
fn unfinished(case: Case) -> Vec<String> {
    case.format.unfinished_events(&TEXT.into())
}

#[tokio::test]
async fn text_grows_as_it_comes_and_reasoning_never_shows() {
    for case in streamed() {
        let run =
            case.run(chat(), [case.reply(Said { reasoning: Some("Hm."), ..TEXT.into() })]).await;
        let seen: Vec<_> =
            run.seen.iter().map(|it| it.as_ref().unwrap().as_str().unwrap()).collect();

        assert!(seen.len() > 3 && seen.iter().all(|text| TEXT.starts_with(text)), "{seen:?}");
        assert_eq!((seen.last(), run.result.unwrap().as_str()), (Some(&TEXT), TEXT));
    }
}

#[tokio::test]
async fn the_reply_is_the_same_however_the_bytes_are_split_and_lines_end() {
    let said = Said { reasoning: Some("Hm…"), ..TEXT.into() };
    for case in streamed() {
        let plain = Case { streams: false, ..case };
        let whole = plain.run(chat(), [plain.reply(said.clone())]).await.report;
        for newline in ["\n", "\r\n", "\r"] {
            let event = |data: &String| {
                // One event's data may take several lines.
                let data = data.replacen('{', "{\ndata:", 1);
                format!(": comment\nevent: any\nid: 1\ndata: {data}\n\n").replace('\n', newline)
            };
            let events: String = case.format.events(&said).iter().map(event).collect();
            let bytes = format!("\u{feff}{events}").into_bytes();
            for size in [1, 2, 3, 7, 64, bytes.len()] {
                let run = case.run(chat(), [Response::chunks(bytes.chunks(size))]).await;
                assert_eq!(
                    run.report.attempts[0].reply, whole.attempts[0].reply,
                    "{newline:?} {size}"
                );
            }
        }
    }
}

#[tokio::test]
async fn the_last_event_needs_no_blank_line() {
    for case in streamed() {
        let bytes = case.reply(TEXT).body();
        let run = case.run(chat(), [Response::chunks([bytes.trim_ascii_end()])]).await;
        assert_eq!((run.result.unwrap().as_str(), run.sent.len()), (TEXT, 1));
    }
}

#[tokio::test]
async fn a_broken_stream_is_thrown_away_and_sent_again() {
    for case in streamed() {
        let error =
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "busy"}});
        let end = case.format.events(&TEXT.into()).pop().unwrap();
        let with =
            |event: String| Response::events([unfinished(case), vec![event, end.clone()]].concat());
        for broken in [
            Response::events(unfinished(case)),
            Response::events(unfinished(case)).cut(),
            with(error.to_string()),
            with(r#"{"half": "an ev"#.into()),
        ] {
            let run = case.run(chat().tries(0), [broken, case.reply("Hi.")]).await;

            assert_eq!(run.result.unwrap(), "Hi.");
            assert!(
                run.seen.ends_with(&[Some(TEXT.into()), None, Some("Hi.".into())]),
                "{:?}",
                run.seen
            );
            let attempt = &run.report.attempts[0];
            assert_eq!((attempt.resends, attempt.reply.as_ref().unwrap().usage.total()), (1, 130));
            assert!(run.report.usage().total() > 130, "the broken stream is paid for too");
        }
    }
}

#[tokio::test]
async fn no_part_of_a_stream_passes_for_the_whole() {
    for case in streamed() {
        let bytes = case.reply("Hi.").body();
        // In Chat Completions, the reply is whole once it has a reason for its end.
        let reason = String::from_utf8_lossy(&bytes).find(r#""finish_reason":"stop""#);
        let lengths = 0..reason.unwrap_or(bytes.trim_ascii_end().len());
        let server =
            Server::script(lengths.clone().map(|length| Response::chunks([&bytes[..length]])));
        for length in lengths {
            // With a gate of its own, since so many failures in a row look like an outage.
            let model = case.builder(&server).api_key(format!("key-{length}")).build().unwrap();
            let model = model.with_retry(Retry::default().attempts(1));
            let result = case.run_on(&model, chat()).await.result;
            assert_eq!(result.unwrap_err().kind(), ErrorKind::Transport, "{length}");
        }
    }
}

#[tokio::test]
async fn a_lasting_error_in_a_stream_is_not_sent_again() {
    for case in streamed() {
        let error = json!({"error": {"code": 402, "message": "Out of credit"}}).to_string();
        let run =
            case.run(chat(), [Response::events([unfinished(case), vec![error]].concat())]).await;
        assert_eq!((run.result.unwrap_err().kind(), run.sent.len()), (ErrorKind::Quota, 1));
    }
}

#[tokio::test]
async fn a_quiet_stream_times_out_whatever_its_heartbeat() {
    for case in streamed() {
        let empty = case.pick([
            json!({"choices": [{"delta": {"content": ""}}]}),
            json!({"type": "ping"}),
            json!({"candidates": [{"content": {"parts": [{"text": ""}]}}]}),
            json!({"type": "keepalive"}),
        ]);
        for heartbeat in [String::new(), ": keep-alive\n\n".into(), format!("data: {empty}\n\n")] {
            let quiet =
                Response::events(unfinished(case)).then_repeat(heartbeat, Duration::from_millis(5));
            let server = Server::script([quiet]);
            let model =
                case.builder(&server).idle_timeout(Duration::from_millis(40)).build().unwrap();
            let model = model.with_retry(Retry::default().delay(Duration::ZERO));
            let error = case.run_on(&model, chat().timeout(30)).await.result.unwrap_err();

            let shown = error.to_string();
            assert_eq!(error.kind(), ErrorKind::Timeout);
            assert!(shown.contains("quiet") && shown.contains("2 attempts"), "{shown}");
        }
    }
}

#[tokio::test]
async fn a_stream_that_never_starts_is_quiet_too() {
    for case in streamed() {
        let server = Server::script([Response::silence()]);
        let model = case.builder(&server).idle_timeout(Duration::from_millis(20)).build().unwrap();
        let error = case.run_on(&model, chat().timeout(30)).await.result.unwrap_err();
        assert!(error.to_string().contains("quiet"), "{error}");
    }
}

#[tokio::test]
async fn dropping_the_stream_closes_the_connection_and_frees_the_place() {
    for case in streamed() {
        let open = Response::events(unfinished(case)).then_repeat("", Duration::from_secs(1000));
        let server = Server::script([open, case.reply("Hi.")]);
        let model = server.model(case.name()).with_concurrency(1);
        let mut events = chat().timeout(30).model(&model).ask().stream();
        assert!(matches!(events.next().await, Some(Event::Partial(_))));
        assert_eq!(server.open_connections(), 1);
        drop(events);

        let closed = async {
            while server.open_connections() > 0 {
                sleep(Duration::from_millis(1)).await;
            }
        };
        timeout(Duration::from_secs(30), closed).await.unwrap();
        assert_eq!(case.run_on(&model, chat().timeout(30)).await.result.unwrap(), "Hi.");
    }
}

#[tokio::test]
async fn an_endless_event_or_reply_is_refused_once() {
    let much = "x".repeat(1 << 20);
    for case in streamed() {
        let thought: Value = case.pick([
            json!({"choices": [{"delta": {"reasoning": much}}]}),
            json!({"type": "content_block_delta", "delta": {"partial_json": much}}),
            json!({"candidates": [{"content": {"parts": [{"text": much, "thought": true}]}}]}),
            json!({"type": "response.reasoning_text.delta", "delta": much}),
        ]);
        for chunk in [much.clone(), format!("data: {much}\n"), format!("data: {thought}\n\n")] {
            let run =
                case.run(chat(), [Response::chunks([""]).then_repeat(chunk, Duration::ZERO)]).await;
            assert!(run.result.unwrap_err().to_string().contains("16 MiB"));
            assert_eq!(run.sent.len(), 1);
        }
    }
}

#[tokio::test]
async fn a_server_that_cannot_stream_gives_its_one_answer_as_a_stream() {
    for case in streamed() {
        let run = case.run(chat(), [Case { streams: false, ..case }.reply(TEXT)]).await;
        assert_eq!((run.result.unwrap().as_str(), run.seen), (TEXT, vec![Some(TEXT.into())]));
    }
}
