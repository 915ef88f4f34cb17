//! From a tape back to text.

use std::fmt::Write;

use super::number::Decimal;
use super::{Form, Shown, Value};
use crate::reader::sent::Sent;
use crate::reader::syntax::{backslash, is_ellipsis};

impl<'t> Value<'t> {
    /// Compact strict JSON, which reads back as the same value.
    pub(in crate::reader) fn to_json(self) -> String {
        let mut json = String::new();
        self.write(&mut json, usize::MAX);
        json
    }

    /// The start of the value, to quote in a violation.
    pub(in crate::reader) fn excerpt(self) -> String {
        const CHARACTERS: usize = 120;
        let mut json = String::new();
        match self.form() {
            Form::Bare => json.push_str(self.text()),
            Form::Doubtful(_) => {
                let text = self.doubted_text();
                let start = if text.len() < self.text().len() { '…' } else { '"' };
                json = format!("{start}{text}\"");
            }
            _ => self.write(&mut json, 4 * CHARACTERS),
        }
        crate::excerpt(&json, CHARACTERS)
    }

    /// Leaves out the members that would start after `enough` bytes.
    pub(in crate::reader) fn write(self, json: &mut String, enough: usize) {
        let (opener, closer) = match self.form() {
            Form::Null | Form::Boolean | Form::Number => return json.push_str(self.text()),
            Form::String | Form::Bare | Form::Doubtful(_) => {
                return write_string(json, self.text());
            }
            Form::List => ('[', ']'),
            Form::Object => ('{', '}'),
        };
        json.push(opener);
        for (position, (key, value)) in self.shown_members().enumerate() {
            if json.len() > enough {
                break;
            }
            json.extend((position > 0).then_some(','));
            if let Some(key) = key {
                write_string(json, key);
                json.push(':');
            }
            value.write(json, enough);
        }
        json.push(closer);
    }

    /// Text that is equal for equal values: 1 is 1.0, and the order of keys does not count.
    pub(in crate::reader) fn canonical(self) -> String {
        let mut text = String::new();
        self.write_canonical(&mut text);
        text
    }

    fn write_canonical(self, text: &mut String) {
        match self.form() {
            Form::Number => _ = write!(text, "{},", Decimal::new(self.text())),
            form @ (Form::List | Form::Object) => {
                let mut members: Vec<_> = self.shown_members().collect();
                members.sort_by_key(|&(key, _)| key);
                text.push(if form == Form::List { '[' } else { '{' });
                for (key, value) in members {
                    write_string(text, key.unwrap_or_default());
                    value.write_canonical(text);
                }
                text.push(';');
            }
            _ => self.write(text, usize::MAX),
        }
    }

    fn shown_members(self) -> impl Iterator<Item = (Option<&'t str>, Self)> {
        self.members().filter(|(_, value)| value.shown() != Shown::Never)
    }
}

/// Spells out in hexadecimal whatever the parser would doubt.
fn write_string(json: &mut String, text: &str) {
    json.push('"');
    let start = json.len();
    write_characters(json, text);
    let has_escapes = json.len() - start > text.len();
    if is_ellipsis(text)
        || has_escapes && backslash::read(&json[start..], &Sent::default()).is_err()
    {
        json.truncate(start);
        let spells_all = is_ellipsis(text) || text.contains(backslash::is_rare);
        for c in text.chars() {
            if spells_all || c.is_control() || matches!(c, '"' | '\\') {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    _ = write!(json, "\\u{unit:04x}");
                }
            } else {
                json.push(c);
            }
        }
    }
    json.push('"');
}

/// Appends `text` as it stands between a JSON string's quotes.
pub(in crate::reader) fn write_characters(json: &mut String, mut text: &str) {
    while let Some(at) = text.bytes().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        json.push_str(&text[..at]);
        match text.as_bytes()[at] {
            b'"' => json.push_str("\\\""),
            b'\\' => json.push_str("\\\\"),
            b'\n' => json.push_str("\\n"),
            b'\r' => json.push_str("\\r"),
            b'\t' => json.push_str("\\t"),
            control => _ = write!(json, "\\u{control:04x}"),
        }
        text = &text[at + 1..];
    }
    json.push_str(text);
}
