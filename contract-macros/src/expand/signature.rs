//! Moves the arguments into the inner async block, as the compiler does for an `async fn`.

use proc_macro2::{Span, TokenStream};
use quote::format_ident;
use syn::{Attribute, Meta, MetaList, Pat, PatIdent, parse_quote, parse_quote_spanned};

use super::code;
use crate::parse::{Argument, Function};

/// Gives each parameter a plain name, and returns the statements that bind the user's patterns.
///
/// So all are captured, mentioned or not, and drop in the usual order. The receiver is left alone.
pub(super) fn rebind(function: &mut Function) -> TokenStream {
    let allow = allow_underscore(&function.arguments());
    let receiver = function.sig.receiver().map(|receiver| receiver.self_token);
    let mut statements: TokenStream = receiver.iter().map(|this| code!(let _ = &#this;)).collect();
    for (index, parameter) in function.parameters_mut().enumerate() {
        let pattern = parameter.pat.clone();
        parameter.attrs.iter_mut().for_each(relax);
        let lints: Vec<_> = parameter.attrs.iter().filter(|a| is_lint(a)).cloned().collect();
        if let Pat::Ident(PatIdent { by_ref: None, subpat: None, mutability, ident, .. }) =
            &mut *parameter.pat
        {
            *mutability = None;
            statements.extend(code!(#(#lints)* #allow let #pattern = #ident;));
        } else {
            let name = format_ident!("argument{index}", span = Span::mixed_site());
            *parameter.pat = parse_quote!(#name);
            statements.extend(code!(let mut #name = #name; #(#lints)* let #pattern = #name;));
        }
    }
    statements
}

/// Makes an `expect` an `allow`: its lint may fire on either of the two bindings, and not the other.
fn relax(attr: &mut Attribute) {
    if let Meta::List(MetaList { path, tokens, .. }) = &attr.meta
        && path.is_ident("expect")
    {
        *attr = parse_quote_spanned!(Span::mixed_site()=> #[allow(#tokens)]);
    }
}

fn is_lint(attr: &Attribute) -> bool {
    ["allow", "warn", "deny", "forbid"].iter().any(|level| attr.path().is_ident(level))
}

/// For generated code that uses an argument which the user has marked as unused.
pub(super) fn allow_underscore<'a>(
    arguments: impl IntoIterator<Item = &'a Argument>,
) -> Option<TokenStream> {
    let any = arguments.into_iter().any(|argument| argument.label().starts_with('_'));
    any.then(
        || code!(#[allow(clippy::used_underscore_binding, clippy::no_effect_underscore_binding)]),
    )
}
