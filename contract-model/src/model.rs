use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::provider::FromFn;
use super::transport::{self, Limits, Retry, Route};
use super::{Delivery, Deltas, ModelError, Prices, Provider, Reply, Request, SendOptions};

/// A cheap handle on a provider, its transport policy and its rate gate.
///
/// ```no_run
/// # #[cfg(feature = "openai")] {
/// use contract_model::Model;
///
/// let hosted: Model = "openai/gpt-5.6".parse()?;
/// let model = hosted.with_requests_per_minute(500).or("ollama/qwen3".parse()?);
/// # }
/// # Ok::<(), contract_model::InvalidModel>(())
/// ```
#[derive(Clone)]
pub struct Model {
    /// The first choice, then its fallbacks. Never empty.
    routes: Arc<[Route]>,
}

impl Model {
    /// A model on a provider of your own, with the default transport policy.
    pub fn new(provider: impl Provider) -> Self {
        Self::on(Route::new(Arc::new(provider), Arc::default()))
    }

    /// A model on a client of your own. Its [`ModelError`]s say what is worth sending again.
    ///
    /// ```
    /// # use contract_model::Model;
    /// let echo = Model::from_fn(|request| async move {
    ///     Ok(request.turns.last().map(|turn| turn.text().into_owned()).unwrap_or_default())
    /// });
    /// ```
    pub fn from_fn<F, Fut, R>(complete: F) -> Self
    where
        F: Fn(Request) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<R, ModelError>> + Send,
        R: Into<Reply>,
    {
        Self::new(FromFn(complete))
    }

    /// `provider/name`. With fallbacks, that of the first choice.
    pub fn name(&self) -> &str {
        self.routes.first().map_or("", |route| &route.name)
    }

    /// Moves on to `fallback` when this model is down or out of quota. Calls then go straight to
    /// `fallback`, and one of them tries this model again every 30 seconds. A prompt that is too
    /// long for this model moves on too, alone.
    #[must_use]
    #[doc(alias = "fallback")]
    pub fn or(self, fallback: Self) -> Self {
        Self { routes: [self, fallback].iter().flat_map(|it| it.routes.iter().cloned()).collect() }
    }

    /// Sets how often, and after how long, a failed request is sent again.
    #[must_use]
    #[doc(alias = "retry")]
    pub fn with_retry(self, retry: Retry) -> Self {
        self.with_routes(|route| route.retry = retry)
    }

    /// Sets how long one request may take, waits at the gate aside. The default is 10 minutes.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        self.with_routes(|route| route.timeout = Some(timeout))
    }

    /// Sets what the model charges, so that calls have a cost and a [`Budget`](crate::Budget) can
    /// cap it. Give each model its own prices before joining them with [`or`](Self::or).
    #[must_use]
    pub fn with_prices(self, prices: Prices) -> Self {
        self.with_routes(|route| route.prices = Some(prices).filter(Prices::are_valid))
    }

    /// Sets how many requests may be in flight at once, at least 1. The default is 200. A
    /// provider that states a lower [`concurrency`](Provider::concurrency) keeps it.
    ///
    /// Limits are set on the gate, so they hold for every handle that shares it.
    #[must_use]
    pub fn with_concurrency(self, requests: usize) -> Self {
        self.with_limits(|limits| limits.set_concurrency(requests))
    }

    /// Spaces requests evenly, at most so many a minute and at least 1, on the shared gate.
    #[must_use]
    #[doc(alias = "rate limiter")]
    pub fn with_requests_per_minute(self, requests: u32) -> Self {
        self.with_limits(|limits| limits.set_requests_per_minute(requests))
    }

    /// Spaces requests by their tokens, in and out, on the shared gate. A request is charged an
    /// estimate, which the provider's count then replaces.
    #[must_use]
    #[doc(alias = "rate limiter")]
    pub fn with_tokens_per_minute(self, tokens: u32) -> Self {
        self.with_limits(|limits| limits.set_tokens_per_minute(tokens))
    }

    pub(crate) fn on(route: Route) -> Self {
        Self { routes: Arc::new([route]) }
    }

    fn with_routes(mut self, change: impl Fn(&mut Route)) -> Self {
        Arc::make_mut(&mut self.routes).iter_mut().for_each(change);
        self
    }

    fn with_limits(self, change: impl Fn(&mut Limits)) -> Self {
        self.routes.iter().for_each(|route| route.gate.set_limits(&change));
        self
    }

    /// The provider that the first choice was made from, if it is a `P`.
    pub fn provider<P: Provider>(&self) -> Option<&P> {
        let provider: &dyn Any = &*self.routes.first()?.provider;
        provider.downcast_ref()
    }

    /// Whether it can call tools, and so can each of its fallbacks.
    pub fn supports_tools(&self) -> bool {
        self.routes.iter().all(|route| route.provider.supports_tools())
    }

    /// Whether another handle on these very routes exists.
    #[cfg(feature = "http")]
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.routes) > 1
    }

    /// Gets one reply: waits for the rate limits, retries and falls back.
    ///
    /// It has the form of [`Provider::complete`], so that a provider of your own can wrap a model
    /// to add a cache, a limiter or a log. The inner model then does the waiting and the retrying,
    /// and the outer one does not repeat them.
    ///
    /// ```
    /// use contract_model::{BoxFuture, Deltas, Model, ModelError, Provider, Reply, Request};
    ///
    /// struct Logged(Model);
    ///
    /// impl Provider for Logged {
    ///     fn name(&self) -> &str {
    ///         self.0.name()
    ///     }
    ///
    ///     fn supports_tools(&self) -> bool {
    ///         self.0.supports_tools()
    ///     }
    ///
    ///     fn complete<'a>(
    ///         &'a self,
    ///         request: &'a Request,
    ///         deltas: Option<&'a Deltas>,
    ///     ) -> BoxFuture<'a, Result<Reply, ModelError>> {
    ///         Box::pin(async move {
    ///             let reply = self.0.complete(request, deltas).await?;
    ///             println!("{} tokens", reply.usage.total());
    ///             Ok(reply)
    ///         })
    ///     }
    /// }
    /// ```
    pub async fn complete(
        &self,
        request: &Request,
        deltas: Option<&Deltas>,
    ) -> Result<Reply, ModelError> {
        transport::complete(&self.routes, request, deltas).await
    }

    /// As [`complete`](Self::complete), with a deadline and budgets, and an account of what it took.
    pub async fn send(&self, request: &Arc<Request>, options: SendOptions) -> Delivery {
        transport::send(&self.routes, request, options).await
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut model = f.debug_tuple("Model");
        self.routes.iter().fold(&mut model, |model, route| model.field(&route.name)).finish()
    }
}
