use std::fmt;
use std::sync::Arc;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, StatusCode, Url, redirect};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use crate::request_error::RequestError;
use crate::timing::Timing;

const MAX_REDIRECTS: usize = 5;

/// A server at a URL, over streamable HTTP.
#[derive(Clone)]
#[must_use]
pub struct Http {
    url: String,
    headers: HeaderMap,
    /// Kept for `connect` to report, so that setting a header cannot fail.
    invalid_header: bool,
}

impl Http {
    /// The server's MCP endpoint, such as `https://example.com/mcp`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), headers: HeaderMap::new(), invalid_header: false }
    }

    /// Sends a header with every request. Its value is treated as a secret.
    pub fn header(mut self, name: &str, value: impl AsRef<str>) -> Self {
        match (HeaderName::try_from(name), HeaderValue::from_str(value.as_ref().trim())) {
            (Ok(name), Ok(mut value)) => {
                value.set_sensitive(true);
                self.headers.insert(name, value);
            }
            _ => self.invalid_header = true,
        }
        self
    }

    /// Sends `Authorization: Bearer` and this token with every request.
    pub fn bearer(self, token: impl AsRef<str>) -> Self {
        self.header(AUTHORIZATION.as_str(), format!("Bearer {}", token.as_ref().trim()))
    }

    /// The part of the URL that holds no secret, or why no request could be made.
    pub(super) fn origin(&self) -> Result<String, String> {
        match Url::parse(&self.url) {
            _ if self.invalid_header => {
                Err("a header for the MCP server has a character that HTTP forbids".into())
            }
            Ok(url) if matches!(url.scheme(), "http" | "https") => {
                Ok(url.origin().ascii_serialization())
            }
            Ok(_) => Err("the MCP server's URL must start with `http://` or `https://`".into()),
            Err(error) => Err(format!("the MCP server's URL is malformed: {error}")),
        }
    }

    pub(crate) fn transport(
        &self,
        timing: Timing,
    ) -> Result<StreamableHttpClientTransport<Client>, RequestError> {
        // A failure on a reused connection leaves it unknown whether the request arrived, and so
        // does running out of time in the middle of connecting.
        let client = Client::builder()
            .pool_max_idle_per_host(0)
            .connect_timeout(timing.timeout / 2)
            .default_headers(self.headers.clone())
            .redirect(redirect::Policy::custom(follow_within_origin))
            .build()
            .map_err(|error| RequestError::Refused(format!("cannot set up HTTP: {error}")))?;

        // Resuming a broken response stream is a GET, which runs nothing.
        let mut resumption = ExponentialBackoff::default();
        resumption.max_times = Some(timing.retries as usize);
        resumption.base_duration = timing.delay;
        resumption.max_delay = Some(timing.max_delay);

        let mut config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str());
        config.retry_config = Arc::new(resumption);
        // Otherwise rmcp answers a 404 by sending the same call again, in a new session.
        config.reinit_on_expired_session = false;
        // A call that waited in rmcp's queue would time out as if it had been sent.
        config.max_concurrent_requests = usize::MAX;
        Ok(StreamableHttpClientTransport::with_client(client, config))
    }
}

/// Follows only redirects that keep the request as it is, and its headers with the same server.
fn follow_within_origin(attempt: redirect::Attempt<'_>) -> redirect::Action {
    use StatusCode as Status;
    let moved = matches!(attempt.status(), Status::TEMPORARY_REDIRECT | Status::PERMANENT_REDIRECT);
    let same_origin = attempt.previous().iter().all(|url| url.origin() == attempt.url().origin());
    if moved && same_origin && attempt.previous().len() <= MAX_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Http").field("origin", &self.origin().ok()).finish_non_exhaustive()
    }
}
