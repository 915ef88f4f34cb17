//! Server-sent events. Only their data matters: every provider repeats an event's name inside it.

/// Splits a stream into events, however it is chunked.
#[derive(Default)]
pub(super) struct Events {
    /// The start of a line whose end has not come.
    line: Vec<u8>,
    data: Vec<u8>,
    /// `data` is an event that has been handed out.
    is_taken: bool,
    /// The last line ended in a carriage return, so a line feed now belongs to it.
    after_return: bool,
}

impl Events {
    /// Consumes `input` up to the end of the next event, and gives that event's data.
    pub(super) fn next(&mut self, input: &mut &[u8]) -> Option<&[u8]> {
        if std::mem::take(&mut self.is_taken) {
            self.data.clear();
        }
        while !input.is_empty() {
            if std::mem::take(&mut self.after_return) {
                *input = input.strip_prefix(b"\n").unwrap_or(input);
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', input) else {
                self.line.extend_from_slice(std::mem::take(input));
                break;
            };
            let (mut line, rest) = input.split_at(end);
            self.after_return = rest.starts_with(b"\r");
            *input = rest.get(1..).unwrap_or_default();
            if !self.line.is_empty() {
                self.line.extend_from_slice(line);
                line = &self.line;
            }
            if line.is_empty() && !self.data.is_empty() {
                self.is_taken = true;
                return Some(&self.data);
            }
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            let data = line.strip_prefix(b"data:").unwrap_or_default().trim_ascii_start();
            if !data.is_empty() {
                self.data.extend_from_slice(data);
                self.data.push(b'\n');
            }
            self.line.clear();
        }
        None
    }

    /// The bytes of the event that is under way.
    pub(super) fn pending(&self) -> usize {
        self.line.len() + if self.is_taken { 0 } else { self.data.len() }
    }
}
