//! A model's settings, once the environment has filled in what the builder left open.

use std::time::Duration;

use reqwest::Client;
use serde_json::{Map, Value};

use super::address;
use super::auth::AuthHook;
use super::services::{KeyHeader, Service};

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Which model, on which server, for which account. Models that agree in this share a gate.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    /// `provider/name`.
    pub(super) name: String,
    /// `None` for the service's own.
    pub(super) base_url: Option<String>,
    pub(super) place: Place,
    pub(super) key: Option<(KeyHeader, String)>,
    pub(super) headers: Vec<(&'static str, String)>,
}

/// Where in a cloud a model is.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) region: Option<String>,
    pub(super) project: Option<String>,
    /// With this, a model on Azure is a deployment in the path.
    pub(super) api_version: Option<String>,
}

/// The settings in which models with one identity may differ.
#[derive(Clone)]
pub(super) struct ClientOptions {
    pub(super) headers: Vec<(String, String)>,
    pub(super) extra_body: Map<String, Value>,
    pub(super) native_output: bool,
    pub(super) connect_timeout: Duration,
    pub(super) idle_timeout: Duration,
    pub(super) client: Option<Client>,
    pub(super) auth: Option<AuthHook>,
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self {
            headers: Vec::new(),
            extra_body: Map::new(),
            native_output: true,
            connect_timeout: CONNECT_TIMEOUT,
            idle_timeout: Duration::from_secs(300),
            client: None,
            auth: None,
        }
    }
}

impl Identity {
    /// The name without its prefix.
    pub(super) fn model(&self) -> &str {
        self.name.split_once('/').map_or("", |(_, model)| model)
    }
}

/// The settings that the user gave and that bear on a reply, without any secret. Recordings match
/// on this text, so its form must not change.
pub(super) fn describe(service: &Service, identity: &Identity, options: &ClientOptions) -> String {
    let mut lines = Vec::new();
    if let Some(Ok(url)) = identity.base_url.as_ref().map(|it| address::parse_base(service, it)) {
        let (server, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        lines.push(format!("base_url {server}{path}"));
    }
    if !options.extra_body.is_empty() {
        let mut extra = Value::from(options.extra_body.clone());
        extra.sort_all_objects();
        lines.push(format!("extra_body {extra}"));
    }
    if !options.native_output {
        lines.push("native_output false".to_owned());
    }
    lines.join("\n")
}
