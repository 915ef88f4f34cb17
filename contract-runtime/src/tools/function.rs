//! Tools made from closures.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Tool, ToolError, ToolOutput};
use crate::model::ToolSpec;
use crate::reader::Reader;
use crate::{BoxFuture, Shape};

/// A tool made by [`from_fn`]. Cheap to clone.
#[derive(Clone)]
pub struct FnTool<'a> {
    spec: ToolSpec,
    defect: Option<String>,
    run: Arc<dyn Fn(&str) -> Running<'a> + Send + Sync + 'a>,
}

type Running<'a> = BoxFuture<'a, Result<ToolOutput, ToolError>>;

/// A tool that holds state, such as a pool or this request's user, which the model cannot choose.
///
/// The closure takes a struct, whose fields are the tool's parameters.
///
/// ```
/// # use contract_runtime::tools;
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Lookup {
///     /// The order's number.
///     order: u64,
/// }
///
/// let user = 7;
/// let status = tools::from_fn("status", "Look up an order.", |Lookup { order }| async move {
///     Ok::<_, String>(format!("order {order} of user {user} has shipped"))
/// });
/// ```
pub fn from_fn<'a, A, T, E, F>(
    name: &str,
    description: &str,
    function: impl Fn(A) -> F + Send + Sync + 'a,
) -> FnTool<'a>
where
    A: DeserializeOwned + JsonSchema,
    F: Future<Output = Result<T, E>> + Send + 'a,
    T: Serialize,
    E: Display,
{
    let (shape, defect) = match Shape::of::<A>() {
        Ok(shape) if shape.schema()["type"] == "object" => (shape, None),
        Ok(shape) => (shape, Some("its parameters must be a struct".to_owned())),
        Err(error) => (Shape::any(), Some(error.to_string())),
    };
    let spec = ToolSpec::new(name, description, shape.clone());
    let reader = Reader::new(shape).strict();
    let run = move |arguments: &str| -> Running<'a> {
        let running = match reader.read(arguments) {
            Ok(reading) => Ok(function(reading.value)),
            Err(rejection) => Err(ToolError::BadArguments(rejection.violations)),
        };
        Box::pin(async move { ToolOutput::of(running?.await) })
    };
    FnTool { spec, defect, run: Arc::new(run) }
}

impl FnTool<'_> {
    /// Says that running it twice does no more than running it once. A call whose outcome is
    /// unknown may then be made again, where it would otherwise end the contract.
    #[must_use]
    pub fn idempotent(mut self) -> Self {
        self.spec.idempotent = true;
        self
    }

    /// How long one call may take, in place of the contract's `tool_timeout`.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.spec.timeout = Some(timeout);
        self
    }
}

impl Tool for FnTool<'_> {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn call<'a>(&'a self, arguments: &'a str) -> BoxFuture<'a, Result<String, ToolError>> {
        Box::pin(async move { Ok(self.call_with_media(arguments).await?.text) })
    }

    fn call_with_media<'a>(&'a self, arguments: &'a str) -> Running<'a> {
        (self.run)(arguments)
    }

    fn defect(&self) -> Option<&str> {
        self.defect.as_deref()
    }
}

impl fmt::Debug for FnTool<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec.fmt(f)
    }
}
