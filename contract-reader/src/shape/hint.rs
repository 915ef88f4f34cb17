//! What to tell a model whose string is not of the format that was asked for.

use super::Shape;
use super::node::{Format, Kind, NodeId};

impl Shape {
    /// What `text` lacks to be a string of this node. It quotes nothing of the text.
    pub(crate) fn hint(&self, id: NodeId, text: &str) -> Option<String> {
        self.alternatives(&[id], |_| None).into_iter().find_map(|id| {
            let Kind::String(rules) = &self.node(id).kind else { return None };
            if rules.patterns.iter().any(|pattern| pattern.is_undecided(text)) {
                return Some("it is too long or too intricate to be matched".into());
            }
            rules.format.as_ref().filter(|format| !format.admits(text))?.hint(text)
        })
    }
}

impl Format {
    /// A part is missing if the text would do with that part put in.
    fn hint(&self, text: &str) -> Option<String> {
        const OFFSET: &str = "it lacks its offset from UTC, so end it in Z or one such as +02:00";
        let with = |before: &str, after: &str| self.admits(&[before, text, after].concat());
        let starts_well = |length| text.get(..length).is_some_and(|start| self.admits(start));
        let hint = match self.name.as_str() {
            "date-time" | "time" if with("", "Z") => OFFSET,
            "date-time" | "time" if with("", ":00Z") => {
                "it lacks its seconds and its offset from UTC"
            }
            "date-time" if with("", "T00:00:00Z") => {
                "it lacks the time of day and its offset from UTC"
            }
            "date-time" if with("2000-01-01T", "") || with("2000-01-01T", "Z") => {
                "it lacks the date"
            }
            "partial-date-time" | "partial-time" if with("", ":00") => "it lacks its seconds",
            "partial-date-time" if with("", "T00:00:00") => "it lacks the time of day",
            "date" if with("", "-01") => "it lacks the day",
            "date" if starts_well("YYYY-MM-DD".len()) => "give the date alone, with no time of day",
            "date" | "date-time" | "partial-date-time" if self.lacks_only_a_real_day(text) => {
                "the calendar has no such day"
            }
            "uri" | "url" | "iri" if with("https://", "") => {
                "it lacks its scheme, such as https://"
            }
            "email" | "idn-email" if with("", "@example.com") => "it lacks the @ and the domain",
            "duration" if with("P", "") || with("PT", "") => "it lacks its leading P or PT",
            _ => return Some(format!("write it as {} is written", self.example()?)),
        };
        Some(match self.example() {
            Some(example) => format!("{hint} (as in {example})"),
            None => hint.into(),
        })
    }

    fn lacks_only_a_real_day(&self, text: &str) -> bool {
        let Some((date, rest)) = text.split_at_checked("YYYY-MM-DD".len()) else { return false };
        date.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00"
            && self.admits(&format!("2000-01-01{rest}"))
    }

    fn example(&self) -> Option<&'static str> {
        Some(match self.name.as_str() {
            "date" => "2025-03-14",
            "date-time" => "2025-03-14T09:30:00Z",
            "time" => "09:30:00Z",
            "partial-date-time" => "2025-03-14T09:30:00",
            "partial-time" => "09:30:00",
            "duration" => "P1DT2H30M",
            "uri" | "url" | "iri" => "https://example.com/a%20b",
            "email" | "idn-email" => "name@example.com",
            "hostname" | "idn-hostname" => "www.example.com",
            "ip" | "ipv4" | "ipvanyaddress" => "192.0.2.1",
            "ipv6" => "2001:db8::1",
            "uuid" | "uuid4" => "123e4567-e89b-42d3-a456-426614174000",
            "json-pointer" => "/items/0/name",
            "byte" | "base64" => "aGk=",
            _ => return None,
        })
    }
}
