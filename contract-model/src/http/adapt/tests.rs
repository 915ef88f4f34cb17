//! The move from Responses to Chat Completions. Responses comes first only on a service's own
//! domains, which no public setting can put on loopback, so these tests make a service that has.

use std::sync::Arc;

use contract_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::http::endpoint::Endpoint;
use crate::http::services::Service;
use crate::http::settings::{ClientOptions, Identity, Place};
use crate::name::Prefix;
use crate::{Adaptation, Provider, Request};

fn endpoint(server: &Server, extra_body: Value) -> Endpoint {
    let service = Service { own_domains: &["127.0.0.1"], ..*Service::of(Prefix::OpenAi, "m") };
    let identity = Identity {
        name: "openai/m".into(),
        base_url: Some(server.url().into()),
        place: Place::default(),
        key: None,
        headers: Vec::new(),
    };
    let extra_body = serde_json::from_value(extra_body).unwrap();
    let options = ClientOptions { extra_body, ..ClientOptions::default() };
    Endpoint::new(Box::leak(Box::new(service)), &identity, options, Arc::default()).unwrap()
}

/// A server that answers only in Chat Completions.
fn refusing_responses(status: u16, error: &Value) -> Server {
    let refusal = Response::new(status, json!({"error": error}));
    Server::with(
        move |request| {
            if request.path == "/responses" { refusal.clone() } else { Response::chat("Hi.") }
        },
    )
}

fn paths(server: &Server) -> Vec<String> {
    server.requests().into_iter().map(|request| request.path).collect()
}

#[tokio::test]
async fn a_model_that_has_no_responses_moves_and_that_is_learnt() {
    for (status, error) in [
        (404, json!({"message": "No such route"})),
        (400, json!({"message": "No.", "param": "model"})),
        (400, json!({"message": "No.", "code": "OperationNotSupported"})),
    ] {
        let server = refusing_responses(status, &error);
        let endpoint = endpoint(&server, json!({}));
        for _ in 0..3 {
            let reply = endpoint.complete(&Request::default(), None).await.unwrap();
            assert_eq!(reply.text(), "Hi.");
            assert_eq!(reply.adaptations, [Adaptation::ChatCompletionsApi]);
        }
        let (responses, chat) = ("/responses", "/chat/completions");
        assert_eq!(paths(&server), [responses, chat, responses, chat, chat], "{error}");
    }
}

#[tokio::test]
async fn an_extra_field_that_responses_refuses_goes_to_chat_completions() {
    for error in [
        json!({"message": "No.", "param": "stop"}),
        json!({"message": "No.", "param": "stop[0]"}),
        json!({"message": "Unknown parameter: 'stop'."}),
    ] {
        let server = refusing_responses(400, &error);
        let endpoint = endpoint(&server, json!({"stop": ["END"], "reasoning_effort": "low"}));
        let reply = endpoint.complete(&Request::default(), None).await.unwrap();

        assert_eq!(reply.adaptations, [Adaptation::ChatCompletionsApi], "{error}");
        let body = &server.bodies()[1];
        assert_eq!((&body["stop"], &body["reasoning_effort"]), (&json!(["END"]), &json!("low")));
    }
}

#[tokio::test]
async fn another_refusal_moves_nothing() {
    let server = refusing_responses(400, &json!({"message": "Please stop.", "param": "input"}));
    let endpoint = endpoint(&server, json!({"stop": ["END"]}));
    endpoint.complete(&Request::default(), None).await.unwrap_err();
    assert_eq!(paths(&server), ["/responses"]);
}
