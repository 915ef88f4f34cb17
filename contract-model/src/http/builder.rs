use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use reqwest::ClientBuilder;
use serde_json::Value;

use super::auth::{self, AuthRequest};
use super::services::{Host, KeyHeader, Service};
use super::settings::{CONNECT_TIMEOUT, ClientOptions, Identity, Place};
use super::{address, clients, registry};
use crate::wire::Api;
use crate::{InvalidModel, Model, ModelError, name};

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
    region: Option<String>,
    project: Option<String>,
    timeout: Option<Duration>,
    /// Why a client of the user's could not be built.
    fault: Option<InvalidModel>,
    /// `None` while they are the defaults, with which equal models share everything.
    options: Option<ClientOptions>,
}

impl Model {
    /// Starts on the model `provider/name`. What is not set comes from the provider's variables.
    pub fn builder(name: impl Into<String>) -> ModelBuilder {
        ModelBuilder {
            name: name.into(),
            base_url: None,
            api_key: None,
            region: None,
            project: None,
            timeout: None,
            fault: None,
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

    /// Asks `hook` for headers before each request, for credentials that expire or that sign the
    /// request. After a 401 it is asked once more. No key is then taken from the environment.
    ///
    /// The hook is cloned for each request, so keep its state behind an `Arc`. An error that `?`
    /// converts in it has the kind `Auth`. To have a passing fault retried, return a
    /// [`ModelError`] of the kind `Transport`.
    ///
    /// ```no_run
    /// # use contract_model::Model;
    /// # async fn token(renew: bool) -> std::io::Result<String> { Ok(String::new()) }
    /// let model = Model::builder("azure/gpt-5.6")
    ///     .auth(async |request| {
    ///         let token = token(request.follows_401()).await?;
    ///         Ok([("authorization", format!("Bearer {token}"))])
    ///     })
    ///     .build()?;
    /// # Ok::<(), contract_model::InvalidModel>(())
    /// ```
    #[doc(alias = "credentials", alias = "sigv4", alias = "oauth")]
    pub fn auth<F, Fut, Headers, Name, Text>(self, hook: F) -> Self
    where
        // Not `Fn`, which an async closure is only if its future borrows nothing from it.
        F: FnOnce(AuthRequest) -> Fut + Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Headers, ModelError>> + Send + 'static,
        Headers: IntoIterator<Item = (Name, Text)> + 'static,
        Name: AsRef<str> + 'static,
        Text: AsRef<[u8]> + 'static,
    {
        self.with_options(|options| {
            options.auth =
                Some(Arc::new(move |request| Box::pin(auth::ask_hook(hook.clone()(request)))));
        })
    }

    /// The region of a `bedrock/` model, or the location of a `vertex/` one.
    #[doc(alias = "location")]
    pub fn region(self, region: impl Into<String>) -> Self {
        Self { region: Some(region.into()), ..self }
    }

    /// The Google Cloud project of a `vertex/` model.
    pub fn project(self, project: impl Into<String>) -> Self {
        Self { project: Some(project.into()), ..self }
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

    /// Sets up an HTTP client for this model, for a proxy or certificates. Clones of this builder
    /// share it. Whatever `configure` says, it follows no redirect, which would take the key along.
    /// Its connect timeout is set here too, not by [`connect_timeout`](Self::connect_timeout).
    ///
    /// ```no_run
    /// # use contract_model::Model;
    /// let proxy = reqwest::Proxy::all("http://proxy.internal:3128")?;
    /// let model = Model::builder("openai/gpt-5.6").client(|client| client.proxy(proxy)).build()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn client(self, configure: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Self {
        let builder = configure(ClientBuilder::new().connect_timeout(CONNECT_TIMEOUT));
        match clients::without_redirects(builder) {
            Ok(client) => self.with_options(|options| options.client = Some(client)),
            Err(error) => {
                let fault =
                    InvalidModel(format!("the `client` cannot be built: {}", error.without_url()));
                Self { fault: Some(fault), ..self }
            }
        }
    }

    /// The model. It shares its gate with all that have the same provider, base URL, key and name.
    pub fn build(self) -> Result<Model, InvalidModel> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        let name = self.name.trim();
        let (prefix, model) = name::split(name)?;
        let service = Service::of(prefix, model);
        let model = registry::model(service, &self.identity(service, name)?, self.options)?;
        Ok(match self.timeout {
            Some(timeout) => model.with_timeout(timeout),
            None => model,
        })
    }

    fn with_options(mut self, change: impl FnOnce(&mut ClientOptions)) -> Self {
        change(self.options.get_or_insert_default());
        self
    }

    fn identity(&self, service: &Service, name: &str) -> Result<Identity, InvalidModel> {
        let place = self.place(service)?;
        let usual_url = variable(service.url_variable);
        let base_url = self.base_url.as_deref().map(str::trim);
        let is_usual_server = base_url.is_none_or(|url| {
            let default = address::default_base(service, &place);
            let usual = usual_url.as_deref().or(default.as_deref());
            usual.is_some_and(|usual| is_same_server(service, url, usual))
        });
        let from_environment = |name| if is_usual_server { variable(name) } else { None };
        let has_hook = self.options.as_ref().is_some_and(|options| options.auth.is_some());
        let key = match self.api_key.as_deref().map(str::trim) {
            Some("") => None,
            Some(key) => {
                let header = service.keys.first().map_or(KeyHeader::Bearer, |(_, header)| *header);
                Some((header, key.to_owned()))
            }
            None if has_hook => None,
            None => service.keys.iter().find_map(|(name, it)| Some((*it, from_environment(name)?))),
        };
        let headers = service.header_variables.iter();
        let headers =
            headers.filter_map(|(it, name)| Some((*it, from_environment(name)?))).collect();
        let base_url = base_url.map(str::to_owned).or(usual_url);
        Ok(Identity { name: name.to_owned(), base_url, place, key, headers })
    }

    fn place(&self, service: &Service) -> Result<Place, InvalidModel> {
        let setting = |given: &Option<String>, variables: &[&str]| {
            given.clone().or_else(|| variables.iter().find_map(|name| variable(name)))
        };
        let mut place = Place::default();
        match (service.host, service.api) {
            (Host::Hosted(_) | Host::Local(_), _) => {}
            (Host::Azure, _) => place.api_version = variable("OPENAI_API_VERSION"),
            (Host::Bedrock, _) => {
                place.region = setting(&self.region, &["AWS_REGION", "AWS_DEFAULT_REGION"]);
            }
            (Host::Vertex, Api::Anthropic) => {
                place.region = setting(&self.region, &["CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"]);
                place.project = setting(
                    &self.project,
                    &["ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"],
                );
            }
            (Host::Vertex, _) => {
                place.region = setting(&self.region, &["GOOGLE_CLOUD_LOCATION"]);
                place.project = setting(&self.project, &["GOOGLE_CLOUD_PROJECT"]);
            }
        }
        // It becomes part of the host's name, so a dot or a slash would send the key elsewhere.
        let is_label = |text: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        if !place.region.as_deref().is_none_or(is_label) {
            return Err(InvalidModel("a region has only letters, digits and `-`".into()));
        }
        Ok(place)
    }
}

/// A variable that is set to nothing is as good as unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_same_server(service: &Service, one: &str, other: &str) -> bool {
    let origin = |url| address::parse_base(service, url).ok().map(|url| url.origin());
    origin(one).is_some_and(|one| Some(one) == origin(other))
}

impl fmt::Debug for ModelBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
