//! Reads a response within limits of size and time.

use std::error::Error;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderMap};

use crate::reply::RawJson;
use crate::wire::{self, Decoder, Outgoing, Progress};
use crate::{ErrorKind, ModelError, RateLimits, Reply};

/// The most bytes in a body, in one event, and in the reply that a stream adds up to.
const MAX_SIZE: usize = 16 << 20;
/// The most bytes that are kept for [`Reply::raw`]. A stream's events are far larger than its text.
const MAX_RAW_SIZE: usize = 4 * MAX_SIZE;

const REQUEST_IDS: [&str; 5] =
    ["x-request-id", "request-id", "apim-request-id", "x-amzn-requestid", "x-generation-id"];

/// A reply as it arrives, in one response or in several.
pub(super) struct Incoming {
    decoder: Box<dyn Decoder>,
    /// The reply, if it did not come through the decoder.
    settled: Option<Reply>,
    raw: Vec<u8>,
    size: usize,
}

impl Incoming {
    pub(super) fn new(decoder: Box<dyn Decoder>) -> Self {
        Self { decoder, settled: None, raw: Vec::new(), size: 0 }
    }

    pub(super) async fn read_body(&mut self, response: &mut Response) -> Result<(), ModelError> {
        let body = body(response).await?;
        let progress = self.decoder.add_body(&body)?;
        self.note(&body, &progress)
    }

    /// Reads a response whose status is not a success.
    pub(super) async fn read_failure(&mut self, response: &mut Response) -> Result<(), ModelError> {
        let status = response.status();
        if status.is_redirection() {
            let fix =
                "the server redirects, which is never followed: set the base URL to its target";
            return Err(ModelError::new(ErrorKind::Config, fix));
        }
        // The status says enough if the body breaks off.
        let body = body(response).await.unwrap_or_default();
        self.settle(wire::read_error(status.as_u16(), &body)?);
        self.note(&body, &Progress::End)
    }

    /// Takes one event's data, and appends to `text` what it adds to the answer.
    pub(super) fn add_event(
        &mut self,
        data: &[u8],
        text: &mut String,
    ) -> Result<Progress, ModelError> {
        check_size(data.len())?;
        let progress = self.decoder.add_event(data, text)?;
        self.note(data, &progress)?;
        Ok(progress)
    }

    fn note(&mut self, json: &[u8], progress: &Progress) -> Result<(), ModelError> {
        match progress {
            Progress::Grew(bytes) => self.size += bytes,
            Progress::End => {}
            Progress::Error => self.settle(wire::read_error(200, json)?),
        }
        if json.trim_ascii_start().starts_with(b"{") && self.raw.len() < MAX_RAW_SIZE {
            self.raw.extend_from_slice(json);
        }
        check_size(self.size)
    }

    /// Makes `reply` the outcome, whatever has been decoded.
    pub(super) fn settle(&mut self, reply: Reply) {
        self.settled = Some(reply);
    }

    pub(super) fn may_end(&self) -> bool {
        self.decoder.may_end()
    }

    pub(super) fn take_continuation(&mut self) -> Option<String> {
        self.decoder.take_continuation()
    }

    pub(super) fn finish(self, outgoing: &Outgoing<'_>) -> Result<Reply, ModelError> {
        let reply = match self.settled {
            Some(reply) => reply,
            None => self.decoder.finish(outgoing)?,
        };
        Ok(Reply { raw: RawJson(Some(self.raw.into())), ..reply })
    }
}

async fn body(response: &mut Response) -> Result<Bytes, ModelError> {
    let expected = usize::try_from(response.content_length().unwrap_or(0)).unwrap_or(usize::MAX);
    check_size(expected)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(network)? {
        if body.is_empty() && chunk.len() == expected {
            return Ok(chunk);
        }
        check_size(body.len() + chunk.len())?;
        body.reserve(expected.saturating_sub(body.len()));
        body.extend_from_slice(&chunk);
    }
    Ok(body.into())
}

/// A server that cannot stream answers in one piece, and says so here.
pub(super) fn is_json(response: &Response) -> bool {
    text(response.headers(), CONTENT_TYPE.as_str()).is_some_and(|it| it.contains("json"))
}

pub(super) fn is_from_llama_cpp(response: &Response) -> bool {
    text(response.headers(), "server") == Some("llama.cpp")
}

/// Adds to an error what the response's status and headers say.
pub(super) fn annotate(mut error: ModelError, response: &Response, model: &str) -> ModelError {
    let (headers, details) = (response.headers(), &mut *error.0);
    details.rate_limits = rate_limits(response);
    details.status = Some(response.status().as_u16());
    let request_id = REQUEST_IDS.iter().find_map(|name| text(headers, name));
    details.request_id = request_id.map(str::to_owned).or(details.request_id.take());
    details.retry_after = retry_after(headers).or(details.retry_after);
    // Bedrock's code is in a header, as `ValidationException:http://…`.
    if let (Some(complaint), Some(code)) =
        (&mut details.complaint, text(headers, "x-amzn-errortype"))
    {
        complaint.code = code.split(':').next().map(|code| crate::excerpt(code, 64));
    }

    // OpenRouter's 402 comes with a wait when credit is only tied up by requests in flight.
    if details.status == Some(402) && details.retry_after.is_some() {
        (details.kind, details.transient) = (ErrorKind::RateLimited, true);
    }
    match text(headers, "x-should-retry") {
        Some("false") => details.transient = false,
        Some("true") if details.kind == ErrorKind::Rejected => details.transient = true,
        _ => {}
    }
    if details.status != Some(404) {
        return error;
    }
    // The rest of the URL may hold a secret.
    let server = response.url().origin().ascii_serialization();
    error
        .noting(format!("check the base URL's path, and that {server} has a model named {model:?}"))
}

pub(super) fn rate_limits(response: &Response) -> RateLimits {
    let headers = response.headers().iter();
    RateLimits::from_headers(
        headers.filter_map(|(name, it)| Some((name.as_str(), it.to_str().ok()?))),
    )
}

/// The longest that the headers ask for. Azure has sent 0 ms beside 1 s.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let in_millis = ["retry-after-ms", "x-ms-retry-after-ms"].into_iter();
    let in_millis = in_millis.filter_map(|name| Some(wire::seconds(text(headers, name)?)? / 1000));
    in_millis.chain(standard_retry_after(headers)).max()
}

fn standard_retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = text(headers, "retry-after")?;
    wire::seconds(value).or_else(|| {
        let date = |text| httpdate::parse_http_date(text).ok();
        // The server's own clock, since ours may differ from it.
        let now = text(headers, "date").and_then(date).unwrap_or_else(SystemTime::now);
        Some(date(value)?.duration_since(now).unwrap_or_default())
    })
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub(super) fn check_size(bytes: usize) -> Result<(), ModelError> {
    if bytes <= MAX_SIZE {
        return Ok(());
    }
    let message = format!("the reply is larger than the limit of {} MiB", MAX_SIZE >> 20);
    Err(ModelError::transport(message).permanent())
}

/// Names the server and the innermost cause. The rest of the URL may hold a secret.
pub(super) fn network(error: reqwest::Error) -> ModelError {
    let server = error.url().map(|url| url.origin().ascii_serialization());
    let server = server.as_deref().unwrap_or("the server");
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let cause = causes.last().unwrap_or(&error);
    if error.is_connect() {
        // Nothing was sent, so even a timeout here is safe to retry.
        ModelError::transport(format!("cannot connect to {server}: {cause}"))
    } else if error.is_timeout() {
        ModelError::new(ErrorKind::Timeout, format!("no reply from {server}: {cause}"))
    } else if error.is_builder() || error.is_redirect() {
        ModelError::new(ErrorKind::Config, format!("cannot send to {server}: {cause}"))
    } else {
        ModelError::transport(format!("the connection to {server} broke: {cause}"))
    }
}
