//! A parser for JSON as models write it. It knows no type, keeps no call stack, and can stop at the
//! end of the text and go on when there is more.

pub(super) mod backslash;
mod comment;
mod escape;
mod quote;
mod space;
mod string;
mod word;

pub(super) use comment::hints_at_more;
use space::symbol_at;
pub(super) use space::{is_space, punctuation};
use string::{Place, Quoted};
pub(super) use word::{is_ellipsis, starts_with_ellipsis};

use super::repair::{Kinds, RepairKind};
use super::sent::Sent;
use super::tape::{Form, Tape, Token};

/// How many lists and objects may lie within one another.
pub(super) const MAX_DEPTH: usize = 128;

/// Why the parser stopped before the end of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    /// The text ran out. If no more comes, the value was cut off.
    Starved,
    TooDeep,
    Elision,
    /// A quote may or may not end its string.
    StrayQuote,
    /// Text without quotes has no clear end.
    BareText,
    ExpectedKey,
    ExpectedValue,
    WrongBracket,
}

/// Parses one value.
pub(super) struct Parser {
    /// Where the next token starts, or where the text broke.
    pub(super) at: usize,
    pub(super) repairs: Kinds,
    /// What the model was sent, which may hold a control character.
    pub(super) sent: Sent,
    max_depth: usize,
    /// The writer has put a string in quotes.
    has_quotes: bool,
    expect: Expect,
    /// The innermost open container, and those around it.
    inner: Frame,
    outer: Vec<Frame>,
    /// The string that the text ran out in.
    string: Option<Quoted>,
}

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    /// An item, a key or the container's end.
    Member,
    Colon,
    Value,
    Comma,
}

#[derive(Clone, Copy)]
struct Frame {
    token: usize,
    members: usize,
    /// `None` outside all containers.
    closer: Option<u8>,
    /// It opened with `{{`, as in a template.
    is_doubled: bool,
    /// One of its members has a comment after it.
    has_remarks: bool,
}

impl Frame {
    fn new(token: usize, closer: Option<u8>) -> Self {
        Self { token, members: 0, closer, is_doubled: false, has_remarks: false }
    }
}

/// The text, and the parts of its tape that grow.
struct Io<'a> {
    text: &'a str,
    cooked: &'a mut String,
    tokens: &'a mut Vec<Token>,
}

impl Parser {
    pub(super) fn new(at: usize, max_depth: usize) -> Self {
        Self {
            at,
            repairs: Kinds::default(),
            sent: Sent::default(),
            max_depth,
            has_quotes: false,
            expect: Expect::Value,
            inner: Frame::new(0, None),
            outer: Vec::new(),
            string: None,
        }
    }

    /// How many containers are open.
    pub(super) fn depth(&self) -> usize {
        self.outer.len()
    }

    pub(super) fn is_in_string(&self) -> bool {
        self.string.is_some()
    }

    /// The text so far of an unfinished string, unless it is a key.
    pub(super) fn growing<'t>(&self, tape: &'t Tape<'_>) -> Option<&'t str> {
        self.string.as_ref().and_then(|string| string.so_far(tape, self.at))
    }

    /// Appends tokens to `tape` until the value is whole.
    pub(super) fn run(&mut self, tape: &mut Tape<'_>) -> Result<(), Halt> {
        let io = &mut Io { text: &tape.source, cooked: &mut tape.cooked, tokens: &mut tape.tokens };
        if let Some(string) = self.string.take() {
            self.finish_string(io, string)?;
        }
        loop {
            if self.expect == Expect::Comma {
                if self.inner.closer.is_none() {
                    return Ok(());
                }
                self.comma(io)?;
            }
            if self.expect == Expect::Member {
                self.member(io)?;
            }
            if self.expect == Expect::Colon {
                let (b':', width) = self.symbol(io)? else { return Err(Halt::ExpectedKey) };
                self.at += width;
                self.expect = Expect::Value;
            }
            if self.expect == Expect::Value {
                self.value(io)?;
            }
        }
    }

    fn is_in_object(&self) -> bool {
        self.inner.closer == Some(b'}')
    }

    #[inline(always)]
    fn comma(&mut self, io: &mut Io<'_>) -> Result<(), Halt> {
        match self.symbol(io)? {
            (b',', width) => self.at += width,
            (closer @ (b'}' | b']' | b')'), width) => return self.close(io, closer, width),
            _ => self.repairs.add(RepairKind::MissingComma),
        }
        self.expect = Expect::Member;
        Ok(())
    }

    #[inline(always)]
    fn member(&mut self, io: &mut Io<'_>) -> Result<(), Halt> {
        let (symbol, width) = self.symbol(io)?;
        if matches!(symbol, b'}' | b']' | b')') {
            if self.inner.members > 0 {
                self.repairs.add(RepairKind::TrailingComma);
            }
            return self.close(io, symbol, width);
        }
        if !self.is_in_object() {
            self.expect = Expect::Value;
            return Ok(());
        }
        match symbol {
            // Apart from the others, so that the compiler knows the quote.
            b'"' if width == 1 => self.string(io, b'"', 1, Place::Key),
            b'"' | b'\'' | b'`' => self.string(io, symbol, width, Place::Key),
            b'{' if io.text[..self.at].ends_with('{') && !self.inner.is_doubled => {
                self.repairs.add(RepairKind::Punctuation);
                self.inner.is_doubled = true;
                self.at += width;
                Ok(())
            }
            b',' if self.inner.members > 0 => {
                self.repairs.add(RepairKind::TrailingComma);
                self.at += width;
                Ok(())
            }
            _ => self.bare_key(io),
        }
    }

    #[inline(always)]
    fn value(&mut self, io: &mut Io<'_>) -> Result<(), Halt> {
        match self.symbol(io)? {
            (quote @ (b'"' | b'\'' | b'`'), width) => {
                let place = match self.inner.closer {
                    None => Place::Root,
                    Some(b')') => Place::InTuple,
                    Some(_) => Place::Member,
                };
                self.string(io, quote, width, place)
            }
            (b'{', width) => self.open(io, Form::Object, b'}', width),
            (b'[', width) => self.open(io, Form::List, b']', width),
            (b'(', width) => self.tuple(io, width),
            _ => self.word(io),
        }
    }

    /// Python's tuples are lists, but a remark in parentheses is not.
    #[cold]
    fn tuple(&mut self, io: &mut Io<'_>, width: usize) -> Result<(), Halt> {
        let first = io.text[self.at + width..].trim_start();
        let (b'"' | b'\'' | b'-' | b'0'..=b'9' | b'{' | b'[' | b'(' | b')', _) =
            symbol_at(first, 0)?
        else {
            return Err(Halt::ExpectedValue);
        };
        self.repairs.add(RepairKind::Punctuation);
        self.open(io, Form::List, b')', width)
    }

    #[inline(always)]
    fn open(&mut self, io: &mut Io<'_>, form: Form, closer: u8, width: usize) -> Result<(), Halt> {
        if self.depth() == self.max_depth {
            return Err(Halt::TooDeep);
        }
        self.outer.push(self.inner);
        self.inner = Frame::new(io.tokens.len(), Some(closer));
        io.tokens.push(Token::open(form));
        self.at += width;
        self.expect = Expect::Member;
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, io: &mut Io<'_>, closer: u8, mut width: usize) -> Result<(), Halt> {
        if self.inner.closer != Some(closer) {
            return Err(Halt::WrongBracket);
        }
        if self.inner.is_doubled {
            let (b'}', second) = symbol_at(io.text, self.at + width)? else {
                return Err(Halt::WrongBracket);
            };
            width += second;
        }
        let end = io.tokens.len();
        io.tokens[self.inner.token].close(self.inner.members, end);
        self.inner = self.outer.pop().ok_or(Halt::WrongBracket)?;
        self.end_value(self.at + width);
        Ok(())
    }

    #[inline(always)]
    fn end_value(&mut self, end: usize) {
        self.at = end;
        self.inner.members += 1;
        self.expect = Expect::Comma;
    }
}
