//! The common limits, for this library, rstructor and rig, each on its default settings.
//!
//! Windows and waits have their true lengths. Jobs are cut to about two minutes, and all run at
//! once, each against a server of its own.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use contract_runtime::Contract;
use contract_tests::scenario::{Gatekeeper, Headers, Scenario};
use contract_tests::server::{KEY, Received, Response, Server};
use futures_util::future::{BoxFuture, join_all};
use futures_util::{StreamExt, stream};
use rig::extractor::ExtractorBuilder;
use rig::providers::openai::OpenAIConfig;
use rstructor::{Instructor, LLMClient, OpenAIClient};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// The calls in each of [`Scenario::common`].
const CALLS: [usize; 8] = [45, 200, 30, 176, 300, 20, 5000, 4000];
/// What comes before a call's number in its prompt.
const MARK: &str = "Call ";

#[derive(Serialize, Deserialize, JsonSchema, Instructor)]
struct Answer {
    number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Library {
    Contract,
    Rstructor,
    Rig,
}

/// Gives the number that came back for a prompt.
type Client = Box<dyn Fn(String) -> BoxFuture<'static, Option<usize>>>;

fn client(library: Library, server: &Server, process: usize) -> Client {
    match library {
        Library::Contract => {
            // Models with different keys share no gate, as processes do not.
            let model = server.builder("openai/load").api_key(format!("{KEY}-{process}"));
            let model = model.build().unwrap();
            Box::new(move |prompt| {
                let call =
                    Contract::<Answer>::new("Answer.").conversation(prompt).model(&model).ask();
                Box::pin(async { Some(call.await.ok()?.number) })
            })
        }
        Library::Rstructor => {
            let client =
                Arc::new(OpenAIClient::new(KEY).unwrap().base_url(server.url()).model("load"));
            Box::new(move |prompt| {
                let client = client.clone();
                Box::pin(
                    async move { Some(client.materialize::<Answer>(&prompt).await.ok()?.number) },
                )
            })
        }
        Library::Rig => {
            let model = OpenAIConfig::new(KEY).with_base_url(server.url()).client().chat("load");
            let extractor = Arc::new(ExtractorBuilder::<Answer>::new(model).build());
            Box::new(move |prompt| {
                let extractor = extractor.clone();
                Box::pin(async move { Some(extractor.extract(prompt).await.ok()?.output.number) })
            })
        }
    }
}

fn respond(scenario: &Scenario, gatekeeper: &Mutex<Gatekeeper>, request: &Received) -> Response {
    let (_, after_mark) = request.body.split_once(MARK).unwrap();
    let number = after_mark.split(' ').next().unwrap().parse().unwrap();
    let verdict = gatekeeper.lock().unwrap().judge(number, scenario.latency);
    let mut response = match verdict.status {
        200 => answer(number, (scenario.size)(number), request).after(scenario.latency),
        status => Response::error(status, "not now"),
    };
    if let Some(wait) = verdict.retry_after {
        response = response.header("retry-after", wait);
    }
    verdict.headers.iter().fold(response, |response, (name, value)| response.header(name, value))
}

/// rig asks for its answer as a call of a tool.
fn answer(number: usize, (input, output): (u32, u32), request: &Received) -> Response {
    let text = json!({"number": number}).to_string();
    let (message, finish_reason) = if request.body.contains(r#""tools""#) {
        let function = json!({"name": "submit", "arguments": text});
        let calls = json!([{"id": "call_1", "type": "function", "function": function}]);
        (json!({"role": "assistant", "content": null, "tool_calls": calls}), "tool_calls")
    } else {
        (json!({"role": "assistant", "content": text}), "stop")
    };
    let body = json!({
        "id": "chat_1", "object": "chat.completion", "created": 1, "model": "load",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output},
    });
    Response::new(200, body)
}

/// Runs one job, and gives its row of the table and whether it is within our bounds.
async fn run(scenario: Scenario, library: Library) -> (String, bool) {
    let gatekeeper = Arc::new(Mutex::new(Gatekeeper::new(&scenario, 1)));
    let server = Server::with({
        let (scenario, gatekeeper) = (scenario.clone(), gatekeeper.clone());
        move |request| respond(&scenario, &gatekeeper, request)
    });
    let (server, start) = (server.forgetful(), Instant::now());
    // The peers have no cap of their own, and would open a connection for every call.
    let at_a_time = match library {
        Library::Contract => scenario.at_a_time,
        Library::Rstructor | Library::Rig => scenario.at_a_time.min(200),
    };
    let process = async |first: usize| {
        let client = client(library, &server, first);
        let call = async |n| {
            tokio::spawn(client(format!("{MARK}{}", scenario.prompt(n)))).await.unwrap() == Some(n)
        };
        let numbers = stream::iter((first..scenario.calls).step_by(scenario.processes));
        numbers.map(call).buffer_unordered(at_a_time).collect::<Vec<_>>().await
    };
    let results = join_all((0..scenario.processes).map(process)).await.concat();

    let lost = results.iter().filter(|is_ok| !**is_ok).count();
    let (time, least) = (start.elapsed().as_secs_f64(), scenario.least_time().as_secs_f64());
    let Gatekeeper { requests, refusals, .. } = *gatekeeper.lock().unwrap();
    let Scenario { name, calls, headers, .. } = scenario;
    let row = format!(
        "| {name} | {calls} | {headers:?} | {library:?} | {lost} | {time:.0} s | {least:.0} s | {refusals} of {requests} |"
    );
    (row, library != Library::Contract || lost == 0 && time <= least * 1.25)
}

pub(crate) async fn compare() -> bool {
    let mut jobs = Vec::new();
    for (scenario, calls) in Scenario::common().into_iter().zip(CALLS) {
        let bare = Scenario { calls, ..scenario };
        let mut best = bare.clone();
        if !bare.limits.is_empty() {
            best.headers = Headers::OpenAi;
            jobs.push(run(bare, Library::Contract));
        }
        let libraries = [Library::Contract, Library::Rstructor, Library::Rig];
        jobs.extend(libraries.map(|library| run(best.clone(), library)));
    }
    let (rows, holds): (Vec<_>, Vec<_>) = join_all(jobs).await.into_iter().unzip();
    println!("| Limit | Calls | Headers | Library | Lost | Time | Least time | 429s |");
    println!("|---|---|---|---|---|---|---|---|\n{}", rows.join("\n"));
    !holds.contains(&false)
}
