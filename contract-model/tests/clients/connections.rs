//! Sockets, pools and what equal models share.

use std::sync::OnceLock;

use contract_runtime::model::Retry;
use contract_runtime::{ErrorKind, Model};
use contract_tests::fixtures::rerun_with;
use contract_tests::server::{Response, Server};
use tokio::net::TcpSocket;
use tokio::runtime::{Builder, Runtime};

use crate::{OPENAI, ask, contract, millis, seconds};

#[test]
fn a_static_model_works_from_one_runtime_after_another() {
    static MODEL: OnceLock<Model> = OnceLock::new();
    let host = Runtime::new().unwrap();
    let server = host.block_on(async { Server::script([Response::chat("Hi.")]) });
    let no_retry = Retry::default().attempts(1);
    let model = MODEL.get_or_init(|| server.model(OPENAI).with_retry(no_retry).with_concurrency(1));

    let mut idle = Vec::new();
    for round in 0..6 {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let (one, two) =
            runtime.block_on(async { tokio::try_join!(ask(model), ask(model)) }).unwrap();
        assert_eq!(one + &two, "Hi.Hi.");
        // A runtime that lives on, and is not run, drives none of its connections either.
        idle.extend((round % 2 == 0).then_some(runtime));
    }
}

#[tokio::test]
async fn models_share_connections() {
    let server = Server::script([Response::chat("Hi.")]);
    for tenant in 0..30 {
        ask(&server.builder(OPENAI).api_key(format!("key-{tenant}")).build().unwrap())
            .await
            .unwrap();
    }
    assert!(server.open_connections() <= 3, "{}", server.open_connections());
}

/// Whether a call would have to wait at the gate, which is paused.
async fn is_paused(server: &Server, model: &Model) -> bool {
    let before = server.requests().len();
    contract(model, "Hello.").timeout(20).ask().await.unwrap_err();
    server.requests().len() == before
}

#[tokio::test]
async fn equal_models_share_a_gate_and_others_do_not() {
    let server = Server::script([Response::error(429, "slow down").header("retry-after", 50)]);
    let builder = || server.builder(OPENAI);
    assert!(!is_paused(&server, &builder().build().unwrap()).await);

    assert!(is_paused(&server, &builder().build().unwrap()).await);
    assert!(is_paused(&server, &builder().extra_body("user", "ada").build().unwrap()).await);
    assert!(!is_paused(&server, &builder().api_key("another").build().unwrap()).await);
    assert!(!is_paused(&server, &server.builder("openai/other").build().unwrap()).await);
}

#[test]
fn unused_gates_are_freed_and_held_ones_are_not() {
    // The sweep sees a later time, which would free the gates of other tests in this process.
    if rerun_with(&[]).is_some() {
        return;
    }
    let runtime = || Builder::new_current_thread().enable_all().build().unwrap();
    let real = runtime();
    let refusal = Response::error(429, "slow down").header("retry-after", 50);
    let server = real.block_on(async { Server::script([refusal]) });
    let tenant = |key: &str| server.builder(OPENAI).api_key(key).build().unwrap();

    let held = tenant("held");
    real.block_on(async {
        assert!(!is_paused(&server, &held).await && !is_paused(&server, &tenant("dropped")).await);
    });
    runtime().block_on(async {
        tokio::time::pause();
        tokio::time::advance(seconds(3600)).await;
        (0..200).for_each(|n| drop(tenant(&n.to_string())));
    });
    real.block_on(async {
        assert!(is_paused(&server, &tenant("held")).await);
        assert!(!is_paused(&server, &tenant("dropped")).await);
    });
}

#[tokio::test]
async fn a_server_that_is_not_listening_is_named() {
    let reserved = TcpSocket::new_v4().unwrap();
    reserved.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", reserved.local_addr().unwrap());
    let model = Model::builder(OPENAI).base_url(&url).api_key("").connect_timeout(millis(200));
    let retry = Retry::default().attempts(3).delay(millis(1));
    let error = ask(&model.build().unwrap().with_retry(retry)).await.unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Transport);
    assert!(error.to_string().contains(&format!("cannot connect to {url}")), "{error}");
    assert!(error.to_string().contains("3 attempts"), "{error}");
}

#[tokio::test]
async fn a_silent_server_times_out_whoever_keeps_the_time() {
    let client = |client: reqwest::ClientBuilder| client.no_proxy().timeout(millis(50));
    let server = Server::script([Response::silence()]);
    for builder in
        [server.builder(OPENAI).timeout(millis(50)), server.builder(OPENAI).client(client)]
    {
        let error = ask(&builder.build().unwrap()).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Timeout);
        assert!(error.to_string().contains("2 attempts"), "{error}");
    }
}

#[tokio::test]
async fn a_body_past_the_size_limit_is_refused_once() {
    let endless = Response::chunks([""]).then_repeat(vec![b' '; 1 << 20], millis(0));
    for response in [Response::new(200, " ".repeat((16 << 20) + 1)), endless] {
        let server = Server::script([response]);
        let error = ask(&server.model(OPENAI)).await.unwrap_err();
        assert!(error.to_string().contains("16 MiB"), "{error}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn an_error_shows_a_bounded_line_of_what_the_server_wrote() {
    let server = Server::script([Response::new(404, "é\n\u{1b}[31m".repeat(100_000))]);
    let shown = ask(&server.model(OPENAI)).await.unwrap_err().to_string();
    assert!(shown.len() < 2000 && !shown.contains(char::is_control), "{shown}");
}
