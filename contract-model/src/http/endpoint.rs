//! One model on one server.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Body, Client, Method, Url};
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::clients::Connection;
use super::lessons::Lessons;
use super::secrets::Secrets;
use super::services::{KeyHeader, Service};
use super::{extra, response};
use crate::wire::{self, Call, Quirks};
use crate::{BoxFuture, ErrorKind, TARGET};
use crate::{Deltas, InvalidModel, ModelError, Provider, Reply, Request};

const HEADERS: [(&str, &str); 2] = [
    ("content-type", "application/json"),
    ("user-agent", concat!("contract-runtime/", env!("CARGO_PKG_VERSION"))),
];

/// Which model, on which server, for which account.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    /// `provider/name`.
    pub(super) name: String,
    pub(super) base_url: Option<String>,
    pub(super) key: Option<(KeyHeader, String)>,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) api_version: Option<String>,
}

/// The settings in which models with one identity may differ.
#[derive(Clone)]
pub(super) struct Options {
    pub(super) headers: Vec<(String, String)>,
    pub(super) extra_body: Map<String, Value>,
    pub(super) native_output: bool,
    pub(super) connect_timeout: Duration,
    pub(super) idle_timeout: Duration,
    pub(super) client: Option<Client>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            headers: Vec::new(),
            extra_body: Map::new(),
            native_output: true,
            connect_timeout: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(300),
            client: None,
        }
    }
}

pub(super) struct Endpoint {
    service: &'static Service,
    name: String,
    model: String,
    /// Or what is missing, which is an error only once a request is made.
    target: Result<Target, String>,
    headers: HeaderMap,
    secrets: Secrets,
    options: Options,
    lessons: Arc<Lessons>,
}

struct Target {
    url: Url,
    stream_url: Url,
    connection: Connection,
}

impl Endpoint {
    pub(super) fn new(
        service: &'static Service,
        identity: &Identity,
        options: Options,
        lessons: Arc<Lessons>,
    ) -> Result<Self, InvalidModel> {
        let Identity { name, base_url, key, api_version, .. } = identity;
        let model = name.split_once('/').map_or("", |(_, model)| model);
        let base = base_url.as_deref().unwrap_or(service.default_url);
        let url = service.parse_url(base);
        let query: Vec<_> = url.iter().flat_map(Url::query_pairs).map(|(_, it)| it).collect();
        let others = options.headers.iter().map(|(_, value)| value.as_str());
        let others = others.chain(query.iter().map(AsRef::as_ref));
        let secrets = Secrets::new(key.as_ref().map(|(_, key)| key.as_str()), others);

        // A header or a client of the user's may be what authorises the request.
        let has_credentials =
            key.is_some() || !options.headers.is_empty() || options.client.is_some();
        let target = match &url {
            Err(_) if base_url.is_none() => {
                Err(format!("{name} needs its address: set {}", service.url_variable))
            }
            Err(fault) => {
                let source = service.url_variable;
                return Err(InvalidModel(format!("the base URL (`base_url` or {source}) {fault}")));
            }
            Ok(_) if service.needs_key && !has_credentials && base == service.default_url => {
                let variables: Vec<_> = service.keys.iter().map(|(name, _)| *name).collect();
                Err(format!("{name} needs a key: set {}", variables.join(" or ")))
            }
            Ok(base) => Ok(Target {
                url: service.url(base, model, api_version.as_deref(), false),
                stream_url: service.url(base, model, api_version.as_deref(), true),
                connection: Connection::to(base, options.connect_timeout),
            }),
        };
        let headers = headers(service, identity, &options)?;
        let (name, model) = (name.clone(), model.to_owned());
        Ok(Self { service, name, model, target, headers, secrets, options, lessons })
    }

    /// Sends the request. If the server refuses a part that we can do without, sends it again
    /// without that part, and remembers this only if it helped.
    async fn adapt(&self, request: &Request, deltas: Option<&Deltas>) -> Result<Reply, ModelError> {
        let native = if self.options.native_output { Quirks::NONE } else { Quirks::NO_SCHEMA };
        let usual = Call {
            request,
            provider: self.service.prefix,
            model: &self.model,
            dialect: self.service.dialect,
            quirks: self.service.quirks.with(native),
            is_listened_to: deltas.is_some(),
        };
        let toggling = |quirks| Call { quirks: usual.quirks.toggle(quirks), ..usual };
        let known = self.lessons.recall(&usual);
        let mut toggled = known;
        loop {
            let call = toggling(toggled);
            let error = match self.exchange(&call, deltas).await {
                Ok(reply) => {
                    if toggled != known {
                        self.lessons.learn(&usual, toggled);
                    }
                    return Ok(self.secrets.scrub_reply(reply));
                }
                Err(error) => error,
            };
            let body = |call: Call<'_>| self.body(&call).ok();
            let cure = Quirks::suspects(&error).into_iter().find(|quirk| {
                !toggled.with(native).has(*quirk)
                    && body(toggling(toggled.with(*quirk))) != body(call)
            });
            toggled = toggled.with(cure.ok_or_else(|| self.secrets.scrub_error(error))?);
            let model = &self.name;
            tracing::debug!(target: TARGET, model, "sending again without what the server refused");
        }
    }

    async fn exchange(
        &self,
        call: &Call<'_>,
        deltas: Option<&Deltas>,
    ) -> Result<Reply, ModelError> {
        let (format, idle) = (&self.service.format, self.options.idle_timeout);
        let head = self.post(call)?;
        let head = if call.streams() {
            Box::pin(timeout(idle, head)).await.map_err(|_| response::quiet(idle))?
        } else {
            head.await
        };
        let mut response = head.map_err(response::network)?;
        let reply = match deltas {
            _ if !response.status().is_success() => {
                Box::pin(response::failure(&mut response)).await
            }
            Some(deltas) if call.streams() && !response::is_json(&response) => {
                let draft = (format.draft)();
                Box::pin(response::stream(&mut response, draft, call, deltas, idle)).await
            }
            _ => response::body(&mut response).await.and_then(|body| format.read(call, &body)),
        };
        let mut reply = reply.map_err(|error| response::annotate(error, &response, call))?;
        reply.rate_limits = response::rate_limits(&response);
        if response::may_be_clipped(&response, call, &reply) {
            deltas.inspect(|deltas| deltas.restart());
            // As a refusal of the schema, so that the request goes again without it.
            return wire::classify(400, b"its grammar has no room for a long integer");
        }
        Ok(reply)
    }

    fn post(
        &self,
        call: &Call<'_>,
    ) -> Result<impl Future<Output = reqwest::Result<reqwest::Response>> + use<>, ModelError> {
        let target = self.target.as_ref().map_err(|fix| ModelError::new(ErrorKind::Config, fix))?;
        let url = if call.streams() { &target.stream_url } else { &target.url };
        let mut request = reqwest::Request::new(Method::POST, url.clone());
        *request.headers_mut() = self.headers.clone();
        let body = Body::from(self.body(call)?);
        // The user's client may follow redirects, but no 307 or 308 with a body that it cannot copy.
        *request.body_mut() =
            Some(if self.options.client.is_some() { Body::wrap(body) } else { body });
        Ok(match &self.options.client {
            Some(client) => client.execute(request),
            None => target.connection.client().map_err(response::network)?.execute(request),
        })
    }

    fn body(&self, call: &Call<'_>) -> Result<Vec<u8>, ModelError> {
        let body = (self.service.format.write)(call)?;
        if self.options.extra_body.is_empty() {
            return Ok(body);
        }
        let merged: Box<str> = extra::merge(&body, &self.options.extra_body)?.into();
        Ok(merged.into_boxed_bytes().into())
    }
}

impl Provider for Endpoint {
    fn name(&self) -> &str {
        &self.name
    }

    fn supports_tools(&self) -> bool {
        true
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(self.adapt(request, deltas))
    }
}

fn headers(
    service: &Service,
    identity: &Identity,
    options: &Options,
) -> Result<HeaderMap, InvalidModel> {
    let key = identity.key.as_ref().map(|(header, key)| match header {
        KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
        KeyHeader::Named(name) => (*name, key.clone()),
    });
    let fixed = HEADERS.iter().chain(service.headers);
    let mut headers: HeaderMap = fixed
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)))
        .collect();
    let ours = identity.headers.iter().chain(&key).map(|(name, value)| (*name, value));
    for (name, value) in ours.chain(options.headers.iter().map(|(name, it)| (name.as_str(), it))) {
        // Neither is quoted: a name that is not valid may be a whole header line, key and all.
        let forbidden = |what| InvalidModel(format!("{what} has a character that HTTP forbids"));
        let name = HeaderName::try_from(name).map_err(|_| forbidden("a header's name".into()))?;
        let mut value =
            HeaderValue::try_from(value).map_err(|_| forbidden(format!("the `{name}` header")))?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}
