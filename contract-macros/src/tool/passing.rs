//! How a parameter that borrows is lent from a value that is read, and so owns its data.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Type;

use crate::expand::{code, inferred};
use crate::parse::{type_argument, ungrouped};

pub(super) struct Passing {
    /// Whether it is in an `Option`.
    is_optional: bool,
    form: Form,
    /// The `T` of each form.
    pub(super) held: Type,
}

enum Form {
    /// `T`
    Owned,
    /// `&T`
    Reference,
    /// `Vec<&T>`
    Vec,
    /// `&[&T]`
    Slice,
}

impl Passing {
    pub(super) fn of(ty: &Type) -> Self {
        let (is_optional, ty) = match type_argument(ty) {
            Some((name, inner)) if name == "Option" => (true, inner),
            _ => (false, ungrouped(ty)),
        };
        let (form, held) = match (ty, type_argument(ty)) {
            (Type::Reference(reference), _) => match ungrouped(&reference.elem) {
                Type::Slice(slice) => match ungrouped(&slice.elem) {
                    Type::Reference(element) => (Form::Slice, &*element.elem),
                    _ => (Form::Reference, &*reference.elem),
                },
                referent => (Form::Reference, referent),
            },
            (_, Some((name, Type::Reference(item)))) if name == "Vec" => (Form::Vec, &*item.elem),
            _ => (Form::Owned, ty),
        };
        Self { is_optional, form, held: inferred(held) }
    }

    /// The type that is read. A `Box` holds whatever a reference can point to, with the same schema.
    pub(super) fn owned(&self, span: Span) -> TokenStream {
        let held = &self.held;
        let boxed = quote_spanned!(span=> ::std::boxed::Box<#held>);
        let owned = match self.form {
            Form::Owned => held.to_token_stream(),
            Form::Reference => boxed,
            Form::Vec | Form::Slice => quote_spanned!(span=> ::std::vec::Vec<#boxed>),
        };
        if self.is_optional { quote_spanned!(span=> ::core::option::Option<#owned>) } else { owned }
    }

    /// The argument, from the `value` that was read.
    pub(super) fn operand(&self, value: &Ident, private: &TokenStream) -> TokenStream {
        let each = code!(#private::borrow_each);
        match (&self.form, self.is_optional) {
            (Form::Owned, _) => code!(#value),
            (Form::Reference, false) => code!(&*#value),
            (Form::Reference, true) => code!(#value.as_deref()),
            (Form::Vec, false) => code!(#each(&#value)),
            (Form::Vec, true) => code!(#value.as_deref().map(#each)),
            (Form::Slice, false) => code!(&#each(&#value)),
            (Form::Slice, true) => code!(#value.as_deref().map(#each).as_deref()),
        }
    }
}
