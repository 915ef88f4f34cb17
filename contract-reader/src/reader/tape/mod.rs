//! Parsed JSON as a flat list of tokens, which point into the reply's text.

mod json;
pub(super) mod number;
mod pointer;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use json::write_characters;
pub(super) use pointer::{Pointer, pointers};

/// Values in the order that they were written. An object's keys and values alternate.
#[derive(Clone, Default)]
pub(super) struct Tape<'s> {
    pub(super) source: Cow<'s, str>,
    /// Text that is not in the source as it stands, such as that of a string with escapes.
    pub(super) cooked: String,
    pub(super) tokens: Vec<Token>,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) form: Form,
    pub(super) shown: Shown,
    caveat: Caveat,
    is_cooked: bool,
    /// A scalar's text. A container has here its number of members and the index after its last
    /// token, which is 0 while it is open.
    span: (u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Null,
    Boolean,
    /// In JSON's own grammar.
    Number,
    String,
    /// Any other text without quotes, such as `None`, `.5` or `red`. Only a type gives it meaning.
    Bare,
    /// A string with more than one reading. Its text is as it was written.
    Doubtful(Doubt),
    List,
    Object,
}

/// Why a string has more than one reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// `\frac`, which may be a form feed.
    Backslash,
    /// `\d` and `\n` in one string.
    Mixed,
    /// `\x41`, which is an escape in other languages.
    Foreign,
    /// A NUL or a backspace.
    Control,
    Surrogate,
    /// `"..."` where it may stand for further members.
    Ellipsis,
}

/// What the way that a value was written leaves open. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Caveat {
    None,
    /// A bare word comes after quoted ones, or an object's bare text may run on past a comma.
    MayNotBeText,
    /// An object has a comment that may stand for members, if it is a map.
    MayLackMembers,
    /// Or if it is a struct that lacks a field.
    MayLackFields,
}

/// How a type's `Deserialize` code is shown a list's item or an object's entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    Never,
    Once,
    /// To learn what a name stands for: an entry is shown twice, and a variant ends the decoding.
    Probe,
    /// A number is shown as a string, so that a decimal type gets its digits.
    Quoted,
    /// On the key of an entry that is otherwise never shown: it is there to make a wrong variant fail.
    Decoy,
}

/// The reader's size limit keeps every offset far below this.
fn narrow(offset: usize) -> u32 {
    u32::try_from(offset).unwrap_or(u32::MAX)
}

impl Token {
    #[inline]
    pub(super) fn in_source(form: Form, text: Range<usize>) -> Self {
        let span = (narrow(text.start), narrow(text.end));
        Self { form, shown: Shown::Once, caveat: Caveat::None, is_cooked: false, span }
    }

    pub(super) fn in_cooked(form: Form, text: Range<usize>) -> Self {
        Self { is_cooked: true, ..Self::in_source(form, text) }
    }

    #[inline]
    pub(super) fn open(form: Form) -> Self {
        Self::in_source(form, 0..0)
    }

    pub(super) fn add_caveat(&mut self, caveat: Caveat) {
        self.caveat = self.caveat.max(caveat);
    }

    #[inline]
    pub(super) fn close(&mut self, members: usize, end: usize) {
        self.span = (narrow(members), narrow(end));
    }
}

impl<'s> Tape<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self { source: source.into(), ..Self::default() }
    }

    #[inline]
    pub(super) fn value(&self, index: usize) -> Value<'_> {
        Value { tape: self, index }
    }

    pub(super) fn push_text(&mut self, form: Form, text: &str) {
        let start = self.cooked.len();
        self.cooked.push_str(text);
        self.tokens.push(Token::in_cooked(form, start..self.cooked.len()));
    }

    /// A tape of one scalar.
    pub(super) fn scalar(form: Form, text: &'s str) -> Self {
        Self { tokens: vec![Token::in_source(form, 0..text.len())], ..Self::new(text) }
    }

    /// Appends a scalar of another tape.
    pub(super) fn push_copy(&mut self, scalar: Value<'_>) {
        let token = scalar.token();
        if !token.is_cooked && std::ptr::eq(&raw const *self.source, &raw const *scalar.tape.source)
        {
            self.tokens.push(token);
        } else {
            self.push_text(token.form, scalar.text());
        }
    }
}

/// A place on a tape.
#[derive(Clone, Copy)]
pub(super) struct Value<'t> {
    pub(super) tape: &'t Tape<'t>,
    pub(super) index: usize,
}

impl<'t> Value<'t> {
    #[inline]
    fn token(self) -> Token {
        self.tape.tokens[self.index]
    }

    #[inline]
    pub(super) fn form(self) -> Form {
        self.token().form
    }

    #[inline]
    pub(super) fn shown(self) -> Shown {
        self.token().shown
    }

    pub(super) fn caveat(self) -> Caveat {
        self.token().caveat
    }

    #[inline]
    pub(super) fn is_container(self) -> bool {
        matches!(self.form(), Form::List | Form::Object)
    }

    /// A scalar's text. A container has none.
    #[inline]
    pub(super) fn text(self) -> &'t str {
        let Token { is_cooked, span: (start, end), .. } = self.token();
        if self.is_container() {
            return "";
        }
        let all: &str = if is_cooked { &self.tape.cooked } else { &self.tape.source };
        &all[start as usize..end as usize]
    }

    /// Whether this is a string with exactly this text.
    #[inline]
    pub(super) fn is(self, text: &str) -> bool {
        self.form() == Form::String && self.bytes() == text.as_bytes()
    }

    /// A scalar's text, without the check that it starts and ends between characters.
    #[inline]
    pub(super) fn bytes(self) -> &'t [u8] {
        let Token { is_cooked, span: (start, end), .. } = self.token();
        let all: &str = if is_cooked { &self.tape.cooked } else { &self.tape.source };
        all.as_bytes().get(start as usize..end as usize).unwrap_or_default()
    }

    /// How many items or entries a closed container has.
    #[inline]
    pub(super) fn len(self) -> usize {
        if self.is_container() { self.token().span.0 as usize } else { 0 }
    }

    /// The index after this value, or 0 if it is still open.
    #[inline]
    pub(super) fn end(self) -> usize {
        if self.is_container() { self.token().span.1 as usize } else { self.index + 1 }
    }

    #[inline]
    pub(super) fn items(self) -> Items<'t> {
        Items { tape: self.tape, rest: self.index + 1..self.end() }
    }

    #[inline]
    pub(super) fn entries(self) -> Entries<'t> {
        Entries(self.items())
    }

    /// A list's items, or an object's values with their keys.
    fn members(self) -> impl Iterator<Item = (Option<&'t str>, Self)> {
        let (mut items, has_keys) = (self.items(), self.form() == Form::Object);
        std::iter::from_fn(move || {
            Some((if has_keys { Some(items.next()?.text()) } else { None }, items.next()?))
        })
    }
}

pub(super) struct Items<'t> {
    tape: &'t Tape<'t>,
    rest: Range<usize>,
}

impl<'t> Iterator for Items<'t> {
    type Item = Value<'t>;

    #[inline]
    fn next(&mut self) -> Option<Value<'t>> {
        if self.rest.is_empty() {
            return None;
        }
        let item = self.tape.value(self.rest.start);
        self.rest.start = item.end();
        Some(item)
    }
}

/// An object's keys, each with its value.
pub(super) struct Entries<'t>(Items<'t>);

impl<'t> Iterator for Entries<'t> {
    type Item = (Value<'t>, Value<'t>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let Items { tape, rest } = &mut self.0;
        if rest.start >= rest.end {
            return None;
        }
        let (key, value) = (tape.value(rest.start), tape.value(rest.start + 1));
        rest.start = value.end();
        Some((key, value))
    }
}
