//! A proxy between a library and the model, so that both libraries are counted in the same way.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

/// What becomes of a request's native schema.
#[derive(Clone, Copy, PartialEq)]
pub enum Schema {
    Constrains,
    /// For a library that describes the type in its prompt.
    Dropped,
    /// For one that does not, and would otherwise tell the model nothing of the type.
    MovedIntoPrompt,
}

pub struct Meter {
    upstream: String,
    schema: Schema,
    client: reqwest::Client,
    pub calls: AtomicU64,
    pub tokens: AtomicU64,
}

impl Meter {
    /// The meter, and the base URL that leads through it.
    pub fn start(upstream: &str, schema: Schema) -> Result<(Arc<Self>, String)> {
        let meter = Arc::new(Self {
            upstream: format!("{}/chat/completions", upstream.trim_end_matches('/')),
            schema,
            client: reqwest::Client::new(),
            calls: AtomicU64::new(0),
            tokens: AtomicU64::new(0),
        });
        let app = Router::new().route("/chat/completions", post(forward)).with_state(meter.clone());
        Ok((meter, contract_peers::mock::serve(app)?))
    }

    async fn forward(&self, mut request: Value) -> reqwest::Result<(StatusCode, Json<Value>)> {
        if self.schema != Schema::Constrains
            && let Some(format) = request.as_object_mut().and_then(|r| r.remove("response_format"))
            && self.schema == Schema::MovedIntoPrompt
            && let Some(messages) = request["messages"].as_array_mut()
        {
            let content = format!(
                "Answer in JSON that fits this schema:\n{}",
                format["json_schema"]["schema"]
            );
            messages.insert(0, json!({"role": "system", "content": content}));
        }
        let key = std::env::var("OPENAI_API_KEY").unwrap_or("none".into());
        let response =
            self.client.post(&self.upstream).bearer_auth(key).json(&request).send().await?;
        let status = response.status();
        let reply: Value = response.json().await?;
        self.calls.fetch_add(1, Relaxed);
        self.tokens.fetch_add(reply["usage"]["total_tokens"].as_u64().unwrap_or(0), Relaxed);
        Ok((status, Json(reply)))
    }
}

async fn forward(
    State(meter): State<Arc<Meter>>,
    Json(request): Json<Value>,
) -> (StatusCode, Json<Value>) {
    meter.forward(request).await.unwrap_or_else(|error| {
        // Going on would score the server's absence as the library's failure.
        eprintln!("the model's server failed: {error}");
        std::process::exit(1)
    })
}
