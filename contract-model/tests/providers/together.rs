//! A contract that uses the clients' features at once, as a service would.

use contract_runtime::model::{BoxFuture, Deltas, ModelError, Provider, Reply, Request};
use contract_runtime::{CallExt, Event, Media, Model, Result, contract, tool};
use contract_tests::fixtures::{ADA, Person, ada};
use contract_tests::server::{Response, Server};
use futures_util::StreamExt;
use serde_json::json;

use crate::formats::{SIGNATURE, Said};
use crate::{Case, cases};

/// Photograph the sky.
#[tool(idempotent)]
async fn weather() -> Result<Media, String> {
    Ok(Media::bytes("image/png", *b"\x89PNG\r\n\x1a\n\0"))
}

/// Say who is outside.
#[contract(tools = [weather], effort = "low", tries = 0)]
async fn who(street: &str) -> Result<Person>;

struct Wrapper(Model);

impl Provider for Wrapper {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn supports_tools(&self) -> bool {
        self.0.supports_tools()
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(self.0.complete(request, deltas))
    }
}

fn signed_in(case: Case, server: &Server) -> Model {
    let builder = case.builder(server).api_key("").auth(async |request| {
        Ok([("authorization", if request.follows_401() { "Bearer new" } else { "Bearer old" })])
    });
    Model::new(Wrapper(builder.build().unwrap()))
}

#[tokio::test]
async fn a_stream_signs_in_again_and_takes_a_tools_image_to_any_fallback() {
    let streamed = || cases().filter(|case| case.streams);
    for (first, second) in streamed().flat_map(|first| streamed().map(move |it| (first, it))) {
        let small = Server::script([
            Response::error(401, "Expired"),
            first.reply(Said { reasoning: Some("Hm."), ..Said::calling(&[("a", "{}")]) }),
            Response::new(400, json!({"error": {"code": "context_length_exceeded"}})),
        ]);
        let large = Server::script([second.reply(ADA)]);
        let model = signed_in(first, &small).or(signed_in(second, &large));
        let mut events: Vec<_> = who("Storgata").using(&model).stream().collect().await;

        let Some(Event::Done(result)) = events.pop() else { panic!("the stream has no end") };
        assert_eq!(result.unwrap(), ada());
        assert!(events.iter().filter(|it| matches!(it, Event::Partial(_))).count() > 1);
        assert_eq!(small.requests()[1].header("authorization"), Some("Bearer new"));
        assert_eq!(small.requests().len(), 3);
        let body = large.requests().pop().unwrap().body;
        assert!(
            body.contains("iVBORw0KGgoA") && body.to_lowercase().contains(r#":"low""#),
            "{body}"
        );
        if first.format != second.format {
            assert!(!body.contains(SIGNATURE), "{body}");
        }
    }
}
