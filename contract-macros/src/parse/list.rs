//! `name = value, name(..), name`: the syntax of every list of options.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, Path, Token};

use crate::errors::{Errors, bail, suggest};

/// An option whose value is written literally, since it changes the generated code.
#[derive(Clone)]
pub(crate) struct Switch {
    pub(crate) name: Ident,
    pub(crate) on: bool,
}

/// Gives `set` each entry that has a `known` name, once. Notes in `errors` what is wrong.
pub(super) fn parse_list(
    tokens: TokenStream,
    known: &[&str],
    errors: &mut Errors,
    mut set: impl FnMut(Ident, Value) -> syn::Result<()>,
) {
    let mut given = Vec::new();
    let parser = |input: ParseStream<'_>| {
        while !input.is_empty() {
            let (name, value) = entry(input)?;
            errors.keep(check_name(&name, known, &given).and_then(|()| set(name.clone(), value)));
            given.push(name);
        }
        Ok(())
    };
    let parsed = parser.parse2(tokens);
    errors.keep(parsed);
}

fn check_name(name: &Ident, known: &[&str], given: &[Ident]) -> syn::Result<()> {
    let key = name.to_string();
    if !known.contains(&&*key) {
        bail!(name, "unknown option `{key}`; {}", suggest(&key, known));
    }
    match &*key {
        _ if !given.contains(name) => Ok(()),
        "pre" | "post" | "tools" => {
            bail!(name, "`{key}` is given twice; write one list: `{key} = [a, b]`")
        }
        _ => bail!(name, "`{key}` is given twice; remove one"),
    }
}

/// What follows an option's name.
pub(super) enum Value {
    None,
    Assigned(Box<Expr>),
    Parenthesized(TokenStream),
}

fn entry(input: ParseStream<'_>) -> syn::Result<(Ident, Value)> {
    let name = Ident::parse_any(input)
        .map_err(|error| syn::Error::new(error.span(), "expected an option, as in `tries = 3`"))?;
    let value = if input.parse::<Option<Token![=]>>()?.is_some() {
        if input.is_empty() || input.peek(Token![,]) {
            bail!(&name, "`{name}` needs a value after its `=`");
        }
        Value::Assigned(input.parse().map_err(|error| {
            // The compiler would blame the whole attribute for a value that stops short.
            let span = if input.is_empty() { name.span() } else { error.span() };
            syn::Error::new(span, format!("the value of `{name}` is not an expression: {error}"))
        })?)
    } else if input.peek(syn::token::Paren) {
        let inside;
        syn::parenthesized!(inside in input);
        Value::Parenthesized(inside.parse()?)
    } else {
        Value::None
    };
    if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        return Err(input.error("options are written `name = value`, with commas between them"));
    }
    Ok((name, value))
}

impl Value {
    pub(super) fn expr(self, name: &Ident) -> syn::Result<Expr> {
        match self {
            Self::Assigned(value) => Ok(*value),
            _ => bail!(name, "`{name}` needs a value: write `{name} = …`"),
        }
    }

    pub(super) fn switch(self, name: Ident) -> syn::Result<Switch> {
        if matches!(self, Self::None) {
            return Ok(Switch { name, on: true });
        }
        match bare(&self.expr(&name)?) {
            Expr::Lit(ExprLit { lit: Lit::Bool(on), .. }) => Ok(Switch { name, on: on.value }),
            other => bail!(other, "`{name}` changes the generated code: write `true` or `false`"),
        }
    }

    pub(super) fn names(self, name: &Ident) -> syn::Result<Vec<Ident>> {
        const USAGE: &str = "`skip` takes the names of arguments: write `skip(a, b)`";
        let Self::Parenthesized(names) = self else { bail!(name, "{USAGE}") };
        match Punctuated::<Ident, Token![,]>::parse_terminated.parse2(names) {
            Ok(names) => Ok(names.into_iter().collect()),
            Err(error) => Err(syn::Error::new(error.span(), USAGE)),
        }
    }

    pub(super) fn path(self, name: &Ident) -> syn::Result<Path> {
        match bare(&self.expr(name)?) {
            Expr::Path(path) => Ok(path.path.clone()),
            other => bail!(other, "`crate` takes a path, with no quotes: `crate = my_runtime`"),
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
