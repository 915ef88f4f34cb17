//! The `auth` hook, and the addresses of the clouds.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use contract_runtime::model::{AuthRequest, ModelBuilder, ModelError};
use contract_runtime::{ErrorKind, Media, Model, Prompt};
use contract_tests::fixtures::rerun_with;
use contract_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::{OPENAI, ask, contract};

/// The request that `prompt` would make. The hook fails, so nothing is sent.
async fn unsent(builder: ModelBuilder, prompt: Prompt) -> AuthRequest {
    let seen = Arc::new(Mutex::new(None));
    let place = seen.clone();
    let builder = builder.auth(async move |request| {
        *place.lock().unwrap() = Some(request);
        Err::<[(&str, &str); 0], _>(std::io::Error::other("no token").into())
    });
    let call = contract(&builder.build().unwrap(), "").conversation(prompt).ask();
    assert_eq!(call.await.unwrap_err().kind(), ErrorKind::Auth);
    seen.lock().unwrap().take().unwrap()
}

fn hello() -> Prompt {
    Prompt::new().user("Hello.")
}

#[tokio::test]
async fn each_model_has_its_address() {
    if rerun_with(&[("AWS_REGION", "eu-west-1"), ("GOOGLE_CLOUD_PROJECT", "p")]).is_some() {
        return;
    }
    let model = |name: &str| Model::builder(name);
    for (builder, url) in [
        (model("openai/m"), "api.openai.com/v1/responses"),
        (model("openai-chat/m"), "api.openai.com/v1/chat/completions"),
        (
            model("openai/m").base_url("https://eu.api.openai.com/v1"),
            "eu.api.openai.com/v1/responses",
        ),
        (
            model("openai/m").base_url("https://api.openai.com.example"),
            "api.openai.com.example/chat/completions",
        ),
        (
            model("azure/m").base_url("https://r.openai.azure.com"),
            "r.openai.azure.com/openai/v1/responses",
        ),
        (model("xai/m"), "api.x.ai/v1/chat/completions"),
        (model("mistral/m"), "api.mistral.ai/v1/chat/completions"),
        (
            model("bedrock/eu.anthropic.claude-sonnet-5"),
            "bedrock-runtime.eu-west-1.amazonaws.com/anthropic/v1/messages",
        ),
        (
            model("bedrock/openai.gpt-oss").region("us-east-2"),
            "bedrock-runtime.us-east-2.amazonaws.com/openai/v1/chat/completions",
        ),
        (
            model("vertex/gemini-4"),
            "aiplatform.googleapis.com/v1beta1/projects/p/locations/global/publishers/google/models/gemini-4:generateContent",
        ),
        (
            model("vertex/gemini-4").region("eu").project("a/b"),
            "aiplatform.eu.rep.googleapis.com/v1beta1/projects/a%2Fb/locations/eu/publishers/google/models/gemini-4:generateContent",
        ),
        (
            model("vertex/claude-opus-5").region("us-east5"),
            "us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-opus-5:rawPredict",
        ),
    ] {
        assert_eq!(unsent(builder, hello()).await.url(), format!("https://{url}"));
    }
    for (host, origin) in [("box:80", "box"), ("box", "box:11434"), ("[::1]:81", "[::1]:81")] {
        let request = unsent(model("ollama/m").base_url(host), hello()).await;
        assert_eq!(request.url(), format!("http://{origin}/v1/chat/completions"));
    }
    assert!(model("bedrock/m").region("x.example/").build().is_err());
}

#[tokio::test]
async fn what_a_cloud_lacks_is_named_and_nothing_is_sent() {
    if rerun_with(&[]).is_some() {
        return;
    }
    for (builder, missing) in [
        (Model::builder("bedrock/m"), "AWS_REGION"),
        (Model::builder("bedrock/m").region("r"), "AWS_BEARER_TOKEN_BEDROCK"),
        (Model::builder("vertex/gemini"), "GOOGLE_CLOUD_PROJECT"),
        (Model::builder("vertex/claude").project("p"), "`auth` hook"),
    ] {
        let error = ask(&builder.build().unwrap()).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(missing), "{error}");
    }
}

#[tokio::test]
async fn claude_on_vertex_has_a_version_in_place_of_its_name() {
    let request = unsent(Model::builder("vertex/claude-opus-5").project("p"), hello()).await;
    let body: Value = serde_json::from_slice(request.body()).unwrap();
    assert_eq!((body.get("model"), &body["anthropic_version"]), (None, &json!("2026-10-21")));
}

#[tokio::test]
async fn on_openais_own_host_chat_completions_gets_audio_and_cache_marks() {
    let builder = Model::builder(OPENAI).base_url("https://api.openai.com/v1");
    let request = unsent(builder, hello().user(Media::bytes("audio/wav", "wav"))).await;
    let body: Value = serde_json::from_slice(request.body()).unwrap();

    assert!(request.url().ends_with("/chat/completions"));
    assert_eq!(body["messages"][1]["content"][1]["input_audio"]["format"], "wav");
    assert_eq!(
        body["messages"][0]["content"][0]["prompt_cache_breakpoint"],
        body["prompt_cache_options"]
    );
    assert_eq!(body["prompt_cache_options"]["mode"], "explicit");
}

/// A model whose hook numbers its tokens, and signs the request's length.
fn signed_in(server: &Server) -> Model {
    let count = Arc::new(AtomicUsize::new(0));
    let builder = server.builder(OPENAI).api_key("").auth(async move |request| {
        let token =
            format!("Bearer token-{}-{}", count.fetch_add(1, SeqCst), request.follows_401());
        let signed = format!("{} {} {}", request.method(), request.url(), request.body().len());
        Ok([("authorization", token), ("x-signed", signed)])
    });
    builder.build().unwrap()
}

#[tokio::test]
async fn the_hook_signs_each_request_and_is_asked_again_after_a_401() {
    let faults = [Response::error(503, "busy"), Response::error(401, "expired")];
    let server = Server::script(faults.into_iter().chain([Response::chat("Hi.")]));
    assert_eq!(tokio::spawn(ask(&signed_in(&server))).await.unwrap().unwrap(), "Hi.");

    let requests = server.requests();
    let tokens: Vec<_> = requests.iter().map(|it| it.header("authorization").unwrap()).collect();
    assert_eq!(tokens, ["Bearer token-0-false", "Bearer token-1-false", "Bearer token-2-true"]);
    let signed = requests[2].header("x-signed").unwrap();
    assert!(signed.starts_with(&format!("POST {}/chat/completions", server.url())), "{signed}");
    assert!(signed.ends_with(&format!(" {}", requests[2].body.len())), "{signed}");
}

#[tokio::test]
async fn a_second_401_is_final_and_shows_no_token() {
    let server = Server::with(|it| Response::error(401, it.header("authorization").unwrap()));
    let error = ask(&signed_in(&server)).await.unwrap_err();

    assert_eq!((error.kind(), server.requests().len()), (ErrorKind::Auth, 2));
    assert_eq!(error.model_error().unwrap().provider_message(), Some("Bearer [redacted]"));
}

#[tokio::test]
async fn a_hook_may_ask_for_a_retry() {
    let (server, count) = (Server::script([Response::chat("Hi.")]), Arc::new(AtomicUsize::new(0)));
    let builder = server.builder(OPENAI).auth(async move |_| match count.fetch_add(1, SeqCst) {
        0 => Err(ModelError::new(ErrorKind::Transport, "the token service is down")),
        _ => Ok([("authorization", "Bearer fresh")]),
    });
    ask(&builder.build().unwrap()).await.unwrap();
    assert_eq!(server.requests()[0].header("authorization"), Some("Bearer fresh"));
}
