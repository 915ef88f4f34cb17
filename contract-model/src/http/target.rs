//! Where a model's requests go, and in which format.

use reqwest::Url;

use super::address::{self, Address};
use super::clients::Connection;
use super::services::{Host, Service};
use super::settings::{ClientOptions, Identity};
use crate::wire::{Api, Format, Quirks};
use crate::{Adaptation, InvalidModel, name};

/// One model's server, with the APIs that it may be asked in.
pub(super) struct Server {
    first: Target,
    /// The other of `OpenAI`'s two.
    second: Option<Target>,
    pub(super) quirks: Quirks,
    pub(super) connection: Connection,
}

pub(super) struct Target {
    pub(super) api: Api,
    pub(super) format: Format,
    pub(super) url: Url,
    pub(super) stream_url: Url,
}

/// Why there is no [`Server`].
pub(super) enum Unreachable {
    /// A setting is wrong.
    Invalid(InvalidModel),
    /// A setting is missing. That is an error only once a request is made.
    Unset(String),
}

impl Server {
    pub(super) fn new(
        service: &Service,
        identity: &Identity,
        options: &ClientOptions,
    ) -> Result<Self, Unreachable> {
        let format = |api: Api| {
            let missing =
                |feature| Unreachable::Invalid(name::needs_feature(&identity.name, feature));
            api.format().map_err(missing)
        };
        format(service.api)?;
        let base = base_url(service, identity, options)?;
        let address =
            Address { service, base: &base, place: &identity.place, model: identity.model() };
        let target = |api| {
            let (url, stream_url) = (address.url(api, false), address.url(api, true));
            Ok(Target { api, format: format(api)?, url, stream_url })
        };

        let is_own = address::is_on_own_domain(service, &base) && !address.is_deployment();
        let (first, second) = match (service.has_both_apis, is_own) {
            (false, _) => (service.api, None),
            (true, false) => (Api::Chat, Some(Api::Responses)),
            (true, true) => (Api::Responses, Some(Api::Chat)),
        };
        Ok(Self {
            first: target(first)?,
            second: second.map(target).transpose()?,
            quirks: Quirks { cache_breakpoints: is_own, ..service.quirks },
            connection: Connection::to(&base, options.connect_timeout),
        })
    }

    /// Where a request with these adaptations goes.
    pub(super) fn target(&self, adaptations: &[Adaptation]) -> &Target {
        let moves = |api| match api {
            Api::Responses => adaptations.contains(&Adaptation::ResponsesApi),
            _ => adaptations.contains(&Adaptation::ChatCompletionsApi),
        };
        match &self.second {
            Some(second) if moves(second.api) => second,
            _ => &self.first,
        }
    }
}

fn base_url(
    service: &Service,
    identity: &Identity,
    options: &ClientOptions,
) -> Result<Url, Unreachable> {
    let unset = |what: &str| Unreachable::Unset(format!("{} needs {what}", identity.name));
    let default = address::default_base(service, &identity.place);
    let Some(base) = identity.base_url.as_deref().or(default.as_deref()) else {
        return Err(match service.host {
            Host::Bedrock => unset("a region: set AWS_REGION"),
            _ => unset(&format!("its address: set {}", service.url_variable)),
        });
    };
    let url = address::parse_base(service, base).map_err(|fault| {
        let variable = service.url_variable;
        Unreachable::Invalid(InvalidModel(format!(
            "the base URL (`base_url` or {variable}) {fault}"
        )))
    })?;
    // Another server, such as a gateway, may need neither a project nor a key.
    if Some(base) != default.as_deref() || matches!(service.host, Host::Local(_)) {
        return Ok(url);
    }
    let key_stands_for_project = identity.key.is_some() && service.api == Api::Gemini;
    if service.host == Host::Vertex && identity.place.project.is_none() && !key_stands_for_project {
        return Err(unset("a project: set GOOGLE_CLOUD_PROJECT"));
    }
    // A header or a client of the user's may be what authorises the request.
    let has_credentials = identity.key.is_some()
        || options.auth.is_some()
        || options.client.is_some()
        || !options.headers.is_empty();
    if has_credentials {
        return Ok(url);
    }
    let variables: Vec<_> = service.keys.iter().map(|(name, _)| *name).collect();
    let key = format!("a key: set {}", variables.join(" or "));
    Err(match service.host {
        _ if variables.is_empty() => unset("an `auth` hook"),
        Host::Bedrock | Host::Vertex => unset(&format!("an `auth` hook, or {key}")),
        _ => unset(&key),
    })
}
