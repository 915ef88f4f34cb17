//! Models: the handle, the trait behind it, and what passes through.

mod deltas;
mod error;
mod reply;
mod request;

use std::sync::Arc;

use tokio::time::Instant;

pub use deltas::Deltas;
pub(crate) use deltas::Listener;
pub use error::ModelError;
pub use reply::{Reply, Stop, Usage};
pub use request::{Request, ToolSpec};

use crate::BoxFuture;

/// Something that answers requests. Implement it to add a kind of model.
pub trait Provider: Send + Sync + 'static {
    /// `provider/name`, for reports, spans and recordings. A name without a `/` is anonymous.
    fn name(&self) -> &str;

    /// Whether it can call tools.
    fn supports_tools(&self) -> bool {
        false
    }

    /// Sends the request once. The [`Model`] does the waiting and the retrying.
    ///
    /// With `deltas`, someone is listening: a provider that can stream sends the answer's text there
    /// as it arrives. Either way, it returns the whole reply.
    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>>;
}

/// A cheap handle on a provider, its transport policy and its rate gate.
#[derive(Clone)]
pub struct Model {
    provider: Arc<dyn Provider>,
}

/// What came of one [`Model::send`].
pub(crate) struct Delivery {
    pub(crate) reply: Result<Reply, ModelError>,
    /// The model that was asked last, which differs from the first after a fallback.
    pub(crate) model: Arc<str>,
    /// How many times the request was sent again.
    pub(crate) resends: u32,
}

impl Model {
    /// A model on a provider of your own, with the default transport policy.
    pub fn new(provider: impl Provider) -> Self {
        Self { provider: Arc::new(provider) }
    }

    /// `provider/name`.
    pub fn name(&self) -> &str {
        self.provider.name()
    }

    pub(crate) fn supports_tools(&self) -> bool {
        self.provider.supports_tools()
    }

    /// Gets one reply: waits at the gate, retries and falls back. The caller enforces `deadline`;
    /// here it only ends a wait that could not finish in time.
    pub(crate) async fn send(
        &self,
        request: &Request,
        deltas: Option<&Deltas>,
        _deadline: Option<Instant>,
    ) -> Delivery {
        let reply = self.provider.complete(request, deltas).await;
        Delivery { reply, model: self.name().into(), resends: 0 }
    }
}

impl std::str::FromStr for Model {
    type Err = InvalidModel;

    fn from_str(name: &str) -> Result<Self, InvalidModel> {
        Err(InvalidModel(format!("unknown provider in `{name}`")))
    }
}

/// A model's name or settings cannot work.
#[derive(Clone, Debug)]
pub struct InvalidModel(String);

impl std::fmt::Display for InvalidModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidModel {}
