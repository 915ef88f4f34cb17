use std::fmt;
use std::time::Duration;

use serde_json::Value;

use super::endpoint::{Identity, Options};
use super::registry;
use super::services::{KeyHeader, Layout, SERVICES, Service};
use crate::{InvalidModel, Model, name};

/// Settings for a built-in provider, from [`Model::builder`].
///
/// ```no_run
/// # #[cfg(feature = "openai")] {
/// # use contract_model::Model;
/// # let tenant_key = "";
/// let model = Model::builder("openai/gpt-5.6")
///     .api_key(tenant_key)
///     .extra_body("reasoning_effort", "low")
///     .build()?;
/// # }
/// # Ok::<(), contract_model::InvalidModel>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct ModelBuilder {
    name: String,
    base_url: Option<String>,
    api_key: Option<String>,
    timeout: Option<Duration>,
    /// `None` while they are the defaults, with which equal models share everything.
    options: Option<Options>,
}

impl Model {
    /// Starts on the model `provider/name`. What is not set comes from the provider's variables.
    pub fn builder(name: impl Into<String>) -> ModelBuilder {
        ModelBuilder {
            name: name.into(),
            base_url: None,
            api_key: None,
            timeout: None,
            options: None,
        }
    }
}

impl ModelBuilder {
    /// Where the server is, such as `http://localhost:8080/v1`.
    ///
    /// A key from the environment belongs to the server that the environment names, or else to the
    /// provider's own, and is sent to no other. Give this one its key with [`api_key`](Self::api_key).
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// The key. If it is empty, none is sent, not even the environment's.
    pub fn api_key(self, key: impl Into<String>) -> Self {
        Self { api_key: Some(key.into()), ..self }
    }

    /// A header for every request, in place of any of that name. Its value is treated as a secret.
    pub fn header(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.with_options(|options| options.headers.push((name.into(), value.into())))
    }

    /// A field for every request's body. An object is merged with ours, and null removes ours.
    pub fn extra_body(self, field: impl Into<String>, value: impl Into<Value>) -> Self {
        self.with_options(|options| _ = options.extra_body.insert(field.into(), value.into()))
    }

    /// Whether to use the provider's structured output where the type fits it, as by default.
    /// Without it the prompt alone describes the answer, which is checked just the same.
    pub fn native_output(self, is_on: bool) -> Self {
        self.with_options(|options| options.native_output = is_on)
    }

    /// How long one request may take. The default is 10 minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// How long connecting may take. The default is 10 seconds.
    pub fn connect_timeout(self, timeout: Duration) -> Self {
        self.with_options(|options| options.connect_timeout = timeout)
    }

    /// How long a stream may bring nothing but heartbeats. The default is 5 minutes.
    pub fn idle_timeout(self, timeout: Duration) -> Self {
        self.with_options(|options| options.idle_timeout = timeout)
    }

    /// A client of your own, for a proxy or certificates. Its connect timeout applies, not ours.
    ///
    /// Build it with [`Policy::none`](reqwest::redirect::Policy::none): a client that follows a
    /// 301, 302 or 303 takes along any key that is not in the `authorization` header.
    pub fn client(self, client: reqwest::Client) -> Self {
        self.with_options(|options| options.client = Some(client))
    }

    /// The model. It shares its gate with all that have the same provider, base URL, key and name.
    pub fn build(self) -> Result<Model, InvalidModel> {
        let name = self.name.trim();
        let prefix = name::prefix(name);
        let service = SERVICES.iter().find(|service| Some(service.prefix) == prefix);
        let service = service.ok_or_else(|| name::unavailable(name))?;
        let model = registry::model(service, &self.identity(service, name), self.options)?;
        Ok(match self.timeout {
            Some(timeout) => model.with_timeout(timeout),
            None => model,
        })
    }

    fn with_options(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(self.options.get_or_insert_default());
        self
    }

    fn identity(&self, service: &Service, name: &str) -> Identity {
        let usual_url = variable(service.url_variable);
        let base_url = self.base_url.as_deref().map(str::trim);
        let is_usual_server = base_url.is_none_or(|url| {
            is_same_server(service, url, usual_url.as_deref().unwrap_or(service.default_url))
        });
        let from_environment = |name| is_usual_server.then(|| variable(name)).flatten();
        let key = match &self.api_key {
            Some(key) => {
                let header = service.keys.first().map_or(KeyHeader::Bearer, |(_, header)| *header);
                Some((header, key.trim().to_owned())).filter(|(_, key)| !key.is_empty())
            }
            None => service.keys.iter().find_map(|(name, it)| Some((*it, from_environment(name)?))),
        };
        let headers = service.header_variables.iter();
        Identity {
            name: name.to_owned(),
            base_url: base_url.map(str::to_owned).or(usual_url),
            key,
            headers: headers
                .filter_map(|(it, name)| Some((*it, from_environment(name)?)))
                .collect(),
            api_version: (service.layout == Layout::Azure)
                .then(|| variable("OPENAI_API_VERSION"))
                .flatten(),
        }
    }
}

/// A variable that is set to nothing is as good as unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_same_server(service: &Service, one: &str, other: &str) -> bool {
    let origin = |url| service.parse_url(url).ok().map(|url| url.origin());
    origin(one).is_some_and(|one| Some(one) == origin(other))
}

impl fmt::Debug for ModelBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
