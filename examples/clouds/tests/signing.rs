//! The AWS example's signer, with made-up credentials, against a mock.

#[path = "../src/bin/aws/signer.rs"]
mod signer;

use std::sync::Arc;
use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use contract_runtime::{Contract, Model};
use contract_tests::server::{Received, Response, Server};

const REPLY: &str = r#"{"content": [{"type": "text", "text": "Oslo"}], "stop_reason": "end_turn"}"#;

fn credentials() -> Credentials {
    Credentials::new("MADE-UP-ID", "made-up-secret", Some("made-up-token".into()), None, "test")
}

/// The `Authorization` header that AWS would expect of what arrived, if it was signed at `time`.
fn expected(received: &Received, time: SystemTime) -> String {
    let identity = credentials().into();
    let parameters = SigningParams::builder().identity(&identity).time(time);
    let parameters = parameters.region("eu-north-1").name("bedrock");
    let parameters = parameters.settings(SigningSettings::default()).build().unwrap();
    let url = format!("http://{}{}", received.header("host").unwrap(), received.path);
    let body = SignableBody::Bytes(received.body.as_bytes());
    let request = SignableRequest::new("POST", url, std::iter::empty(), body).unwrap();
    let (signed, _) = sign(request, &parameters.into()).unwrap().into_parts();
    signed.headers().find(|(name, _)| *name == "authorization").unwrap().1.into()
}

#[tokio::test]
async fn each_attempt_is_signed_as_it_arrives() {
    let server = Server::script([Response::error(503, "busy"), Response::new(200, REPLY)]);
    let provider = SharedCredentialsProvider::new(credentials());
    let signer = Arc::new(signer::Signer::new(provider, "eu-north-1"));
    let model = Model::builder("bedrock/eu.anthropic.claude-sonnet-5")
        .region("eu-north-1")
        .base_url(server.url())
        .auth(async move |request| Ok(signer.headers(&request).await?))
        .build()
        .unwrap();

    let started = SystemTime::now();
    let contract = Contract::<String>::new("Name the capital.").input("country", "Norge, på norsk");
    assert_eq!(contract.model(model).ask().await.unwrap(), "Oslo");

    // A signature holds the second in which it was made.
    let seconds = 0..=started.elapsed().unwrap().as_secs() + 1;
    let times = seconds.map(|second| started + std::time::Duration::from_secs(second));
    assert_eq!(server.requests().len(), 2);
    for received in server.requests() {
        let signature = received.header("authorization").unwrap();
        assert!(times.clone().any(|time| expected(&received, time) == signature), "{received:?}");
        assert_eq!(received.header("x-amz-security-token"), Some("made-up-token"));
    }
}
