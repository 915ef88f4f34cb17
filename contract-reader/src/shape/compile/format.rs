//! The values of `format` that are enforced.
//!
//! In a derived schema a format may stand for a type with a lenient parser, such as chrono's, and
//! what that parser takes must pass. In a run-time schema nothing parses the string after us.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use serde_json::Number;

use super::Origin;
use crate::shape::node::Bound;
use crate::shape::types::Types;

/// Whether the whole of a text matches the joined pieces, which are compiled on first use.
macro_rules! is {
    ($text:expr, $($piece:expr),+) => {{
        static REGEX: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(&["^(?:", $($piece,)+ ")$"].concat()).ok());
        REGEX.as_ref().is_some_and(|regex| regex.is_match($text))
    }};
}

const DATE: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
const TIME: &str = r"(([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]|23:59:60)(\.[0-9]+)?";
const OFFSET: &str = "([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
const LOOSE_DATE: &str = r"\s*[+-]?[0-9]+\s*-\s*[0-9]{1,2}\s*-\s*[0-9]{1,2}\s*";
const LOOSE_TIME: &str = r"\s*[0-9]{1,2}\s*:\s*[0-9]{1,2}(\s*:\s*[0-9]{1,2}(\.[0-9]+)?)?\s*";
const LOOSE_OFFSET: &str = r"((?i:z|utc)|[+−-][0-9]{2}([:\s]*[0-9]{2})?)\s*";
const SCHEME: &str = "[A-Za-z][A-Za-z0-9+.-]*:";
/// What may stand for itself in any part of a URI.
const URI_PIECE: &str = r"([A-Za-z0-9._~!$&'()*+,;=-]|%[[:xdigit:]]{2})";
const PLACEHOLDER: &str = r"\{[+#./;?&]?[A-Za-z0-9_%][A-Za-z0-9_.%,:*]*\}";
const UUID: &str = "[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
const WORD: &str = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";

/// The type that a format is about. One that is only an annotation is about none.
pub(super) fn constrained_type(name: &str) -> Types {
    if numeric_range(name).is_some() {
        Types::NUMBER
    } else if name == "password" || string_check(name, Origin::RunTime).is_some() {
        Types::STRING
    } else {
        Types::NONE
    }
}

/// The check of a string format, or `None` if we have none.
pub(super) fn string_check(name: &str, origin: Origin) -> Option<fn(&str) -> bool> {
    Some(match (name, origin) {
        ("date", Origin::Derived) => |s| is!(s, LOOSE_DATE) && is_on_calendar(s),
        ("date", _) => |s| is!(s, DATE) && is_on_calendar(s),
        ("date-time", Origin::Derived) => {
            |s| is!(s, LOOSE_DATE, "[Tt ]", LOOSE_TIME, LOOSE_OFFSET) && is_on_calendar(s)
        }
        ("date-time", _) => |s| is!(s, DATE, "[Tt]", TIME, OFFSET) && is_on_calendar(s),
        ("time", Origin::Derived) => |s| is!(s, LOOSE_TIME, "(", LOOSE_OFFSET, ")?"),
        ("time", _) => |s| is!(s, TIME, OFFSET),
        ("partial-date-time", Origin::RunTime) => |s| is!(s, DATE, "T", TIME) && is_on_calendar(s),
        ("partial-time", Origin::RunTime) => |s| is!(s, TIME),
        ("duration", Origin::RunTime) => is_duration,
        ("uri" | "url", Origin::Derived) => is_loose_url,
        ("uri" | "url", _) => is_uri,
        ("uri-reference", Origin::RunTime) => is_uri_reference,
        ("uuid", Origin::Derived) => {
            |s| is!(s, "[[:xdigit:]]{32}|((?i)urn:uuid:)?", UUID, r"|\{", UUID, r"\}")
        }
        ("uuid", _) => |s| is!(s, UUID),
        ("email", _) => is_email,
        ("hostname", _) => is_hostname,
        ("ipv4", _) => |s| s.parse::<Ipv4Addr>().is_ok(),
        ("ipv6", _) => |s| s.parse::<Ipv6Addr>().is_ok(),
        ("ip", _) | ("ipvanyaddress", Origin::RunTime) => |s| s.parse::<IpAddr>().is_ok(),
        ("json-pointer", _) => |s| is!(s, "(/([^/~]|~[01])*)*"),
        // The Rust type's own `Deserialize` answers for any other.
        (_, Origin::Derived) => return None,
        ("relative-json-pointer", _) => |s| is!(s, "(0|[1-9][0-9]*)(#|(/([^/~]|~[01])*)*)"),
        ("iri", _) => |s| is_uri(&percent_encoded(s)),
        ("iri-reference", _) => |s| is_uri_reference(&percent_encoded(s)),
        ("uri-template", _) => {
            |s| is!(&percent_encoded(s), "(", URI_PIECE, r"|[:/?#@\[\]]|", PLACEHOLDER, ")*")
        }
        ("idn-hostname", _) => |s| is_hostname(&as_ascii(s)),
        ("idn-email", _) => |s| is_email(&as_ascii(s)),
        ("regex", _) => super::pattern::is_well_formed,
        // OpenAPI's and pydantic's.
        ("byte" | "base64", _) => |s| s.len() % 4 == 0 && is!(s, "[A-Za-z0-9+/_-]*={0,2}"),
        ("uuid1", _) => |s| is_uuid_of_version(s, b'1'),
        ("uuid3", _) => |s| is_uuid_of_version(s, b'3'),
        ("uuid4", _) => |s| is_uuid_of_version(s, b'4'),
        ("uuid5", _) => |s| is_uuid_of_version(s, b'5'),
        ("uuid7", _) => |s| is_uuid_of_version(s, b'7'),
        _ => return None,
    })
}

/// Whether the first three numbers in `text` are a year, a month and one of its days.
fn is_on_calendar(text: &str) -> bool {
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let mut numbers = numbers.map(|digits| digits.parse::<u32>().ok());
    let [Some(year), Some(month), Some(day)] = [(); 3].map(|()| numbers.next().flatten()) else {
        return false;
    };
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

fn is_duration(text: &str) -> bool {
    !text.ends_with(['P', 'T'])
        && is!(text, "P[0-9]+W|P([0-9]+Y)?([0-9]+M)?([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+S)?)?")
}

/// The `url` crate skips leading blanks and any tab or line break, and escapes what it must.
fn is_loose_url(text: &str) -> bool {
    let text = text.replace(['\t', '\n', '\r'], "");
    is!(&text, r"[\x00- ]*", SCHEME, ".*") && !is!(&text, r"(?i)\s*https?:/*\s*")
}

fn is_uri(text: &str) -> bool {
    is!(text, SCHEME, ".*") && is_uri_reference(text)
}

/// By RFC 3986: `scheme:`, `//authority`, path, `?query` and `#fragment`, each of them optional.
fn is_uri_reference(text: &str) -> bool {
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    // A colon before any slash ends a scheme, so `12:00` is no path.
    let text = match text.find([':', '/', '?']).map(|at| text.split_at(at + 1)) {
        Some((scheme, rest)) if is!(scheme, SCHEME) => rest,
        Some((start, _)) if start.ends_with(':') => return false,
        _ => text,
    };
    let (authority, path) = match text.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len())),
        None => ("", text),
    };
    let (user, host) = authority.split_once('@').unwrap_or(("", authority));
    let is_host = if let Some((address, port)) =
        host.strip_prefix('[').and_then(|rest| rest.split_once(']'))
    {
        address.parse::<Ipv6Addr>().is_ok() && is!(port, "(:[0-9]*)?")
    } else {
        is!(host, URI_PIECE, "*(:[0-9]*)?")
    };
    is_host && [user, path, fragment].iter().all(|part| is!(part, "(", URI_PIECE, "|[:@/?])*"))
}

/// With a stand-in for each character that an IRI may have and a URI must encode.
fn percent_encoded(text: &str) -> String {
    text.replace(|c| c >= '\u{a0}', "%A0")
}

fn is_email(text: &str) -> bool {
    text.rsplit_once('@').is_some_and(|(user, host)| {
        user.len() <= 64 && is!(user, WORD, r"(\.", WORD, ")*") && is_hostname(host)
    })
}

/// With an `a` for each letter and digit of any script.
fn as_ascii(text: &str) -> String {
    text.replace(char::is_alphanumeric, "a")
}

fn is_uuid_of_version(text: &str, version: u8) -> bool {
    is!(text, UUID) && text.as_bytes()[14] == version
}

fn is_hostname(text: &str) -> bool {
    text.len() <= 253
        && text.split('.').all(|label| {
            (1..=63).contains(&label.len())
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && label.trim_matches('-') == label
        })
}

/// The bounds of a numeric format, or `None` if `name` is not one.
pub(super) fn numeric_range(name: &str) -> Option<[Option<Bound>; 2]> {
    let bound =
        |limit: Option<Number>, exclusive| Some(Bound { limit: limit?, exclusive, implied: true });
    let whole =
        |min: i64, max: u64| [bound(Some(min.into()), false), bound(Some(max.into()), false)];
    let signed = |bits: u32| whole(-1 << (bits - 1), (1 << (bits - 1)) - 1);
    let unsigned = |bits: u32| whole(0, u64::MAX >> (64 - bits));
    let float = |limit: f64, exclusive| bound(Number::from_f64(limit), exclusive);
    let two_to_127 = 2f64.powi(127);
    Some(match name {
        "int8" => signed(8),
        "int16" => signed(16),
        "int32" => signed(32),
        "int64" => signed(64),
        "int" => signed(isize::BITS),
        "int128" => [float(-two_to_127, false), float(two_to_127, true)],
        "uint8" => unsigned(8),
        "uint16" => unsigned(16),
        "uint32" => unsigned(32),
        "uint64" => unsigned(64),
        "uint" => unsigned(usize::BITS),
        "uint128" => [bound(Some(0.into()), false), float(2.0 * two_to_127, true)],
        // Past these, serde would give an infinite `f32`.
        "float" => [float(-3.402_823_5e38, false), float(3.402_823_5e38, false)],
        "double" => [None, None],
        _ => return None,
    })
}
