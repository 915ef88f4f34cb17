//! What an error response means. The providers' error bodies overlap enough for one reader.

use std::time::Duration;

use serde_json::Value;

use crate::ErrorKind;
use crate::{ModelError, Reply, Stop};

/// Codes and phrases of a billing failure, which may come with status 400, 403 or 429. "Exceeded
/// your current quota" is not among them, since Gemini says that of every 429.
const OUT_OF_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "usage_limit_exceeded",
    "spend_limit_exceeded",
    "spend_limit_reached",
    "billing_error",
    "billing_hard_limit",
    "credit balance is too low",
    "specified api usage limits",
    "specified workspace api usage limits",
    "spending cap",
    "credits are depleted",
];
const BAD_KEY: &[&str] = &["api_key_invalid", "api key not valid", "api key expired"];
const FILTERED: &[&str] = &["content_filter", "content_policy_violation", "input was flagged"];

/// The status that an error inside a 200 response would have had, by its code or type.
const STATUSES: [(&str, u16); 9] = [
    ("rate_limit", 429),
    ("resource_exhausted", 429),
    ("authentication_error", 401),
    ("invalid_api_key", 401),
    ("permission_error", 403),
    ("not_found_error", 404),
    ("request_too_large", 413),
    ("context_length_exceeded", 400),
    ("invalid_request_error", 400),
];

impl ModelError {
    /// Classes an HTTP error response as the built-in clients do: a billing 429 is `Quota`, for
    /// example. Add a `Retry-After` header with [`with_retry_after`](Self::with_retry_after).
    pub fn from_response(status: u16, body: impl AsRef<[u8]>) -> Self {
        Complaint::new(body.as_ref()).into_error(status)
    }
}

/// Reads an error response. Two kinds are really replies: a filtered prompt, and Groq's refusal to
/// pass on JSON that it finds invalid.
pub(crate) fn classify(status: u16, body: &[u8]) -> Result<Reply, ModelError> {
    let complaint = Complaint::new(body);
    if complaint.codes.contains("json_validate_failed")
        || complaint.codes.contains("tool_use_failed") && complaint.forbade_calls()
    {
        return Ok(complaint.error["failed_generation"].as_str().unwrap_or_default().into());
    }
    let error = complaint.into_error(status);
    match error.kind() {
        ErrorKind::Refused => Ok(Reply::default().with_stop(Stop::Refused(error.0.message))),
        _ => Err(error),
    }
}

struct Complaint {
    error: Value,
    request_id: Option<String>,
    message: String,
    /// The error's code, type and so on, in lower case.
    codes: String,
}

impl Complaint {
    fn new(body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body);
        let whole = serde_json::from_str(&text).unwrap_or(Value::Null);
        let whole = whole.get(0).unwrap_or(&whole);
        let places = ["/error", "/choices/0/error", "/x_groq/error"];
        let found = places.iter().filter_map(|place| whole.pointer(place)).find(|it| !it.is_null());
        let error = found.unwrap_or(whole);

        let said = [error, &error["message"], &error["detail"], &whole["message"]];
        let mut message = match said.into_iter().find_map(Value::as_str) {
            Some(message) => message.to_owned(),
            None if error.is_null() => text.trim().to_owned(),
            // Written anew, so that no escape can hide a key from the scrubber.
            None => error.to_string(),
        };
        if message.is_empty() {
            message.push_str("the server gave no reason");
        }
        // OpenRouter's own message is only "Provider returned error".
        for more in [&error["param"], &error["metadata"]["raw"]] {
            if let Some(more) = more.as_str().filter(|more| !message.contains(more)) {
                message = format!("{message} [{more}]");
            }
        }

        let details = error["details"].as_array().into_iter().flatten();
        let codes =
            [&error["code"], &error["type"], &error["status"], &error["details"]["error_code"]]
                .into_iter()
                .chain(details.map(|detail| &detail["reason"]))
                .filter_map(Value::as_str);
        let codes = codes.collect::<Vec<_>>().join(" ").to_lowercase();
        let request_id = whole["request_id"].as_str().map(str::to_owned);
        Self { error: error.clone(), request_id, message, codes }
    }

    fn into_error(self, status: u16) -> ModelError {
        let meant = if (200..300).contains(&status) { self.inner_status() } else { status };
        let (kind, retry_after) = (self.kind(meant), self.retry_delay());
        let mut error = ModelError::new(kind, self.message);
        error.0.status = Some(status);
        error.0.request_id = self.request_id;
        error.0.retry_after = retry_after;
        error
    }

    fn kind(&self, status: u16) -> ErrorKind {
        let all = format!("{} {}", self.codes, self.message.to_lowercase());
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| all.contains(phrase));
        match status {
            402 => ErrorKind::Quota,
            _ if mentions(OUT_OF_CREDIT) => ErrorKind::Quota,
            429 if self.is_daily_quota() => ErrorKind::Quota,
            429 if exceeds_whole_allowance(&all) => ErrorKind::Rejected,
            429 => ErrorKind::RateLimited,
            400 | 403 if mentions(FILTERED) => ErrorKind::Refused,
            400 if mentions(BAD_KEY) => ErrorKind::Auth,
            // Groq's model wrote a call that does not parse. It may do better next time.
            400 if mentions(&["tool_use_failed"]) => ErrorKind::Transport,
            401 | 403 | 407 => ErrorKind::Auth,
            408 | 409 | 498 | 500 | 502..=504 | 506.. => ErrorKind::Transport,
            _ => ErrorKind::Rejected,
        }
    }

    fn inner_status(&self) -> u16 {
        let code = &self.error["code"];
        let number = code.as_u64().or_else(|| code.as_str()?.parse().ok());
        let named = || STATUSES.iter().find(|(name, _)| self.codes.contains(name)).map(|it| it.1);
        let status = number.and_then(|number| u16::try_from(number).ok());
        status.filter(|status| (400..600).contains(status)).or_else(named).unwrap_or(500)
    }

    fn forbade_calls(&self) -> bool {
        self.message.to_lowercase().contains("tool choice is none")
    }

    fn details(&self) -> impl Iterator<Item = &Value> {
        self.error["details"].as_array().into_iter().flatten()
    }

    fn is_daily_quota(&self) -> bool {
        let violations = self.details().filter_map(|detail| detail["violations"].as_array());
        let mut quotas = violations.flatten().filter_map(|broken| broken["quotaId"].as_str());
        quotas.any(|quota| quota.contains("PerDay") || quota.contains("Daily"))
    }

    fn retry_delay(&self) -> Option<Duration> {
        let delay = self.details().find_map(|detail| detail["retryDelay"].as_str())?;
        seconds(delay.strip_suffix('s')?)
    }
}

/// No wait cures a request that is larger than the limit itself: "Limit 30000, Requested 45000".
fn exceeds_whole_allowance(message: &str) -> bool {
    let number_after = |word: &str| {
        message.split(word).skip(1).find_map(|rest| {
            let rest = rest.trim_start_matches([' ', ':', '~']);
            rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok()
        })
    };
    let amounts = number_after("limit").zip(number_after("requested"));
    message.contains("request too large") || amounts.is_some_and(|(limit, asked)| asked > limit)
}

/// A number of seconds, with a fraction or without. One too large to hold is the longest there is.
pub(crate) fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.trim().parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
