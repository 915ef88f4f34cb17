//! An impl block whose methods may lack bodies.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, ItemImpl, Meta, Token, Type};

use super::{Body, Function, ungrouped};
use crate::errors::Errors;
use crate::tokens::is_punct;

pub(crate) struct Block {
    /// All that comes before the braces.
    pub(crate) head: TokenStream,
    pub(crate) impl_token: Token![impl],
    pub(crate) braces: Span,
    pub(crate) members: Vec<Member>,
}

pub(crate) enum Member {
    Method(Box<Method>),
    Other(TokenStream),
}

pub(crate) struct Method {
    pub(crate) function: Function,
    /// Those of its own `#[contract]`, which is taken off it, if it had one.
    pub(crate) options: Option<TokenStream>,
}

impl Block {
    pub(crate) fn methods(&self) -> impl Iterator<Item = &Method> {
        self.members.iter().filter_map(|member| match member {
            Member::Method(method) => Some(&**method),
            Member::Other(_) => None,
        })
    }
}

impl Method {
    pub(crate) fn is_contract(&self) -> bool {
        self.options.is_some() || self.function.is_forward()
    }

    /// Whether it has no body, or asks, and yet is not a contract.
    pub(crate) fn lacks_attribute(&self) -> bool {
        let asks = |body| !Body::parse(body, &mut Errors::default()).asks.is_empty();
        !self.is_contract() && self.function.body.clone().is_none_or(asks)
    }
}

impl Parse for Block {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut head: Vec<TokenTree> = input.fork().parse::<TokenStream>()?.into_iter().collect();
        input.call(Attribute::parse_outer)?;
        input.parse::<Option<Token![unsafe]>>()?;
        let impl_token = input.parse()?;
        input.parse::<TokenStream>()?;
        let Some(TokenTree::Group(braces)) = head.pop() else {
            return Err(input.error("expected the block's braces"));
        };
        let head: TokenStream = head.into_iter().collect();
        let empty = syn::parse2(quote!(#head {})).ok();
        let members = Parser::parse2(
            |input: ParseStream<'_>| members(input, empty.as_ref()),
            braces.stream(),
        )?;
        Ok(Self { head, impl_token, braces: braces.span(), members })
    }
}

/// The name of the block's type, if it has one.
fn owner(block: &ItemImpl) -> Option<Ident> {
    let Type::Path(ty) = ungrouped(&block.self_ty) else { return None };
    ty.path.segments.last().map(|last| last.ident.clone())
}

fn members(input: ParseStream<'_>, block: Option<&ItemImpl>) -> syn::Result<Vec<Member>> {
    let inner = input.call(Attribute::parse_inner)?;
    let mut members: Vec<_> = inner.iter().map(|a| Member::Other(a.to_token_stream())).collect();
    while !input.is_empty() {
        let ahead = input.fork();
        if let Ok(mut function) = ahead.parse::<Function>() {
            input.advance_to(&ahead);
            function.owner = block.and_then(owner);
            function.of_trait = block.and_then(|block| Some(block.trait_.clone()?.0));
            let options = take_contract_attribute(&mut function.attrs);
            members.push(Member::Method(Box::new(Method { function, options })));
        } else {
            members.push(Member::Other(other(input)?));
        }
    }
    Ok(members)
}

/// The tokens up to where a method could start. They are not parsed, since they may be half-typed.
fn other(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() {
        let token: TokenTree = input.parse()?;
        let is_last = match &token {
            TokenTree::Group(group) => {
                matches!(group.delimiter(), Delimiter::Brace | Delimiter::None)
            }
            token => is_punct(token, ';'),
        };
        tokens.extend([token]);
        if is_last {
            break;
        }
    }
    Ok(tokens)
}

fn take_contract_attribute(attrs: &mut Vec<Attribute>) -> Option<TokenStream> {
    let is_ours =
        |attr: &Attribute| attr.path().segments.last().is_some_and(|s| s.ident == "contract");
    Some(match attrs.remove(attrs.iter().position(is_ours)?).meta {
        Meta::Path(_) => TokenStream::new(),
        Meta::List(list) => list.tokens,
        Meta::NameValue(other) => other.value.into_token_stream(),
    })
}
