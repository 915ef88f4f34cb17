//! The headers that say who is asking.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::services::{KeyHeader, Service};
use super::settings::{ClientOptions, Identity};
use crate::{BoxFuture, ErrorKind, InvalidModel, ModelError};

const COMMON_HEADERS: [(&str, &str); 2] = [
    ("content-type", "application/json"),
    ("user-agent", concat!("contract-runtime/", env!("CARGO_PKG_VERSION"))),
];

/// A request that is about to be sent, as an [`auth`](crate::ModelBuilder::auth) hook sees it.
#[derive(Clone)]
pub struct AuthRequest {
    pub(super) url: Url,
    pub(super) body: Bytes,
    pub(super) follows_401: bool,
}

impl AuthRequest {
    /// The HTTP method, which is `POST`.
    pub fn method(&self) -> &'static str {
        "POST"
    }

    /// The whole URL, with its query.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// The body, exactly as it will be sent.
    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// Whether the server has just refused the hook's last headers, so that a cached token is stale.
    pub fn follows_401(&self) -> bool {
        self.follows_401
    }
}

impl fmt::Debug for AuthRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let server = self.url.origin().ascii_serialization();
        f.debug_struct("AuthRequest").field("server", &server).finish_non_exhaustive()
    }
}

pub(super) type AuthHook =
    Arc<dyn Fn(AuthRequest) -> BoxFuture<'static, Result<HeaderMap, ModelError>> + Send + Sync>;

/// Asks a user's hook for its headers.
pub(super) async fn ask_hook<N: AsRef<str>, V: AsRef<[u8]>>(
    answer: impl Future<Output = Result<impl IntoIterator<Item = (N, V)>, ModelError>>,
) -> Result<HeaderMap, ModelError> {
    let pairs = answer.await.map_err(|mut error| {
        // An error that `?` converted has no class of its own.
        if error.get_ref().is_some() {
            error.0.kind = ErrorKind::Auth;
        }
        error.noting("this came from the `auth` hook".into())
    })?;
    let headers =
        pairs.into_iter().map(|(name, value)| secret_header(name.as_ref(), value.as_ref()));
    let headers: Result<_, _> = headers.collect();
    headers.map_err(|fault| {
        ModelError::new(ErrorKind::Config, format!("from the `auth` hook, {fault}"))
    })
}

/// The headers that are the same in every request.
pub(super) fn fixed_headers(
    service: &Service,
    identity: &Identity,
    options: &ClientOptions,
) -> Result<HeaderMap, InvalidModel> {
    let public = COMMON_HEADERS.iter().chain(service.headers);
    let mut headers: HeaderMap = public
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)))
        .collect();
    if let Some((header, key)) = &identity.key {
        let (name, value) = match header {
            KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
            KeyHeader::Named(name) => (*name, key.clone()),
        };
        let (name, value) = secret_header(name, value.as_bytes()).map_err(|_| {
            let sources = service.keys.iter().map(|(variable, _)| *variable).chain(["`api_key`"]);
            let sources = sources.collect::<Vec<_>>().join(" or ");
            InvalidModel(format!("the key ({sources}) has a character that HTTP forbids"))
        })?;
        headers.insert(name, value);
    }
    let ours = identity.headers.iter().map(|(name, value)| (*name, value));
    for (name, value) in ours.chain(options.headers.iter().map(|(name, it)| (name.as_str(), it))) {
        let (name, value) = secret_header(name, value.as_bytes())?;
        headers.insert(name, value);
    }
    Ok(headers)
}

/// The error quotes neither: a name that is not valid may be a whole header line, key and all.
fn secret_header(name: &str, value: &[u8]) -> Result<(HeaderName, HeaderValue), InvalidModel> {
    let forbidden = |what| InvalidModel(format!("{what} has a character that HTTP forbids"));
    let name = HeaderName::try_from(name).map_err(|_| forbidden("a header's name".into()))?;
    let mut value =
        HeaderValue::from_bytes(value).map_err(|_| forbidden(format!("the `{name}` header")))?;
    value.set_sensitive(true);
    Ok((name, value))
}
