//! Which model an `ask!` goes to.

use crate::Model;
use crate::options::{Choice, Options};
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
        let (answering, remedying) = match scope.imposed_model() {
            Some(model) => (Some(model), None),
            None => {
                (options.model.as_ref().or(scope.inherited.as_ref()), options.remedy_model.as_ref())
            }
        };
        let from_environment = || Model::from_env().map_err(|error| error.to_string());
        let models = Self {
            answering: answering.map_or_else(from_environment, Choice::resolve),
            remedying: remedying.map(Choice::resolve).transpose()?,
        };
        let mut all = models.answering.iter().chain(&models.remedying);
        match all.find(|model| !model.supports_tools() && options.tools.names().next().is_some()) {
            Some(model) => Err(format!("the contract offers tools, and {} has none", model.name())),
            None => Ok(models),
        }
    }

    pub(super) fn get(&self, is_remedy: bool) -> Result<&Model, Failure> {
        match self.remedying.as_ref().filter(|_| is_remedy) {
            Some(model) => Ok(model),
            None => self.answering.as_ref().map_err(Failure::config),
        }
    }
}
