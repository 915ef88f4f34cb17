//! Mistakes, gathered so that one build reports them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

#[derive(Clone, Default)]
pub(crate) struct Errors(Option<syn::Error>);

impl Errors {
    /// Blames the whole of `node`.
    pub(crate) fn at(&mut self, node: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(node, message));
    }

    pub(crate) fn push(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(errors) => errors.combine(error),
            None => self.0 = Some(error),
        }
    }

    /// The value, unless there is an error to note in its place.
    pub(crate) fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub(crate) fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}

/// Returns an error that blames the whole of a node.
macro_rules! bail {
    ($node:expr, $($message:tt)+) => {
        return Err(syn::Error::new_spanned($node, format!($($message)+)))
    };
}
pub(crate) use bail;

/// An item that the attribute does not belong on, unchanged, and an error at the attribute.
pub(crate) fn misplaced(mut item: TokenStream, message: &str) -> TokenStream {
    item.extend(syn::Error::new(Span::call_site(), message).into_compile_error());
    item
}

/// The end of a message about an unknown `word`: the nearest known one, or else all of them.
pub(crate) fn suggest(word: &str, known: &[impl AsRef<str>]) -> String {
    let known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    let likeness = known.iter().map(|name| (strsim::jaro_winkler(word, name), name));
    match likeness.filter(|(likeness, _)| *likeness > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("expected one of {}", list(known)),
    }
}

/// Names in backticks, with commas between them.
pub(crate) fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
