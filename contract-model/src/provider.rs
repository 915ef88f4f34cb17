use super::{Deltas, ModelError, Reply, Request};
use crate::BoxFuture;

/// Something that answers requests. Implement it to add a kind of model.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Provider`",
    note = "for a name, write `\"provider/name\".parse::<Model>()`; for a closure, `Model::from_fn`"
)]
pub trait Provider: std::any::Any + Send + Sync {
    /// `provider/name`, for reports, spans and recordings. A name without a `/` is anonymous.
    fn name(&self) -> &str;

    /// Whether it can call tools.
    fn supports_tools(&self) -> bool {
        false
    }

    /// How many requests it can work on at once, if that is limited. The rest then wait at the
    /// model's gate, where their timeout does not run.
    fn concurrency(&self) -> Option<usize> {
        None
    }

    /// Whether its replies and errors may carry [`RateLimits`](crate::RateLimits). The first
    /// requests to such a provider are spread over a second or so, until one has been answered.
    fn reports_rate_limits(&self) -> bool {
        false
    }

    /// Sends the request once. The [`Model`](super::Model) does the waiting and the retrying.
    ///
    /// With `deltas`, someone is listening: a provider that can stream sends the answer's text there
    /// as it arrives. Either way, it returns the whole reply.
    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>>;
}

/// The provider behind [`Model::from_fn`](super::Model::from_fn).
pub(super) struct FromFn<F>(pub(super) F);

impl<F, Fut, R> Provider for FromFn<F>
where
    F: Fn(Request) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<R, ModelError>> + Send,
    R: Into<Reply>,
{
    fn name(&self) -> &'static str {
        "from_fn"
    }

    fn supports_tools(&self) -> bool {
        true
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        _: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.0(request.clone()).await.map(Into::into) })
    }
}
