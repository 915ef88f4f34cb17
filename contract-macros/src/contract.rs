//! `#[contract]`: takes a function, or each contract of an impl block, through the three stages.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::check::{Contract, Declaration, Hooks, inherited, is_hook, validate_block};
use crate::errors::{Errors, misplaced};
use crate::expand::{expand, fallback, hook};
use crate::parse::{Block, Body, Function, Member, Method, Options, configurations};

pub(crate) fn contract(options: TokenStream, item: TokenStream) -> TokenStream {
    if let Ok(function) = syn::parse2(item.clone()) {
        return one(function, options, &Options::default(), Vec::new(), Errors::default());
    }
    match syn::parse2(item.clone()) {
        Ok(block) => all(&block, options),
        Err(_) => {
            misplaced(item, "`#[contract]` goes on an `async fn`, an async method or an impl block")
        }
    }
}

fn all(block: &Block, options: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::parse(options, &mut errors);
    validate_block(block, &options, &mut errors);
    let members = block.members.iter().map(|member| match member {
        Member::Method(method) if method.is_contract() => {
            let Method { function, options: own } = &**method;
            let hooks = Hooks::find(block, function);
            one(function.clone(), own.clone().unwrap_or_default(), &options, hooks, errors.clone())
        }
        Member::Method(method) if method.lacks_attribute() => unmarked(&method.function),
        Member::Method(method) if is_hook(method, true) => hook(&method.function),
        Member::Method(method) => method.function.to_token_stream(),
        Member::Other(tokens) => tokens.clone(),
    });
    let mut tokens = block.head.clone();
    syn::token::Brace(block.braces).surround(&mut tokens, |tokens| tokens.extend(members));
    // The contracts, if there are any, repeat these, and the compiler shows each once.
    tokens.extend(errors.finish().err().map(syn::Error::into_compile_error));
    tokens
}

fn unmarked(function: &Function) -> TokenStream {
    let message = "only `forward` is a contract by its name: mark this method with `#[contract]`";
    let error = syn::Error::new_spanned(&function.sig.ident, message);
    let body = function.body.clone().map(|body| Body::parse(body, &mut Errors::default()));
    fallback(function, body.as_ref(), &error).into_token_stream()
}

fn one(
    function: Function,
    options: TokenStream,
    block: &Options,
    hooks: Vec<Function>,
    mut errors: Errors,
) -> TokenStream {
    let function = function.unboxed();
    let options = Options::parse(options, &mut errors);
    let body = function.body.clone().map(|body| Body::parse(body, &mut errors));
    let body = body.as_ref();
    let configurations = errors.keep(configurations(&function, hooks)).unwrap_or_default();
    // An option that did not parse is missing, and checking would blame the user for that too.
    if let Err(errors) = errors.finish() {
        return fallback(&function, body, &errors).into_token_stream();
    }
    let arguments = function.arguments();
    let functions = configurations.into_iter().map(|(function, hooks)| {
        let declaration = Declaration {
            function: &function,
            body,
            options: &options,
            inherited: inherited(block, &function),
            hooks: Hooks(&hooks),
            arguments: &arguments,
        };
        match Contract::check(declaration) {
            Ok(contract) => expand(&contract),
            Err(errors) => fallback(&function, body, &errors),
        }
    });
    quote!(#(#functions)*)
}
