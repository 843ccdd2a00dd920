//! Tells each vendor's errors apart. The body counts before the status: an empty account is a 429 too.

use std::time::{Duration, SystemTime};

use ports::{Fault, ProviderError};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::dialect::Lenient;

const NO_CREDIT_CODES: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "billing_error",
    "enforced_spend_limit_reached",
];
const NO_CREDIT_WORDS: &[&str] =
    &["credit balance is too low", "api usage limits", "spend limit", "insufficient balance"];
const BAD_KEY_CODES: &[&str] = &["authentication_error", "invalid_api_key", "API_KEY_INVALID"];
const RATE_LIMIT_CODES: &[&str] = &["rate_limit_exceeded", "rate_limit_error", "slow_down"];
const OVERFLOW_CODES: &[&str] = &["context_length_exceeded", "exceed_context_size_error", "request_too_large"];
const OVERFLOW_WORDS: &[&str] = &[
    "exceeds the context window",
    "maximum context length",
    "prompt is too long",
    "prompt too long",
    "input token count",
    "maximum allowed input length",
    "exceeds the available context size",
    "than the context length",
    "exceeds the context length",
    "reduce the length of the messages",
    "maximum prompt length is",
    "input is too long",
    "context window exceeded",
];
const REASONING_CODES: &[&str] = &["invalid_encrypted_content"];
const REASONING_WORDS: &[&str] = &[
    "bound to a different conversation",
    "invalid `signature`",
    "invalid signature",
    "thought signature",
    "thought_signature",
];
const FINAL_CODES: &[&str] =
    &["invalid_request_error", "permission_error", "invalid_prompt", "bio_policy", "cyber_policy", "content_filter"];

pub fn of_response(status: u16, headers: &HeaderMap, body: &[u8]) -> ProviderError {
    let header = |name| headers.get(name)?.to_str().ok();
    let body = serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).trim().into());
    let asked =
        header("retry-after-ms").and_then(|ms| seconds(ms, 1e-3)).or_else(|| retry_after(header("retry-after")?));
    let mut error = classify(Some(status), &body, asked);
    error.fault = match (header("x-should-retry"), error.fault) {
        (Some("true"), Fault::Rejected) => Fault::Transient,
        (Some("false"), Fault::Transient | Fault::RateLimited) => Fault::Rejected,
        (_, fault) => fault,
    };
    let moved = header("location").filter(|_| status / 100 == 3).and_then(|to| to.split('?').next());
    error.message = match (moved, error.message.as_str()) {
        (Some(to), _) => format!("HTTP {status}: it moved to {to}, and redirects are not followed"),
        (None, "") => format!("HTTP {status}"),
        (None, message) => format!("HTTP {status}: {message}"),
    };
    error
}

/// An error that arrived after HTTP 200.
pub fn in_stream(event: &Value) -> ProviderError {
    let status = event["error"]["code"].as_u64().and_then(|code| u16::try_from(code).ok());
    classify(status.filter(|status| (400..600).contains(status)), event, None)
}

fn classify(status: Option<u16>, body: &Value, asked: Option<Duration>) -> ProviderError {
    let body = body.items().first().unwrap_or(body);
    let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
    let message = message_of(error);
    let words = message.to_lowercase();
    // Gemini has a list of details, each of another type.
    let detail =
        |pointer| error["details"].items().iter().find_map(|item| item.pointer(pointer)).unwrap_or(&Value::Null);
    let asked = asked.or_else(|| seconds(detail("/retryDelay").text().strip_suffix('s')?, 1.0));
    let codes = [&error["code"], &error["type"], &error["details"]["error_code"], detail("/reason")].map(Lenient::text);
    let coded = |known: &[&str]| codes.iter().any(|code| known.contains(code));
    let worded = |known: &[&str]| known.iter().any(|fragment| words.contains(fragment));

    let fault = match status {
        _ if coded(NO_CREDIT_CODES) || detail("/violations/0/quotaId").text().contains("PerDay") => Fault::NoCredit,
        Some(402) if asked.is_some() => Fault::RateLimited,
        Some(402) => Fault::NoCredit,
        Some(400 | 403) if worded(NO_CREDIT_WORDS) => Fault::NoCredit,
        Some(401) => Fault::BadKey,
        _ if coded(BAD_KEY_CODES) => Fault::BadKey,
        // More than a whole minute's allowance, which no wait cures.
        _ if worded(&["request too large"]) => Fault::Overflow,
        // Before overflow, since some rate limits speak of too many tokens.
        Some(429) => Fault::RateLimited,
        _ if coded(RATE_LIMIT_CODES) => Fault::RateLimited,
        // A proxy's own limit comes with no more than this.
        Some(413) => Fault::Overflow,
        _ if coded(OVERFLOW_CODES) || worded(OVERFLOW_WORDS) => Fault::Overflow,
        _ if coded(REASONING_CODES) || worded(REASONING_WORDS) => Fault::ReasoningRejected,
        Some(400..=500) | None if !message.starts_with('<') && worded(&["image", "multimodal"]) => Fault::ImageRejected,
        _ if coded(&["tool_use_failed"]) => Fault::Transient,
        Some(404) => Fault::NotFound,
        _ if coded(&["not_found_error", "model_not_found"]) => Fault::NotFound,
        Some(408 | 409 | 498 | 500 | 502..) => Fault::Transient,
        None if !coded(FINAL_CODES) => Fault::Transient,
        _ => Fault::Rejected,
    };
    ProviderError { fault, retry_after: asked.or_else(|| wait_in_text(&words)), message }
}

fn message_of(error: &Value) -> String {
    let said = [&error["message"], &error["detail"]].into_iter().find(|said| !said.is_null()).unwrap_or(error);
    let said = said.as_str().map_or_else(|| said.to_string(), str::to_owned);
    match error["metadata"]["raw"].as_str() {
        Some(upstream) => format!("{said}: {upstream}"),
        None => said,
    }
}

fn seconds(number: &str, unit: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * unit).ok()
}

fn retry_after(value: &str) -> Option<Duration> {
    let date = || httpdate::parse_http_date(value).ok();
    seconds(value, 1.0).or_else(|| Some(date()?.duration_since(SystemTime::now()).unwrap_or_default()))
}

/// Reads `try again in 1.2s`, `20ms`, `1m3s` or `7 seconds`.
fn wait_in_text(words: &str) -> Option<Duration> {
    let (mut rest, mut total) = (words.split_once("try again in ")?.1, None::<Duration>);
    while rest.starts_with(|c: char| c.is_ascii_digit()) {
        let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        let (after, unit) =
            units.iter().find_map(|(name, unit)| Some((tail.trim_start().strip_prefix(name)?, *unit)))?;
        total = total.unwrap_or_default().checked_add(seconds(number, unit)?);
        rest = after;
    }
    total
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn error(status: u16, headers: &[(&'static str, &str)], body: &Value) -> ProviderError {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        of_response(status, &headers, body.to_string().as_bytes())
    }

    #[test]
    fn each_vendors_errors_fall_into_the_right_kind() {
        use Fault::*;
        for (status, detail, fault) in [
            (429, json!({"code": "insufficient_quota", "message": "You exceeded your current quota"}), NoCredit),
            (429, json!({"code": "rate_limit_exceeded", "message": "Per-minute quota: too many tokens"}), RateLimited),
            (
                429,
                json!({"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}),
                NoCredit,
            ),
            (400, json!({"type": "invalid_request_error", "message": "Your credit balance is too low"}), NoCredit),
            (402, json!({"code": 402, "message": "No credit"}), NoCredit),
            (
                413,
                json!({"code": "rate_limit_exceeded", "message": "Request too large for model: Limit 8000"}),
                Overflow,
            ),
            (401, json!("Unauthorized"), BadKey),
            (403, json!({"code": 403, "message": "Flagged"}), Rejected),
            (529, json!({"type": "overloaded_error"}), Transient),
            (400, json!({"code": "tool_use_failed", "type": "invalid_request_error"}), Transient),
            (400, json!({"code": 400, "type": "exceed_context_size_error"}), Overflow),
            (400, json!({"message": "Provider error", "metadata": {"raw": "Prompt is too long: 9 > 8"}}), Overflow),
            (400, json!({"message": "The block is bound to a different conversation"}), ReasoningRejected),
            (500, json!({"message": "image input is not supported"}), ImageRejected),
            (404, json!({"message": "model not found"}), NotFound),
        ] {
            assert_eq!(error(status, &[], &json!({"error": detail})).fault, fault, "{detail}");
        }
        let page = |status| error(status, &[], &json!("<html><style>p { background-image: none }</style>")).fault;
        assert_eq!([page(500), page(413)], [Transient, Overflow]);
        assert_eq!(error(402, &[("retry-after", "1")], &json!({})).fault, RateLimited);
        assert_eq!(error(500, &[("x-should-retry", "false")], &json!({})).fault, Rejected);
        assert_eq!(error(400, &[("x-should-retry", "true")], &json!({})).fault, Transient);
    }

    proptest::proptest! {
        #[test]
        fn a_wait_is_read_from_words_and_no_other_words_panic(minutes in 0..9u64, seconds in 0..60u64, noise in "[0-9a-z. eé-]{0,30}") {
            let wait = wait_in_text(&format!("try again in {minutes}m{seconds}.5s. {noise}"));
            assert_eq!(wait, Some(Duration::from_millis((minutes * 60 + seconds) * 1000 + 500)));
            let _ = (wait_in_text(&format!("try again in {noise}")), retry_after(&noise));
        }
    }

    #[test]
    fn errors_after_200_are_retried_unless_they_are_final() {
        let fault = |event| in_stream(&event).fault;
        assert_eq!(fault(json!({"type": "error", "error": {"type": "overloaded_error"}})), Fault::Transient);
        assert_eq!(fault(json!({"type": "error", "code": "cyber_policy", "message": "No"})), Fault::Rejected);
        assert_eq!(fault(json!({"error": {"code": 429, "message": "Slow"}})), Fault::RateLimited);
    }

    #[test]
    fn the_message_is_found_in_every_shape_of_body() {
        for body in [
            json!({"error": {"message": "No"}}),
            json!({"error": "No"}),
            json!({"message": "No"}),
            json!([{"detail": "No"}]),
        ] {
            assert_eq!(error(400, &[], &body).message, "HTTP 400: No");
        }
    }

    #[test]
    fn the_wait_comes_from_the_headers_or_else_the_text() {
        let wait = |headers, text: &str| {
            error(429, headers, &json!({"message": text})).retry_after.map(|wait| wait.as_millis())
        };
        assert_eq!(wait(&[("retry-after-ms", "250"), ("retry-after", "9")], ""), Some(250));
        assert_eq!(wait(&[("retry-after", "1.5")], "try again in 9s"), Some(1500));
        assert_eq!(wait(&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")], ""), Some(0));
        assert_eq!(wait(&[("retry-after", "-1")], "Please try again in 1m2.5s."), Some(62_500));
        assert_eq!(wait(&[], "Try again in 20ms"), Some(20));
        assert_eq!(wait(&[], "try again in a while"), None);
    }
}
