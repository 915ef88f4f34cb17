//! An axum server that sends partial answers as server-sent events.
//!
//! `cargo run --example stream_server --features server`, and then
//! `curl -N 127.0.0.1:3000/recipe?dish=pancakes`

use axum::Router;
use axum::extract::{Query, State};
use axum::response::sse::{Event as Sse, KeepAlive};
use axum::response::{IntoResponse, Sse as SseResponse};
use axum::routing::get;
use contract_runtime::{CallExt, Event, Model, Result, contract};
use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Recipe {
    title: String,
    #[schemars(length(min = 2, max = 6))]
    ingredients: Vec<String>,
}

/// Give the title and the ingredients of a recipe for the dish.
#[contract(timeout = 60)]
async fn recipe(dish: String) -> Result<Recipe>;

#[derive(Deserialize)]
struct Wish {
    dish: String,
}

/// When the client goes away, axum drops the stream, and that stops the model.
async fn stream_recipe(State(model): State<Model>, Query(wish): Query<Wish>) -> impl IntoResponse {
    let events = recipe(wish.dish).using(model).stream().map(|event| match event {
        Event::Partial(partial) => Sse::default().event("partial").json_data(partial),
        Event::Retry { reason, .. } => Sse::default().event("retry").json_data(reason),
        Event::Done(Ok(recipe)) => Sse::default().event("done").json_data(recipe),
        Event::Done(Err(error)) => Sse::default().event("failed").json_data(error.kind()),
    });
    SseResponse::new(events).keep_alive(KeepAlive::default())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:3000".into());
    let model = contract_examples::model().await?;
    let app = Router::new().route("/recipe", get(stream_recipe)).with_state(model);

    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("curl -N {}/recipe?dish=pancakes", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
