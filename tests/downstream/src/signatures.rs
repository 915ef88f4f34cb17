//! Signatures that are unusual but legal.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::pin::Pin;
use std::sync::Arc;

use llm::{contract, tool, Error, Result};

/// Count.
#[contract(crate = llm)]
pub async fn nothing() -> Result<()>;

/// Count.
#[contract(crate = llm,)]
pub async fn constant<const N: usize>(words: &[&str], marks: [u8; 2]) -> Result<[u8; 2]>;

/// Count.
#[contract(crate = llm, examples = [(("a", "b"), 1)], pre = |short, long| short.len() <= long.len())]
pub async fn outlives<'a, 'b: 'a>(short: &'a str, long: &'b str) -> Result<u8>;

/// Count.
#[contract(crate = llm, post = |words| words.iter().all(|word| text.contains(&**word)))]
pub async fn borrowing<'a>(text: Cow<'a, str>) -> Result<Vec<Cow<'a, str>>>;

/// Count.
#[contract(crate = llm, skip(check, shown), post = check, prompt = shown.to_string())]
pub async fn given_a_check(
    check: impl for<'a> Fn(&'a u8) -> bool,
    shown: &(dyn Display + Sync),
) -> Result<u8>;

/// Count.
#[contract(crate = llm, skip(check), pre = |check| check(1), post = |n| check(*n))]
pub async fn given_a_bare_dyn(check: &dyn Fn(u8) -> bool, text: &mut String) -> Result<u8>;

/// Count.
#[contract(crate = llm, post = |&n| n > first && whole.1 > 0)]
pub async fn patterns(
    whole @ (first, _): (u8, u8),
    [head, ..]: [u8; 3],
    &copied: &u8,
    (): (),
    Meters(mut length): Meters,
) -> Result<u8> {
    length += head + copied;
    Ok(ask!().await? + length)
}

/// A length.
pub struct Meters(pub u8);

/// Count.
#[contract(crate = llm)]
pub async fn r#match(r#fn: &str, größe: u8) -> Result<(u8, BTreeMap<String, u8>)>;

/// Count.
#[contract(crate = llm)]
#[deprecated = "attributes stay as written"]
#[must_use = "and so does this"]
#[inline]
pub async fn attributed(#[expect(non_snake_case)] Text: &str) -> std::result::Result<u8, Error>;

/// Count.
#[contract(crate = llm)]
pub async fn inner_attribute(text: &str) -> Result<u8> {
    #![expect(unused_variables)]
    let unused = 1;
    ask!().await
}

/// Count.
#[contract(crate = llm)]
pub async fn statements(text: &str) -> Result<u8, impl Debug> {
    const LIMIT: u8 = 3;
    fn halve(n: u8) -> u8 {
        n / 2
    }
    let twice: fn(u8) -> u8 = |n| 2 * n;
    ask!().await?;
    'again: loop {
        let Ok(n @ ..LIMIT) = ask! { "{text}?" }.await else { continue 'again };
        if ask!().await? == n {
            break 'again;
        }
    }
    while ask!().await? > 0 {}
    match ask!().await {
        Ok(n) if n == ask!().await? => Result::<_>::Ok(halve(twice(n))),
        other => other,
    }
}

/// Count.
#[contract(crate = llm)]
pub async fn diverging(text: &str) -> Result<u8> {
    loop {
        if let Ok(n) = ask!().await {
            return Ok(n);
        }
    }
}

/// Count.
#[contract(crate = llm)]
pub async fn one_line(text: &str) -> Result<u8> {
    ask!().await
}

/// Count.
#[contract(crate = llm, post = |n| *n > 0)]
pub async fn later(text: &str) -> Result<u8> {
    let asks: Vec<_> = (0..3).map(|n| ask!("{text} {n}")).collect();
    let again = || ask!();
    let mut total = again().await?;
    for ask in asks {
        total += ask.await?;
    }
    Ok(total)
}

/// Has each kind of receiver.
pub struct Desk<'a, T: ?Sized, const N: usize>(pub &'a T);

/// Names a result.
pub trait Named {
    /// The result.
    type Output;
}

impl<T: ?Sized, const N: usize> Named for Desk<'_, T, N> {
    type Output = Result<u8>;
}

#[contract(crate = llm, tries = N, max_tokens = Self::TOKENS)]
impl<'a, T, const N: usize> Desk<'a, T, N>
where
    T: AsRef<str> + ?Sized,
{
    const TOKENS: u32 = 100;

    /// Count.
    #[contract(prompt = self.0)]
    pub async fn boxed(self: Box<Self>) -> <Self as Named>::Output;

    /// Count.
    #[contract(post = |n| usize::from(*n) < self.0.as_ref().len())]
    pub async fn pinned(self: Pin<&mut Self>, other: &'a str) -> Result<u8>;

    /// Count.
    #[contract]
    pub async fn shared(self: &Arc<Self>) -> Result<u8>;

    /// Count.
    #[contract(skip(other))]
    pub async fn associated(other: Self) -> Result<u8>;
}

/// Has hooks in their less usual forms.
pub struct Hooked(pub String);

#[contract(crate = llm, graceful, examples = [("a", "b")])]
impl Hooked {
    const fn prompt() -> &'static str {
        "Quote."
    }

    fn model(&self) -> &str {
        &self.0
    }

    fn pre(text: &impl AsRef<str>) -> impl std::future::Future<Output = bool> {
        std::future::ready(text.as_ref().is_empty())
    }

    fn act<'a>(&self, text: &'a str) -> Result<&'a str> {
        text.strip_prefix(&self.0).ok_or_else(|| Error::other("no prefix"))
    }

    fn post<S: AsRef<str> + ?Sized>(quote: &S, sent: &str) -> bool {
        sent.contains(quote.as_ref())
    }

    /// Quotes the text.
    pub async fn forward(self: Arc<Self>, text: String) -> Result<Option<String>>;
}

/// Tell the time.
#[tool(crate = llm)]
pub async fn now() -> Result<u8, &'static str> {
    std::future::ready(Ok(1)).await
}

/// Pick a word.
#[tool(crate = llm, idempotent = false)]
#[deprecated = "attributes stay as written"]
pub async fn r#move<'a>(
    a: &'a str,
    b: Cow<'a, str>,
    c: Option<&[&str]>,
    _d: Vec<Option<u8>>,
) -> Result<&'a str> {
    std::future::ready(Ok(&a[b.len()..c.map_or(0, <[_]>::len)])).await
}

macro_rules! counters {
    ($($(#[$doc:meta])* $vis:vis $name:ident($($argument:ident: $type:ty),*) [$($option:tt)*];)*) => {$(
        $(#[$doc])*
        #[contract(crate = llm, $($option)*)]
        $vis async fn $name($($argument: $type),*) -> Result<u8> {
            ask!(; post = |n| *n > 0).await
        }
    )*};
}

macro_rules! items {
    ($($item:item)*) => { $(#[contract(crate = llm)] $item)* };
}

counters! {
    /// Count.
    pub words(text: &str, limit: u8) [skip(limit), post = |n| *n < limit, tools = [now]];
    /// Count.
    pub lines(text: String) [pre = || !text.is_empty(), pre_remedy];
}

items! {
    /// Count.
    pub async fn whole(text: &str) -> Result<u8>;

    impl Meters {
        /// Count.
        pub async fn forward(&self) -> Result<u8> {
            Ok(ask!().await? + self.0)
        }
    }
}
