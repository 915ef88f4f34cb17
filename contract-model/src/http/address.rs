//! The URL of a request.

use std::borrow::Cow;

use reqwest::Url;

use super::services::{Host, Service};
use super::settings::Place;
use crate::wire::Api;

/// The base URL where none is given, if the service has one.
pub(super) fn default_base(service: &Service, place: &Place) -> Option<Cow<'static, str>> {
    let region = place.region.as_deref();
    Some(match service.host {
        Host::Hosted(url) | Host::Local(url) => url.into(),
        Host::Azure => return None,
        Host::Bedrock => format!("https://bedrock-runtime.{}.amazonaws.com", region?).into(),
        Host::Vertex => match region {
            None | Some("global") => "https://aiplatform.googleapis.com".into(),
            Some(area @ ("us" | "eu")) => {
                format!("https://aiplatform.{area}.rep.googleapis.com").into()
            }
            Some(region) => format!("https://{region}-aiplatform.googleapis.com").into(),
        },
    })
}

/// Reads a base URL. The error does not quote it, since it may hold a secret.
pub(super) fn parse_base(service: &Service, text: &str) -> Result<Url, &'static str> {
    let url = match service.host {
        Host::Local(default) if !text.contains("://") => parse_bare_host(text, default),
        _ => Url::parse(text).ok(),
    };
    match url.filter(|url| matches!(url.scheme(), "http" | "https")) {
        None => Err("is not an http:// or https:// URL"),
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("has a user name or a password: send an `authorization` header instead")
        }
        Some(url) => Ok(url),
    }
}

/// `OLLAMA_HOST` is usually a bare host, with a port or without.
fn parse_bare_host(text: &str, default: &str) -> Option<Url> {
    // Under `http`, a port of 80 would read as no port at all.
    let given_port = Url::parse(&format!("bare://{text}")).ok()?.port();
    let mut url = Url::parse(&format!("http://{text}")).ok()?;
    url.set_port(given_port.or(Url::parse(default).ok()?.port())).ok()?;
    Some(url)
}

pub(super) fn is_on_own_domain(service: &Service, base: &Url) -> bool {
    let host = base.host_str().unwrap_or_default();
    let mut subdomains = service.own_domains.iter().filter_map(|domain| host.strip_suffix(domain));
    subdomains.any(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// One model on one server.
pub(super) struct Address<'a> {
    pub(super) service: &'a Service,
    pub(super) base: &'a Url,
    pub(super) place: &'a Place,
    pub(super) model: &'a str,
}

impl Address<'_> {
    /// Whether Chat Completions goes to Azure's older API, which has the model in its path.
    pub(super) fn is_deployment(&self) -> bool {
        self.place.api_version.is_some() && !self.has_version()
    }

    /// The model's name and the project each stay one segment, whatever is in them.
    pub(super) fn url(&self, api: Api, streams: bool) -> Url {
        let is_deployment = api == Api::Chat && self.is_deployment();
        let mut url =
            self.versioned(if is_deployment { "openai/deployments" } else { self.service.version });
        let method;
        let path = match api {
            Api::Chat if is_deployment => vec![self.model, "chat", "completions"],
            Api::Chat => vec!["chat", "completions"],
            Api::Responses => vec!["responses"],
            Api::Anthropic if self.service.host != Host::Vertex => vec!["messages"],
            Api::Anthropic => {
                let verb = if streams { "streamRawPredict" } else { "rawPredict" };
                method = format!("{}:{verb}", self.model);
                self.model_path("anthropic", &method)
            }
            Api::Gemini => {
                let verb = if streams { "streamGenerateContent" } else { "generateContent" };
                let model = self.model.strip_prefix("models/").unwrap_or(self.model);
                method = format!("{model}:{verb}");
                self.model_path("google", &method)
            }
        };
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if let (true, Some(version)) = (is_deployment, &self.place.api_version) {
            url.query_pairs_mut().append_pair("api-version", version);
        }
        if api == Api::Gemini && streams {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        url
    }

    /// The path to a model in one of Google's two APIs.
    fn model_path<'s>(&'s self, publisher: &'s str, method: &'s str) -> Vec<&'s str> {
        let mut path = Vec::new();
        if let Some(project) = &self.place.project {
            let location = self.place.region.as_deref().unwrap_or("global");
            path.extend(["projects", project, "locations", location]);
        }
        if self.service.host == Host::Vertex {
            path.extend(["publishers", publisher]);
        }
        path.extend(["models", method]);
        path
    }

    /// The base URL, with `version` unless it has one.
    fn versioned(&self, version: &str) -> Url {
        let mut segments: Vec<_> = self.segments().collect();
        if !self.has_version() && !version.is_empty() {
            // An endpoint is often given with the `/openai` of `/openai/v1`.
            segments.pop_if(|last| version.split('/').next() == Some(last));
            segments.extend(version.split('/'));
        }
        let mut url = self.base.clone();
        url.set_path(&segments.join("/"));
        url
    }

    /// Whether the base URL ends in `v1`, `v1beta` or the like.
    fn has_version(&self) -> bool {
        let number = self.segments().last().and_then(|last| last.strip_prefix('v'));
        number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
    }

    fn segments(&self) -> impl Iterator<Item = &str> {
        self.base.path_segments().into_iter().flatten().filter(|segment| !segment.is_empty())
    }
}
