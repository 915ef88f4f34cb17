//! Finds the parts of an error, wherever a provider puts them.

use std::time::Duration;

use serde_json::Value;

use crate::wire::json::is_code;

/// Where in a body or an event the error may be. Failing these, it is the whole.
const PLACES: [&str; 4] = ["/error", "/response/error", "/choices/0/error", "/x_groq/error"];

/// The status that an error inside a 200 response would have had, by a part of its code.
const STATUSES: [(&str, u16); 12] = [
    ("rate_limit", 429),
    ("resource_exhausted", 429),
    ("too_many_requests", 429),
    ("overloaded", 529),
    ("authentication_error", 401),
    ("invalid_api_key", 401),
    ("permission_error", 403),
    ("not_found", 404),
    ("request_too_large", 413),
    ("context_length_exceeded", 400),
    ("invalid_", 400),
    ("image", 400),
];

pub(super) struct ErrorBody {
    /// The response's status or, for an error inside a 200, the one that it stands for.
    pub(super) status: u16,
    pub(super) message: String,
    /// The error's code, type and so on, from the most specific.
    pub(super) codes: Vec<String>,
    pub(super) param: Option<String>,
    pub(super) request_id: Option<String>,
    error: Value,
}

impl ErrorBody {
    pub(super) fn read(status: u16, body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body);
        let whole = serde_json::from_str(&text).unwrap_or(Value::Null);
        let whole = whole.get(0).unwrap_or(&whole);
        let found = PLACES.iter().filter_map(|place| whole.pointer(place)).find(|it| !it.is_null());
        let error = found.unwrap_or(whole);

        let said = [error, &error["message"], &error["detail"], &whole["message"]];
        let mut message = match said.into_iter().find_map(Value::as_str) {
            Some(message) => message.to_owned(),
            None if error.is_null() => text.trim().to_owned(),
            // Written anew, so that no escape can hide a key from the scrubber.
            None => error.to_string(),
        };

        // OpenRouter's own message is only "Provider returned error". The provider's is inside.
        let raw = error["metadata"]["raw"].as_str();
        let upstream: Value = raw.and_then(|raw| raw.parse().ok()).unwrap_or_default();
        if let Some(more) = upstream["error"]["message"].as_str().or(raw) {
            message = format!("{message}: {more}");
        }
        let codes = [&upstream["error"], error].into_iter().flat_map(codes).collect();
        let param = param(&upstream["error"]).or_else(|| param(error));
        let request_id = whole["request_id"].as_str().map(str::to_owned);

        let mut body = Self { status, message, codes, param, request_id, error: error.clone() };
        if (200..300).contains(&status) {
            body.status = body.inner_status();
        }
        body
    }

    /// Whether one of its codes contains one of `parts`, which are in lower case.
    pub(super) fn has_code(&self, parts: &[&str]) -> bool {
        let mut codes = self.codes.iter().map(|code| code.to_ascii_lowercase());
        codes.any(|code| parts.iter().any(|part| code.contains(part)))
    }

    /// What the model wrote, if Groq found fault with it.
    pub(super) fn failed_generation(&self) -> &str {
        self.error["failed_generation"].as_str().unwrap_or_default()
    }

    /// Whether a moderator flagged the input, as `OpenRouter` says it.
    pub(super) fn is_flagged(&self) -> bool {
        self.error["metadata"].get("flagged_input").is_some()
    }

    pub(super) fn is_daily_quota(&self) -> bool {
        let violations = details(&self.error).filter_map(|detail| detail["violations"].as_array());
        let mut quotas = violations.flatten().filter_map(|broken| broken["quotaId"].as_str());
        quotas.any(|quota| quota.contains("PerDay") || quota.contains("Daily"))
    }

    pub(super) fn retry_delay(&self) -> Option<Duration> {
        let delay = details(&self.error).find_map(|detail| detail["retryDelay"].as_str())?;
        super::seconds(delay.strip_suffix('s')?)
    }

    fn inner_status(&self) -> u16 {
        let numbers = [&self.error["code"], &self.error["status_code"]].into_iter();
        let given = numbers
            .filter_map(|it| it.as_u64().or_else(|| it.as_str()?.parse().ok()))
            .filter_map(|number| u16::try_from(number).ok())
            .find(|status| (400..600).contains(status));
        let named = STATUSES.iter().find(|(code, _)| self.has_code(&[code]));
        given.or(named.map(|(_, status)| *status)).unwrap_or(500)
    }
}

/// Google's list of details.
fn details(error: &Value) -> impl Iterator<Item = &Value> {
    error["details"].as_array().into_iter().flatten()
}

fn codes(error: &Value) -> impl Iterator<Item = String> {
    let specific = [&error["details"]["error_code"], &error["innererror"]["code"]];
    let reasons = details(error).map(|detail| &detail["reason"]);
    let general = [&error["code"], &error["type"], &error["status"]];
    let all = specific.into_iter().chain(reasons).chain(general).filter_map(Value::as_str);
    all.filter(|code| is_code(code)).map(str::to_owned)
}

/// The field at fault, as `OpenAI`, Google or a server built on pydantic names it.
fn param(error: &Value) -> Option<String> {
    let google = details(error).find_map(|detail| detail["fieldViolations"][0]["field"].as_str());
    let path = if let Some(path) = error["param"].as_str().or(google) {
        path.to_owned()
    } else {
        let faults = error.get("detail").unwrap_or(&error["message"]["detail"]);
        let steps = faults[0]["loc"].as_array()?.iter().filter_map(Value::as_str);
        steps.filter(|step| *step != "body").collect::<Vec<_>>().join(".")
    };
    path.split(['.', '[']).next().is_some_and(is_code).then_some(path)
}
