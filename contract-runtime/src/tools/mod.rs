//! Tools that a model may call.

mod function;
mod output;
mod toolbox;

pub use function::{FnTool, from_fn};
pub(crate) use output::ToolOutcome;
pub use output::ToolOutput;
pub use toolbox::IntoTools;
#[doc(hidden)]
pub use toolbox::Toolbox;

use crate::model::ToolSpec;
use crate::{BoxFuture, Violations};

/// Something that a model may call. `#[tool]` and [`from_fn`] implement it for you.
#[doc(alias = "function calling")]
pub trait Tool: Send + Sync {
    /// What the model is told of it.
    fn spec(&self) -> &ToolSpec;

    /// Runs it, once, and gives the text that the model sees.
    ///
    /// `arguments` is strict JSON that fits the spec's parameters.
    fn call<'a>(&'a self, arguments: &'a str) -> BoxFuture<'a, Result<String, ToolError>>;

    /// Runs it as [`call`](Self::call) does, and gives its images and documents too. The loop calls
    /// this and never `call`, so a tool that gives media overrides it.
    fn call_with_media<'a>(
        &'a self,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<ToolOutput, ToolError>> {
        Box::pin(async move { self.call(arguments).await.map(ToolOutput::new) })
    }

    /// Why it cannot be offered, if it cannot. The contract then fails with a `Config` error.
    fn defect(&self) -> Option<&str> {
        None
    }
}

macro_rules! through_pointers {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Tool + ?Sized> Tool for $pointer {
            fn spec(&self) -> &ToolSpec {
                T::spec(self)
            }

            fn call<'a>(&'a self, arguments: &'a str) -> BoxFuture<'a, Result<String, ToolError>> {
                T::call(self, arguments)
            }

            fn call_with_media<'a>(
                &'a self,
                arguments: &'a str,
            ) -> BoxFuture<'a, Result<ToolOutput, ToolError>> {
                T::call_with_media(self, arguments)
            }

            fn defect(&self) -> Option<&str> {
                T::defect(self)
            }
        }
    )*};
}

through_pointers!(&T, Box<T>, std::sync::Arc<T>);

/// Why a [`Tool`] gave no output.
#[derive(Debug)]
#[non_exhaustive]
pub enum ToolError {
    /// It did not run. The model is told what is wrong.
    BadArguments(Violations),
    /// It failed. The model sees this as the result, and the call is not retried.
    Failed(String),
    /// It may or may not have taken effect, for this reason. Unless the tool is idempotent, the
    /// contract ends with [`UnknownOutcome`](crate::ErrorKind::UnknownOutcome), so that the model
    /// cannot issue the call again.
    Unknown(String),
}
