//! A model's settings, once the environment has filled in what the builder left open.

use std::time::Duration;

use reqwest::Client;
use serde_json::{Map, Value};

use super::auth::AuthHook;
use super::services::KeyHeader;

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
