//! `Model::from_fn`, with a client of the user's.

use contract_runtime::model::{ModelError, Reply, Request, Retry, Stop};
use contract_runtime::{CallExt, ErrorKind, Media, Model, Prompt};
use contract_tests::server::{Response, Server};
use serde_json::json;

use crate::{Fake, OPENAI, ask, contract};

#[tokio::test(start_paused = true)]
async fn the_class_of_an_error_decides_what_is_sent_again() {
    use ErrorKind::{Auth, Quota, RateLimited, Rejected, Timeout, Transport};
    for (kind, requests) in
        [(Transport, 8), (RateLimited, 8), (Timeout, 2), (Auth, 1), (Quota, 1), (Rejected, 1)]
    {
        let fake = Fake::failing(ModelError::new(kind, "no luck"));
        let model = fake.model.clone().with_retry(Retry::default().attempts(8));
        assert_eq!((ask(&model).await.unwrap_err().kind(), fake.requests()), (kind, requests));
    }
}

#[tokio::test(start_paused = true)]
async fn an_unclassed_error_is_not_sent_again_and_each_cause_is_shown_once() {
    #[derive(Debug)]
    struct Burst(std::io::Error);

    impl std::fmt::Display for Burst {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("pipe burst")
        }
    }

    impl std::error::Error for Burst {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.0)
        }
    }

    let fake = Fake::failing(Burst(std::io::Error::other("frost")).into());
    let error = ask(&fake.model).await.unwrap_err();

    assert_eq!(fake.requests(), 1);
    assert!(error.model_error().unwrap().get_ref().unwrap().is::<Burst>());
    assert!(error.to_string().ends_with("pipe burst"), "{error}");
    assert_eq!(format!("{error}: frost"), format!("{:#}", anyhow::Error::from(error)));
}

#[tokio::test]
async fn a_client_that_speaks_openai_sends_what_ours_does_and_gets_retries() {
    let faults = [Response::error(503, "busy"), Response::reset()];
    let server = Server::script(faults.into_iter().chain([Response::chat("Hi.")]));
    let network = |error: reqwest::Error| ModelError::new(ErrorKind::Transport, error.to_string());
    let (client, url) =
        (reqwest::Client::builder().no_proxy().build().unwrap(), server.url().to_owned());
    let own = Model::from_fn(move |request| {
        let post = client.post(&url);
        async move {
            let post = post.body(request.to_openai("test")?.to_string());
            let response = post.send().await.map_err(network)?;
            let (status, body) = (response.status(), response.bytes().await.map_err(network)?);
            if !status.is_success() {
                return Err(ModelError::from_response(status.as_u16(), body));
            }
            Reply::from_openai(&serde_json::from_slice(&body)?)
        }
    });
    for model in [own, server.model(OPENAI)] {
        let call = contract(&model, "Hello.").temperature(0.5).max_tokens(9).ask();
        let (answer, report) = call.with_report().await;
        assert_eq!((answer.unwrap().as_str(), report.usage().total()), ("Hi.", 15));
    }
    let bodies = server.bodies();
    assert_eq!(bodies.len(), 4);
    assert_eq!(bodies[2], bodies[3]);
}

#[test]
fn replies_convert_with_their_stop_reasons_calls_and_errors() {
    let read = |message, reason| {
        Reply::from_openai(&json!({"choices": [{"message": message, "finish_reason": reason}]}))
    };
    let cut = read(json!({"content": "Hal"}), "length").unwrap();
    assert_eq!(cut.stop, Stop::CutOff { default_limit: None });
    assert_eq!(read(json!({"refusal": "No."}), "stop").unwrap().stop, Stop::Refused("No.".into()));
    let call = json!({"id": "c", "function": {"name": "look", "arguments": "{\"at\":1}"}});
    let calling = read(json!({"content": null, "tool_calls": [call]}), "tool_calls").unwrap();
    assert_eq!(calling.tool_calls().next().unwrap().arguments, r#"{"at":1}"#);

    for (body, kind) in [
        (json!({"choices": []}), ErrorKind::Transport),
        (json!(null), ErrorKind::Transport),
        (json!({"error": {"message": "Pay", "code": "insufficient_quota"}}), ErrorKind::Quota),
    ] {
        assert_eq!(Reply::from_openai(&body).unwrap_err().kind(), kind);
    }
    assert_eq!(Request::default().to_openai("m").unwrap()["messages"][0]["role"], "user");
}

#[tokio::test]
async fn a_request_that_cannot_be_converted_is_an_error_under_anyhow_and_keeps_its_kind() {
    fn body(request: &Request) -> anyhow::Result<String> {
        Ok(request.to_openai("m")?.to_string())
    }
    let own = Model::from_fn(async |request| {
        assert!(body(&request).is_err());
        Ok(request.to_openai("m")?.to_string())
    });
    let video = Prompt::new().user(Media::bytes("video/mp4", "mp4"));
    let error = contract(&own, "").conversation(video).ask().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
}
