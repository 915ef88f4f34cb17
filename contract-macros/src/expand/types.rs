//! The types and paths that generated code names.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Path, Type, parse_quote};

use super::{Expander, code};
use crate::parse::type_argument;
use crate::tokens::{blame, mentions};

/// The runtime's `__private`, located at `span`.
pub(crate) fn runtime_path(renamed: Option<&Path>, span: Span) -> TokenStream {
    let Some(renamed) = renamed else {
        return quote_spanned!(span=> ::contract_runtime::__private);
    };
    let renamed = renamed.to_token_stream().into_iter().map(|mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    });
    quote_spanned!(span=> #(#renamed)*::__private)
}

/// A `return` that never runs. It gives an async block the type that guides `?` and coercions.
pub(super) fn return_type_hint(output: &Type) -> TokenStream {
    code! {
        if let ::core::option::Option::Some(__never) = ::core::option::Option::None::<#output> {
            return __never;
        }
    }
}

/// `ty` for a `let`, which allows no `impl Trait`, and may not know the signature's lifetimes.
pub(crate) fn inferred(ty: &Type) -> Type {
    struct Elide;
    impl VisitMut for Elide {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            *lifetime = parse_quote!('_);
        }
    }
    let mut ty = without_impl_trait(ty, parse_quote!(_));
    Elide.visit_type_mut(&mut ty);
    ty
}

fn without_impl_trait(ty: &Type, replacement: Type) -> Type {
    struct Replace(Type);
    impl VisitMut for Replace {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = self.0.clone(),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut ty = ty.clone();
    Replace(replacement).visit_type_mut(&mut ty);
    ty
}

impl Expander<'_> {
    /// The return type. A body decides what an `impl Trait` in it stands for.
    pub(super) fn output(&self) -> Type {
        match self.contract.body {
            Some(_) => without_impl_trait(self.contract.output, parse_quote!(_)),
            None => self.settled_output(),
        }
    }

    /// The return type, with the runtime's error in place of an `impl Error`.
    fn settled_output(&self) -> Type {
        let (output, private) = (self.contract.output, self.private());
        let hides_value = type_argument(output).is_some_and(|(_, ty)| mentions(ty, &["impl"]));
        without_impl_trait(
            output,
            if hides_value { parse_quote!(_) } else { parse_quote!(#private::Error) },
        )
    }

    /// The `T` of a `Result<T, E>`, whatever alias hides it.
    pub(super) fn value_of(&self, result: &Type) -> TokenStream {
        self.project(result, "Returns", "Value")
    }

    /// What the model is asked for: the declared value, or what its `Option` holds.
    pub(super) fn answer_type(&self, graceful: bool) -> TokenStream {
        let value = self.value_of(&self.settled_output());
        if graceful { self.project(&value, "Optional", "Value") } else { value }
    }

    /// `<ty as name>::item`, spanning `ty`, so that the compiler reports one error there.
    pub(super) fn project(&self, ty: impl ToTokens, name: &str, item: &str) -> TokenStream {
        let (start, end) = (blame(&ty), blame(ty.to_token_stream().into_iter().last()));
        let (private, name) = (self.private_at(start), syn::Ident::new(name, start));
        let item = syn::Ident::new(item, end);
        quote_spanned!(start=> <#ty as #private::#name>::#item)
    }
}
