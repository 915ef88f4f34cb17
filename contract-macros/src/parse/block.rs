//! An impl block whose methods may lack bodies.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Meta, Token};

use super::{Body, Function};
use crate::errors::Errors;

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
        let members = syn::parse::Parser::parse2(members, braces.stream())?;
        Ok(Self { head: head.into_iter().collect(), impl_token, braces: braces.span(), members })
    }
}

fn members(input: ParseStream<'_>) -> syn::Result<Vec<Member>> {
    let inner = input.call(Attribute::parse_inner)?;
    let mut members: Vec<_> = inner.iter().map(|a| Member::Other(a.to_token_stream())).collect();
    while !input.is_empty() {
        let ahead = input.fork();
        if let Ok(mut function) = ahead.parse::<Function>() {
            input.advance_to(&ahead);
            let options = take_contract_attribute(&mut function.attrs);
            members.push(Member::Method(Box::new(Method { function, options })));
        } else {
            members.push(Member::Other(input.parse::<syn::ImplItem>()?.into_token_stream()));
        }
    }
    Ok(members)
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
