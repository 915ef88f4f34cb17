//! One model on one server: sends a request as it is, and reads the reply.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use reqwest::header::HeaderMap;
use reqwest::{Method, Response, StatusCode, Url};
use tokio::time::timeout;

use super::adapt::{self, Memory};
use super::auth::{self, AuthRequest};
use super::response::{self, Incoming};
use super::secrets::Secrets;
use super::services::Service;
use super::settings::{ClientOptions, Identity};
use super::target::{Server, Unreachable};
use super::{extra, stream};
use crate::wire::Outgoing;
use crate::{
    Adaptation, BoxFuture, Deltas, ErrorKind, InvalidModel, ModelError, Provider, Reply, Request,
};

/// The most times that one reply is asked to go on. Each brings tens of thousands of tokens.
const MAX_CONTINUATIONS: usize = 32;

pub(super) struct Endpoint {
    service: &'static Service,
    name: String,
    model: String,
    /// Or what is missing.
    server: Result<Server, String>,
    headers: HeaderMap,
    secrets: Secrets,
    pub(super) options: ClientOptions,
    pub(super) memory: Arc<Memory>,
}

/// A reply, and what else its exchange showed.
pub(super) struct Answer {
    pub(super) reply: Reply,
    /// The body of the request.
    pub(super) sent: Bytes,
    pub(super) is_from_llama_cpp: bool,
}

impl Endpoint {
    pub(super) fn new(
        service: &'static Service,
        identity: &Identity,
        options: ClientOptions,
        memory: Arc<Memory>,
    ) -> Result<Self, InvalidModel> {
        let server = match Server::new(service, identity, &options) {
            Ok(server) => Ok(server),
            Err(Unreachable::Unset(fix)) => Err(fix),
            Err(Unreachable::Invalid(error)) => return Err(error),
        };
        Ok(Self {
            service,
            name: identity.name.clone(),
            model: identity.model().to_owned(),
            server,
            headers: auth::fixed_headers(service, identity, &options)?,
            secrets: Secrets::new(service, identity, &options),
            options,
            memory,
        })
    }

    /// `request` as this server is to get it.
    pub(super) fn outgoing<'a>(
        &'a self,
        request: &'a Request,
        adaptations: &'a [Adaptation],
        is_listened_to: bool,
    ) -> Result<Outgoing<'a>, ModelError> {
        let server = self.server()?;
        Ok(Outgoing {
            request,
            api: server.target(adaptations).api,
            provider: self.service.name,
            model: &self.model,
            dialect: self.options.native_output.then_some(self.service.dialect),
            quirks: &server.quirks,
            adaptations,
            is_listened_to,
            extra_limit: extra::token_limit(&self.options.extra_body),
            continuation: None,
        })
    }

    pub(super) fn body(&self, outgoing: &Outgoing<'_>) -> Result<Bytes, ModelError> {
        let body = (self.server()?.target(outgoing.adaptations).format.write)(outgoing)?;
        Ok(extra::add(body, &self.options.extra_body, outgoing.api)?.into())
    }

    /// Gets one whole reply. Neither it nor the error holds a key.
    pub(super) async fn exchange(
        &self,
        outgoing: &Outgoing<'_>,
        deltas: Option<&Deltas>,
    ) -> Result<Answer, ModelError> {
        let format = self.server()?.target(outgoing.adaptations).format;
        let mut incoming = Incoming::new((format.decoder)());
        let mut secrets = Cow::Borrowed(&self.secrets);
        let (mut token, mut continuations) = (None, 0);
        loop {
            let outgoing = Outgoing { continuation: token.as_deref(), ..*outgoing };
            let sent = self.body(&outgoing)?;
            let mut response = self.post(&outgoing, &sent, &mut secrets).await?;
            let read = if !response.status().is_success() {
                Box::pin(incoming.read_failure(&mut response)).await
            } else if outgoing.streams() && !response::is_json(&response) {
                let idle = self.options.idle_timeout;
                Box::pin(stream::read(&mut response, &mut incoming, &outgoing, deltas, idle)).await
            } else {
                incoming.read_body(&mut response).await
            };
            if read.is_ok()
                && continuations < MAX_CONTINUATIONS
                && let Some(next) = incoming.take_continuation()
            {
                token = Some(next);
                continuations += 1;
                continue;
            }
            return match read.and_then(|()| incoming.finish(&outgoing)) {
                Ok(mut reply) => {
                    reply.rate_limits = response::rate_limits(&response);
                    let is_from_llama_cpp = response::is_from_llama_cpp(&response);
                    Ok(Answer { reply: secrets.scrub_reply(reply), sent, is_from_llama_cpp })
                }
                Err(error) => {
                    Err(secrets.scrub_error(response::annotate(error, &response, &self.model)))
                }
            };
        }
    }

    /// Sends the request, and after a 401 once more if a hook may have newer credentials.
    async fn post(
        &self,
        outgoing: &Outgoing<'_>,
        body: &Bytes,
        secrets: &mut Cow<'_, Secrets>,
    ) -> Result<Response, ModelError> {
        let target = self.server()?.target(outgoing.adaptations);
        let url = if outgoing.streams() { &target.stream_url } else { &target.url };
        let mut follows_401 = false;
        loop {
            let mut headers = self.headers.clone();
            if let Some(hook) = &self.options.auth {
                let own = hook(AuthRequest { url: url.clone(), body: body.clone(), follows_401 });
                let own = own.await?;
                secrets.to_mut().add_credentials(&own);
                headers.extend(own);
            }
            let sent = self.send(url, headers, body.clone())?;
            let response = if outgoing.streams() {
                let idle = self.options.idle_timeout;
                Box::pin(timeout(idle, sent)).await.map_err(|_| stream::quiet(idle))?
            } else {
                sent.await
            };
            let response = response.map_err(response::network)?;
            let is_stale =
                response.status() == StatusCode::UNAUTHORIZED && self.options.auth.is_some();
            if !is_stale || follows_401 {
                return Ok(response);
            }
            follows_401 = true;
        }
    }

    fn send(
        &self,
        url: &Url,
        headers: HeaderMap,
        body: Bytes,
    ) -> Result<impl Future<Output = reqwest::Result<Response>> + use<>, ModelError> {
        let mut request = reqwest::Request::new(Method::POST, url.clone());
        *request.headers_mut() = headers;
        *request.body_mut() = Some(body.into());
        Ok(match &self.options.client {
            Some(client) => client.execute(request),
            None => self.server()?.connection.client().map_err(response::network)?.execute(request),
        })
    }

    fn server(&self) -> Result<&Server, ModelError> {
        self.server.as_ref().map_err(|fix| ModelError::new(ErrorKind::Config, fix))
    }
}

impl Provider for Endpoint {
    fn name(&self) -> &str {
        &self.name
    }

    fn supports_tools(&self) -> bool {
        true
    }

    fn reports_rate_limits(&self) -> bool {
        true
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(adapt::complete(self, request, deltas))
    }
}
