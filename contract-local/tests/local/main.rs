//! Downloads from a hub on this machine, and replies from a toy model and from a real one.

mod constraints;
mod downloads;
mod mock_hub;
mod real_model;
mod replies;
mod toy;

use contract_local::LocalModel;
use contract_runtime::model::{Provider, Reply, Request};
use contract_runtime::prompt::{Role, Turn};

fn request(text: &str, max_tokens: u32) -> Request {
    let mut request = Request::default();
    request.turns = vec![Turn::new(Role::User, vec![text.into()])];
    request.max_tokens = Some(max_tokens);
    request
}

async fn reply(model: &LocalModel, request: &Request) -> Reply {
    model.complete(request, None).await.unwrap()
}
