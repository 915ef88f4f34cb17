//! Which model an `ask!` goes to.

use crate::Model;
use crate::options::{ModelRef, Options};
use crate::report::Failure;
use crate::scope::Scope;

pub(super) struct Models {
    /// An error only matters once a request goes live, which in a replay none does.
    answering: Result<Model, String>,
    remedying: Option<Model>,
}

impl Models {
    /// The call site's, else the contract's own, else an outer call's, else the environment's.
    pub(super) fn choose(scope: &Scope, options: &Options<'_>) -> Result<Self, String> {
        let models = if let Some(imposed) = scope.imposed_model() {
            Self { answering: imposed.resolve(), remedying: None }
        } else {
            let answering = match options.model.as_ref().or(scope.inherited.as_ref()) {
                Some(model) => model.resolve(),
                None => Model::from_env().map_err(|error| error.to_string()),
            };
            let remedying = options.remedy_model.as_ref().map(ModelRef::resolve).transpose()?;
            Self { answering, remedying }
        };
        let mut all = models.answering.iter().chain(&models.remedying);
        if !options.tools.is_empty()
            && let Some(model) = all.find(|model| !model.supports_tools())
        {
            return Err(format!("the contract offers tools, and {} has none", model.name()));
        }
        Ok(models)
    }

    pub(super) fn get(&self, is_remedy: bool) -> Result<&Model, Failure> {
        match &self.remedying {
            Some(model) if is_remedy => Ok(model),
            _ => self.answering.as_ref().map_err(Failure::config),
        }
    }
}
