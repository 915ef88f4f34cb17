//! Finds each `ask!` in a body.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{Expr, ExprLit, Lit};

use super::{Options, bare};
use crate::errors::Errors;
use crate::tokens::{is_punct, is_word, refill, replace};

const PLACEHOLDER: &str = "__contract_ask_";

/// A body, with a numbered placeholder where each `ask!` stood.
pub(crate) struct Body {
    tokens: TokenStream,
    /// One that is written inside another comes before it.
    pub(crate) asks: Vec<Ask>,
}

#[derive(Clone)]
pub(crate) struct Ask {
    /// The word `ask`.
    pub(crate) name: Ident,
    /// Of its parentheses.
    pub(crate) end: Span,
    pub(crate) sends: Sends,
    pub(crate) options: Options,
}

#[derive(Clone)]
pub(crate) enum Sends {
    Arguments,
    /// What `format!` takes.
    Text(TokenStream),
    Prompt(TokenStream),
}

impl Body {
    pub(crate) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut asks = Vec::new();
        Self { tokens: take_asks(tokens, &mut asks, errors), asks }
    }

    /// The body, with each `ask!` replaced by the expansion at its index.
    pub(crate) fn fill(&self, expansions: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let fill = |tokens, filled: &[TokenStream]| {
            replace(tokens, &|token| {
                let index: usize = token.to_string().strip_prefix(PLACEHOLDER)?.parse().ok()?;
                filled.get(index).cloned()
            })
        };
        let mut filled = Vec::new();
        for expansion in expansions {
            filled.push(fill(expansion, &filled));
        }
        fill(self.tokens.clone(), &filled)
    }
}

fn take_asks(tokens: TokenStream, asks: &mut Vec<Ask>, errors: &mut Errors) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    // A function inside the body may be a contract itself, and its `ask!`s are its own.
    let mut in_function = false;
    for token in tokens {
        in_function |= matches!(token, TokenTree::Ident(_))
            && kept.last().is_some_and(|last| is_word(last, "fn"));
        match (&token, &*kept) {
            (TokenTree::Group(group), _) if in_function => {
                in_function = group.delimiter() != Delimiter::Brace;
                kept.push(token);
            }
            (TokenTree::Group(group), [.., TokenTree::Ident(name), bang])
                if name == "ask" && is_punct(bang, '!') =>
            {
                let name = name.clone();
                let arguments = take_asks(group.stream(), asks, errors);
                kept.truncate(kept.len() - 2);
                drop_path_prefix(&mut kept);
                kept.push(Ident::new(&format!("{PLACEHOLDER}{}", asks.len()), name.span()).into());
                asks.push(Ask::parse(name, group.span(), arguments, errors));
            }
            (TokenTree::Group(group), _) => {
                kept.push(refill(group, take_asks(group.stream(), asks, errors)));
            }
            _ => {
                in_function &= !is_punct(&token, ';');
                kept.push(token);
            }
        }
    }
    kept.into_iter().collect()
}

/// Removes the `contract_runtime::` of a `contract_runtime::ask!`.
fn drop_path_prefix(kept: &mut Vec<TokenTree>) {
    while matches!(&**kept, [.., a, b] if is_punct(a, ':') && is_punct(b, ':')) {
        kept.truncate(kept.len() - 2);
        kept.pop_if(|last| syn::parse2::<syn::PathSegment>(last.to_token_stream()).is_ok());
    }
}

impl Ask {
    /// The one that a contract without a body makes.
    pub(crate) fn implied(name: Ident) -> Self {
        Self { end: name.span(), name, sends: Sends::Arguments, options: Options::default() }
    }

    fn parse(name: Ident, end: Span, arguments: TokenStream, errors: &mut Errors) -> Self {
        let mut arguments = arguments.into_iter();
        let input = arguments.by_ref().take_while(|token| !is_punct(token, ';')).collect();
        let sends = Sends::parse(input, errors);
        Self { name, end, sends, options: Options::parse(arguments.collect(), errors) }
    }
}

impl Sends {
    fn parse(input: TokenStream, errors: &mut Errors) -> Self {
        if input.is_empty() {
            return Self::Arguments;
        }
        let parser = syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated;
        // `format!` has the better message for what does not parse.
        let Ok(parts) = parser.parse2(input.clone()) else { return Self::Text(input) };
        let parts: Vec<_> = parts.iter().map(bare).collect();
        if let Some(option) = parts.iter().find(|part| is_option(part, parts[0])) {
            errors.at(option, "options come after a `;`, as in `ask!(\"…\"; tries = 2)`");
            return Self::Arguments;
        }
        match parts[..] {
            [prompt] if !matches!(prompt, Expr::Lit(_)) => Self::Prompt(quote!(#prompt)),
            _ => Self::Text(input),
        }
    }
}

/// Whether `part` sets an option, and is not a named argument of the format string that is `first`.
fn is_option(part: &Expr, first: &Expr) -> bool {
    let Expr::Assign(assignment) = part else { return false };
    let name = assignment.left.to_token_stream().to_string();
    match first {
        Expr::Lit(ExprLit { lit: Lit::Str(format), .. }) => {
            Options::known().contains(&&*name) && !format.value().contains(&name)
        }
        _ => !matches!(first, Expr::Macro(_)),
    }
}
