//! Reads a response within limits of size and time.

use std::error::Error;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use tokio::time::{Instant, timeout};

use super::sse::Events;
use crate::ErrorKind;
use crate::wire::{self, Call, Draft, Step};
use crate::{Deltas, ModelError, RateLimits, Reply};
use contract_reader::Dialect;

/// The most bytes in a body, in one event, and in the reply that a stream adds up to.
const MAX_SIZE: usize = 16 << 20;

const REQUEST_IDS: [&str; 4] = ["x-request-id", "request-id", "apim-request-id", "x-generation-id"];

pub(super) async fn body(response: &mut Response) -> Result<Bytes, ModelError> {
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

/// Whether an integer may have lost digits: llama.cpp's grammars end one at 15 or 16, silently.
pub(super) fn may_be_clipped(response: &Response, call: &Call<'_>, reply: &Reply) -> bool {
    let is_long = |value: &str| {
        let digits = value.trim_start().trim_start_matches('-').bytes();
        digits.take_while(u8::is_ascii_digit).count() >= 15
    };
    (call.dialect == Dialect::Grammar || text(response.headers(), "server") == Some("llama.cpp"))
        && call.schema().is_some()
        && reply.text().split([':', ',', '[']).any(is_long)
}

/// Reads a stream to its terminal marker, and passes the answer's text on as it comes.
pub(super) async fn stream(
    response: &mut Response,
    mut draft: Box<dyn Draft>,
    call: &Call<'_>,
    deltas: &Deltas,
    idle_timeout: Duration,
) -> Result<Reply, ModelError> {
    let quiet = || quiet(idle_timeout);
    let (mut events, mut text, mut size) = (Events::default(), String::new(), 0);
    let mut grew_at = Instant::now();
    loop {
        let patience = idle_timeout.checked_sub(grew_at.elapsed()).ok_or_else(quiet)?;
        let chunk = timeout(patience, response.chunk()).await.map_err(|_| quiet())?;
        let chunk = chunk.map_err(network)?;
        // Some servers leave out the blank line after their last event.
        let mut input = chunk.as_deref().unwrap_or(b"\n\n");
        let size_before = size;
        while let Some(data) = events.next(&mut input) {
            check_size(data.len())?;
            match draft.add_event(data, &mut text)? {
                Step::Grew(bytes) => size += bytes,
                Step::End => return draft.finish(call),
                Step::Error => return wire::classify(200, data),
            }
            check_size(size)?;
            if !text.is_empty() {
                deltas.send(&text).await;
                text.clear();
            }
        }
        check_size(events.pending())?;
        match chunk {
            None if draft.may_end() => return draft.finish(call),
            None => return Err(ModelError::transport("the stream ended before the reply did")),
            // Read now, so that the time that a slow consumer took is not held against the server.
            Some(_) if size > size_before => grew_at = Instant::now(),
            Some(_) => {}
        }
    }
}

pub(super) fn quiet(time: Duration) -> ModelError {
    ModelError::new(ErrorKind::Timeout, format!("the stream was quiet for {time:?}"))
}

/// Reads a response whose status is not a success.
pub(super) async fn failure(response: &mut Response) -> Result<Reply, ModelError> {
    let status = response.status();
    if status.is_redirection() {
        let fix = "the server redirects, which is never followed: set the base URL to its target";
        return Err(ModelError::new(ErrorKind::Config, fix));
    }
    // The status says enough if the body breaks off.
    wire::classify(status.as_u16(), &body(response).await.unwrap_or_default())
}

/// Adds to an error what the response's status and headers say.
pub(super) fn annotate(mut error: ModelError, response: &Response, call: &Call<'_>) -> ModelError {
    let (headers, failure) = (response.headers(), &mut *error.0);
    failure.rate_limits = rate_limits(response);
    failure.status = Some(response.status().as_u16());
    let request_id = REQUEST_IDS.iter().find_map(|name| text(headers, name));
    failure.request_id = request_id.map(str::to_owned).or(failure.request_id.take());
    failure.retry_after = retry_after(headers).or(failure.retry_after);

    // OpenRouter's 402 comes with a wait when credit is only tied up by requests in flight.
    if failure.status == Some(402) && failure.retry_after.is_some() {
        (failure.kind, failure.transient) = (ErrorKind::RateLimited, true);
    }
    match text(headers, "x-should-retry") {
        Some("false") => failure.transient = false,
        Some("true") if failure.kind == ErrorKind::Rejected => failure.transient = true,
        _ => {}
    }
    if failure.status != Some(404) {
        return error;
    }
    // The rest of the URL may hold a secret.
    let (server, model) = (response.url().origin().ascii_serialization(), call.model);
    error
        .noting(format!("check the base URL's path, and that {server} has a model named {model:?}"))
}

pub(super) fn rate_limits(response: &Response) -> RateLimits {
    let headers = response.headers().iter();
    RateLimits::from_headers(
        headers.filter_map(|(name, it)| Some((name.as_str(), it.to_str().ok()?))),
    )
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let mut in_millis = ["retry-after-ms", "x-ms-retry-after-ms"].into_iter();
    if let Some(millis) = in_millis.find_map(|name| wire::seconds(text(headers, name)?)) {
        return Some(millis / 1000);
    }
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

fn check_size(bytes: usize) -> Result<(), ModelError> {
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
