//! Every sample, streamed over the wire in pieces of every size.

use contract_runtime::{CallExt, Contract, Event};
use contract_tests::server::{Response, Server};
use fastrand::Rng;
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::types::{Answer, with_type};

fn pieces<'a, T>(mut rest: &'a [T], longest: usize, random: &mut Rng) -> Vec<&'a [T]> {
    std::iter::from_fn(|| rest.split_off(..random.usize(1..=longest).min(rest.len().max(1))))
        .collect()
}

/// The events are cut between characters, and their bytes anywhere.
fn in_pieces(reply: &str, longest: usize, random: &mut Rng) -> Response {
    let characters: Vec<char> = reply.chars().collect();
    let deltas = pieces(&characters, longest, random)
        .into_iter()
        .map(|piece| json!({"choices": [{"delta": {"content": String::from_iter(piece)}}]}));
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 5});
    let end = json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage});
    let events = deltas.chain([end]).map(|data| data.to_string()).chain(["[DONE]".into()]);
    let body = Response::events(events).body();
    let inside_characters = body.split_inclusive(|byte| !byte.is_ascii());
    Response::chunks(inside_characters.flat_map(|run| pieces(run, 200, random)))
}

fn check<T: Answer>(reply: &str, runtime: &tokio::runtime::Runtime, random: &mut Rng) {
    const LONGEST: [usize; 4] = [1, 3, 12, 100];
    let _inside = runtime.enter();
    let streams = LONGEST.map(|longest| in_pieces(reply, longest, random));
    let server = Server::script([Response::chat(reply)].into_iter().chain(streams));
    let contract = Contract::<T>::new("Answer.").tries(0).model(server.model("openai/test"));
    let call = || contract.clone().ask().with_report();

    let (plain, plain_report) = runtime.block_on(call());
    let plain = plain.map_err(|error| error.to_string());
    for _ in LONGEST {
        let mut events: Vec<_> = runtime.block_on(call().stream().collect());
        let Some(Event::Done((result, report))) = events.pop() else { panic!("no end: {reply}") };
        assert_eq!(result.map_err(|error| error.to_string()), plain, "{reply}");
        assert_eq!(report.usage(), plain_report.usage());
        if let Ok(answer) = &plain {
            let Some(Event::Partial(last)) = events.pop() else { panic!("no partial: {reply}") };
            assert_eq!(T::deserialize(json!(last)).ok().as_ref(), Some(answer), "{reply}");
        }
    }
}

#[test]
fn a_streamed_sample_gives_the_result_and_the_tokens_of_a_whole_one() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let random = &mut Rng::with_seed(8);
    let labelled = [
        include_str!("../../../contract-reader/tests/data/replies/cases.jsonl"),
        include_str!("../../../contract-reader/tests/data/replies/more-cases.jsonl"),
    ];
    for line in labelled.into_iter().flat_map(str::lines) {
        let case: Value = serde_json::from_str(line).unwrap();
        let reply = case["reply"].as_str().unwrap();
        with_type!(case["type"].as_str().unwrap(), check(reply, &runtime, random));
    }
    for line in include_str!("../../../contract-reader/tests/data/replies/real.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        check::<Value>(case["reply"].as_str().unwrap(), &runtime, random);
    }
}
