//! The answer so far, as JSON that only ever grows, so that a snapshot of it is a length.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::lock;
use crate::reader::tape::{Form, Value, write_characters};

#[derive(Default)]
pub(super) struct Log {
    /// Compact JSON that lacks the closers of what is still open. Or else plain text.
    pub(super) text: String,
    /// The number of each container but the root, by its parent's number and its key or index.
    children: HashMap<(usize, String), usize>,
    /// By number, where each list's finished items are in the text.
    items: Vec<Vec<Range<usize>>>,
}

impl Log {
    /// The JSON of each item of the list at `pointer`, from `from` on, that ends by `length`.
    pub(super) fn items(&self, pointer: &str, from: usize, length: usize) -> Vec<String> {
        let mut steps = pointer.split('/');
        let list = steps.next().filter(|root| root.is_empty()).and_then(|_| {
            steps.try_fold(0, |parent, step| {
                self.children.get(&(parent, crate::pointer::unescape(step))).copied()
            })
        });
        let items = list.and_then(|list| self.items.get(list)?.get(from..)).unwrap_or_default();
        let finished = items.iter().take_while(|item| item.end <= length);
        finished.map(|item| self.text[item.clone()].to_owned()).collect()
    }
}

/// What a log lacks to be whole JSON.
#[derive(Clone, Copy, Default)]
pub(super) struct Closers {
    /// One bit for each open container, set for an object. The innermost is the lowest.
    objects: u128,
    depth: usize,
    is_in_string: bool,
}

impl Closers {
    pub(super) fn append_to(self, json: &mut String) {
        json.extend(self.is_in_string.then_some('"'));
        json.extend(
            (0..self.depth).map(|bit| if self.objects >> bit & 1 == 1 { '}' } else { ']' }),
        );
    }
}

/// Appends to a log that snapshots share.
#[derive(Default)]
pub(super) struct Writer {
    pub(super) log: Arc<Mutex<Log>>,
    pub(super) length: usize,
    pub(super) closers: Closers,
    /// The number of each open container, and where the member that it is at starts.
    open: Vec<(usize, usize)>,
}

impl Writer {
    fn write(&mut self, write: impl FnOnce(&mut Log, &mut Vec<(usize, usize)>)) {
        let log = &mut *lock(&self.log);
        write(log, &mut self.open);
        self.length = log.text.len();
    }

    pub(super) fn raw(&mut self, text: &str) {
        self.write(|log, _| log.text.push_str(text));
    }

    /// Starts a value. `key` is its key, if it is in an object.
    fn begin(&mut self, key: Option<&str>, text: &str) {
        self.write(|log, open| {
            if let Some((_, start)) = open.last_mut() {
                log.text.extend((!log.text.ends_with(['[', '{'])).then_some(','));
                *start = log.text.len();
            }
            if let Some(key) = key {
                log.text.push('"');
                write_characters(&mut log.text, key);
                log.text.push_str("\":");
            }
            log.text.push_str(text);
        });
    }

    fn end(&mut self, text: &str) {
        let is_in_list = self.closers.objects & 1 == 0;
        self.write(|log, open| {
            log.text.push_str(text);
            if let Some(&(list, start)) = open.last().filter(|_| is_in_list) {
                log.items[list].push(start..log.text.len());
            }
        });
    }

    pub(super) fn whole(&mut self, key: Option<&str>, value: Value<'_>) {
        self.begin(key, "");
        self.write(|log, _| value.write(&mut log.text, usize::MAX));
        self.end("");
    }

    /// Starts a string, or goes on with the one that is open.
    pub(super) fn grow_string(&mut self, key: Option<&str>, text: &str) {
        if !std::mem::replace(&mut self.closers.is_in_string, true) {
            self.begin(key, "\"");
        }
        self.write(|log, _| write_characters(&mut log.text, text));
    }

    pub(super) fn close_string(&mut self) {
        self.closers.is_in_string = false;
        self.end("\"");
    }

    pub(super) fn open(&mut self, key: Option<&str>, form: Form) {
        let is_object = form == Form::Object;
        self.begin(key, if is_object { "{" } else { "[" });
        self.write(|log, open| {
            let number = log.items.len();
            log.items.push(Vec::new());
            if let Some(&(parent, _)) = open.last() {
                let step = key.map_or_else(|| log.items[parent].len().to_string(), String::from);
                log.children.insert((parent, step), number);
            }
            open.push((number, 0));
        });
        self.closers.objects = self.closers.objects << 1 | u128::from(is_object);
        self.closers.depth += 1;
    }

    pub(super) fn close(&mut self) {
        let closer = if self.closers.objects & 1 == 1 { "}" } else { "]" };
        self.closers.objects >>= 1;
        self.closers.depth -= 1;
        self.open.pop();
        self.end(closer);
    }
}
