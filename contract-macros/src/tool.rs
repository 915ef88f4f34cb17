//! `#[tool]`: keeps the function, and adds a type of the same name through which contracts find it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{GenericParam, Pat, PatType, Type};

use crate::errors::{Errors, bail, misplaced};
use crate::expand::{code, inferred, runtime_path};
use crate::parse::{Doc, Function, ToolOptions, configurations, type_argument, ungrouped};
use crate::tokens::{blame, mentions};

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
    let errors = errors.finish().err().map(syn::Error::into_compile_error);

    let private = runtime_path(options.runtime.as_ref(), Span::mixed_site());
    let (vis, name) = (&function.vis, type_name(&function));
    let impls = configurations(function.clone(), Vec::new()).into_iter().map(|(function, _)| {
        let conditions = function.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        let tool = errors.clone().unwrap_or_else(|| expand(&function, &options));
        code! {
            #(#conditions)*
            impl #private::Declared for #name {
                fn tool() -> &'static #private::DeclaredTool { #tool }
            }
        }
    });
    code! {
        #kept
        #[doc(hidden)]
        #vis enum #name {}
        #(#impls)*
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
        let (owned, operand) = owned(&inferred(ungrouped(ty)), &value, &private);
        parameters.push(code!(.with::<#owned>(#label, #doc)));
        bindings.push(code!(let #value = __fields.take::<#owned>(#label)?;));
        operands.push(operand);
    }
    let (name, label, doc) = (&function.sig.ident, function.name(), Doc::of(&function.attrs));
    let span = blame(function.output());
    let blamed = private_at(span);
    let output = quote_spanned!(span=> #blamed::tool_output(__output));
    let idempotent = options.idempotent;
    code! {
        static TOOL: ::std::sync::OnceLock<#private::DeclaredTool> = ::std::sync::OnceLock::new();
        TOOL.get_or_init(|| {
            let __parameters = #private::Parameters::new() #(#parameters)*;
            #private::DeclaredTool::new(#label, #doc, __parameters, #idempotent, |__fields| {
                #(#bindings)*
                ::core::result::Result::Ok(::std::boxed::Box::pin(async move {
                    let __output = #name(#(#operands),*).await;
                    #output
                }))
            })
        })
    }
}

/// The type that is read for a parameter of type `ty`, and how its `value` is then passed.
fn owned(ty: &Type, value: &Ident, private: &TokenStream) -> (TokenStream, TokenStream) {
    let span = value.span();
    // A `Box` holds whatever a reference can point to, and has the same schema.
    let boxed =
        |syn::TypeReference { elem, .. }: &_| quote_spanned!(span=> ::std::boxed::Box<#elem>);
    let list = |element, borrow| {
        let element = boxed(element);
        let borrowed = quote_spanned!(span=> #private::borrow_each(&#value));
        (quote_spanned!(span=> ::std::vec::Vec<#element>), quote!(#borrow #borrowed))
    };
    match (ty, type_argument(ty)) {
        (Type::Reference(reference), _) => match &*reference.elem {
            Type::Slice(slice) => match &*slice.elem {
                Type::Reference(element) => list(element, Some(reference.and_token)),
                _ => (boxed(reference), quote_spanned!(span=> &*#value)),
            },
            _ => (boxed(reference), quote_spanned!(span=> &*#value)),
        },
        (_, Some((name, Type::Reference(element)))) if name == "Vec" => list(element, None),
        (_, Some((name, Type::Reference(inner)))) if name == "Option" => {
            let inner = boxed(inner);
            (
                quote_spanned!(span=> ::core::option::Option<#inner>),
                quote_spanned!(span=> #value.as_deref()),
            )
        }
        _ => (ty.to_token_stream(), value.to_token_stream()),
    }
}
