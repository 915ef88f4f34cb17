//! `#[tool]`: keeps the function, and adds a type of the same name through which contracts find it.

mod passing;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{GenericParam, Pat, PatType, Type};

use crate::errors::{Errors, bail, misplaced};
use crate::expand::{code, runtime_path};
use crate::parse::{Doc, Function, ToolOptions, configurations, ungrouped};
use crate::tokens::{blame, mentions};
use passing::Passing;

pub(crate) fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(function) = syn::parse2::<Function>(item.clone()) else {
        return misplaced(item, "`#[tool]` goes on an `async fn`");
    };
    let mut kept = function.clone();
    for parameter in kept.parameters_mut() {
        parameter.attrs.retain(|attr| !attr.path().is_ident("doc") && !is_for_derive(attr));
    }
    let mut errors = Errors::default();
    if let Some(receiver) = function.sig.receiver() {
        errors.at(
            receiver,
            "a `#[tool]` is a free function: for a tool that holds state, use `tools::from_fn`",
        );
        let errors = errors.finish().err().map(syn::Error::into_compile_error);
        let body = &kept.body;
        return Function { body: Some(quote!(#errors #body)), ..kept }.into_token_stream();
    }
    let options = ToolOptions::parse(options, &mut errors);
    check(&function, &mut errors);
    let configurations = errors.keep(configurations(&function, Vec::new())).unwrap_or_default();
    let (vis, name) = (&function.vis, type_name(&function));
    if let Err(errors) = errors.finish() {
        // A type with an error in it silences each use of the tool.
        let errors = errors.into_compile_error();
        return code!(#kept #vis type #name = [(); { #errors }];);
    }

    let private = runtime_path(options.runtime.as_ref(), Span::mixed_site());
    let impls = configurations.into_iter().map(|(function, _)| {
        let conditions = function.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        let tool = expand(&function, &options);
        code! {
            #(#conditions)*
            impl #name {
                /// This function as a value, for a list of tools that is made at run time.
                #vis fn tool() -> &'static dyn #private::Tool { #tool }
            }
        }
    });
    code! {
        #kept
        #[doc(hidden)]
        #vis enum #name {}
        #(#impls)*
        impl #private::Declared for #name {
            fn declared() -> &'static dyn #private::Tool { Self::tool() }
        }
    }
}

fn type_name(function: &Function) -> Ident {
    let mut name = function.sig.ident.clone();
    name.set_span(blame(&name));
    name
}

fn is_for_derive(attr: &syn::Attribute) -> bool {
    attr.path().is_ident("serde") || attr.path().is_ident("schemars")
}

fn check(function: &Function, errors: &mut Errors) {
    let (sig, name) = (&function.sig, function.name());
    if !function.is_async() {
        errors.at(sig.fn_token, "a tool is async: write `async fn`");
    }
    if function.output().is_none() {
        errors.at(
            &sig.ident,
            "a tool returns a `Result`, which the model sees: add `-> Result<T, E>`",
        );
    }
    if Doc::of(&function.attrs).is_blank() {
        errors.at(
            &sig.ident,
            "this tool has no description: tell the model what it does in a `///` doc comment",
        );
    }
    if name.len() > 64 || !name.is_ascii() {
        errors.at(
            &sig.ident,
            "providers take at most 64 ASCII characters as a tool's name: rename it",
        );
    }
    if let Some(generic) =
        sig.generics.params.iter().find(|p| !matches!(p, GenericParam::Lifetime(_)))
    {
        errors.at(generic, "a tool cannot be generic: give its parameters concrete types");
    }
    for parameter in function.parameters() {
        errors.keep(check_parameter(parameter));
    }
}

fn check_parameter(PatType { attrs, pat, ty, .. }: &PatType) -> syn::Result<()> {
    if !matches!(**pat, Pat::Ident(_)) {
        bail!(pat, "the model gives a tool's arguments by name: use a name, not a pattern");
    }
    if mentions(ty, &["impl"]) {
        bail!(ty, "a tool cannot be generic: give this parameter a concrete type");
    }
    if matches!(ungrouped(ty), Type::Reference(reference) if reference.mutability.is_some()) {
        bail!(ty, "the model's argument cannot be `&mut`: take it by value");
    }
    if mentions(Passing::of(ty).held, &["&"]) {
        bail!(
            ty,
            "the model's argument cannot be lent in this form: take a type that owns its data"
        );
    }
    if let Some(attr) = attrs.iter().find(|attr| is_for_derive(attr)) {
        bail!(attr, "this attribute works only in a derive: move the parameter into a struct");
    }
    Ok(())
}

fn expand(function: &Function, options: &ToolOptions) -> TokenStream {
    let private_at = |span| runtime_path(options.runtime.as_ref(), span);
    let private = private_at(Span::mixed_site());
    let (mut parameters, mut bindings, mut operands) = (Vec::new(), Vec::new(), Vec::new());
    for (index, PatType { attrs, pat, ty, .. }) in function.parameters().enumerate() {
        let Pat::Ident(name) = &**pat else { continue };
        let (label, doc) = (name.ident.unraw().to_string(), Doc::of(attrs));
        let value = Ident::new(&format!("__argument{index}"), blame(ty));
        let passing = Passing::of(ty);
        let owned = passing.owned(value.span());
        parameters.push(code!(.with::<#owned>(#label, #doc)));
        bindings.push(code!(let #value = __fields.take::<#owned>(#label)?;));
        operands.push(passing.operand(&value, &private));
    }
    let (name, label, doc) = (&function.sig.ident, function.name(), Doc::of(&function.attrs));
    let span = blame(function.output());
    let blamed = private_at(span);
    let output = quote_spanned!(span=> #blamed::tool_output(__output));
    let is_deprecated = function.attrs.iter().any(|attr| attr.path().is_ident("deprecated"));
    let allow = is_deprecated.then(|| code!(#[allow(deprecated)]));
    // On the name, for a future that is not `Send`.
    let call = quote_spanned! {blame(name)=>
        ::std::boxed::Box::pin(async move {
            #allow
            let __output = #name(#(#operands),*).await;
            #output
        })
    };
    let idempotent = options.idempotent;
    code! {
        static __TOOL: ::std::sync::OnceLock<#private::DeclaredTool> = ::std::sync::OnceLock::new();
        __TOOL.get_or_init(|| {
            let __parameters = #private::Parameters::new() #(#parameters)*;
            #private::DeclaredTool::new(#label, #doc, __parameters, #idempotent, |__fields| {
                #(#bindings)*
                ::core::result::Result::Ok(#call)
            })
        })
    }
}
