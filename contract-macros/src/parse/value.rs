//! The forms that an option's value takes.

use darling::FromMeta;
use proc_macro2::Ident;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, Meta, Path, Token, parse_quote_spanned};

use super::list::name_of;
use crate::errors::bail;

/// `name = expression`. darling's own `Expr` would parse a string again, and make a division of
/// `"openai/gpt-5.6"`.
pub(super) struct Assigned(pub(super) Expr);

impl FromMeta for Assigned {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        if let Meta::NameValue(entry) = meta {
            return Ok(Self(entry.value.clone()));
        }
        let name = name_of(meta)?;
        let message = format!("`{name}` needs a value: write `{name} = …`");
        Err(darling::Error::custom(message).with_span(&name))
    }
}

impl Assigned {
    pub(super) fn into_path(self) -> syn::Result<Path> {
        match bare(&self.0) {
            Expr::Path(path) => Ok(path.path.clone()),
            other => bail!(other, "`crate` takes a path, with no quotes: `crate = my_runtime`"),
        }
    }
}

/// The same, where a bare `name` means `name = true`.
pub(super) struct Flag {
    name: Ident,
    pub(super) value: Expr,
}

impl FromMeta for Flag {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        let name = name_of(meta)?;
        let value = match meta {
            Meta::Path(_) => parse_quote_spanned!(name.span()=> true),
            _ => Assigned::from_meta(meta)?.0,
        };
        Ok(Self { name, value })
    }
}

impl Flag {
    /// A second step, since an error of darling's could underline only the value's first token.
    pub(super) fn into_switch(self) -> syn::Result<Switch> {
        let name = self.name;
        match bare(&self.value) {
            Expr::Lit(ExprLit { lit: Lit::Bool(on), .. }) => Ok(Switch { name, on: on.value }),
            other => bail!(other, "`{name}` changes the generated code: write `true` or `false`"),
        }
    }
}

/// A flag whose value is written literally, since it changes the generated code.
#[derive(Clone)]
pub(crate) struct Switch {
    pub(crate) name: Ident,
    pub(crate) on: bool,
}

/// `skip(a, b)`.
pub(super) struct Skip(pub(super) Vec<Ident>);

impl FromMeta for Skip {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        const USAGE: &str = "`skip` takes the names of arguments: write `skip(a, b)`";
        let Meta::List(list) = meta else {
            return Err(darling::Error::custom(USAGE).with_span(meta.path()));
        };
        match list.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated) {
            Ok(names) => Ok(Self(names.into_iter().collect())),
            Err(error) => Err(syn::Error::new(error.span(), USAGE).into()),
        }
    }
}

/// `expr` without parentheses, or the invisible group around a `$e:expr`.
pub(crate) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => expr,
    }
}

/// The elements of a `[..]`. Anything else is a list of one.
pub(crate) fn elements(list: &Expr) -> Vec<&Expr> {
    match bare(list) {
        Expr::Array(list) => list.elems.iter().map(bare).collect(),
        one => vec![one],
    }
}
