//! `name = value, name(..), name`: every list of options. darling parses it, and this file words
//! what is wrong, with the fix.

use darling::FromMeta;
use darling::ast::NestedMeta;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Meta, Token};

use crate::errors::{Errors, bail, suggest};

/// A list that has been read as a `T`.
pub(super) struct List<T> {
    pub(super) options: T,
    /// Every option that was given.
    pub(super) names: Vec<Ident>,
}

/// Reads each entry that has a `known` name, once. What is wrong goes to `errors`.
pub(super) fn parse_list<T: FromMeta + Default>(
    mut tokens: TokenStream,
    known: &[&str],
    errors: &mut Errors,
) -> List<T> {
    // Without a comma after it, a last `-1` is read as one literal, whose span is only the sign's.
    if let Some(TokenTree::Literal(_)) = tokens.clone().into_iter().last() {
        tokens.extend(quote!(,));
    }
    let mut entries = Vec::new();
    let parsed = Parser::parse2(|input: ParseStream<'_>| split(input, &mut entries), tokens);
    errors.keep(parsed);

    let mut names = Vec::new();
    entries.retain(|entry| {
        let name = errors.keep(check_entry(entry, known, &names));
        names.extend(name.clone());
        name.is_some()
    });
    let options = errors.keep(T::from_list(&entries).map_err(syn::Error::from));
    List { options: options.unwrap_or_default(), names }
}

fn split(input: ParseStream<'_>, entries: &mut Vec<NestedMeta>) -> syn::Result<()> {
    while !input.is_empty() {
        let entry = input.parse().map_err(|error| syn::Error::new(error.span(), EXPECTED))?;
        entries.push(entry);
        if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
            return Err(input.error("options are written `name = value`, with commas between them"));
        }
    }
    Ok(())
}

const EXPECTED: &str = "expected an option, as in `tries = 3`";

/// The entry's name, if that is known and new, and its value parses.
fn check_entry(entry: &NestedMeta, known: &[&str], given: &[Ident]) -> syn::Result<Ident> {
    let path = match entry {
        NestedMeta::Meta(meta) => meta.path(),
        NestedMeta::NameValueInvalidExpr(invalid) => &invalid.path,
        NestedMeta::Lit(literal) => bail!(literal, "{EXPECTED}"),
    };
    let Some(name) = path.get_ident() else { bail!(path, "{EXPECTED}") };
    let key = name.to_string();
    if !known.contains(&&*key) {
        bail!(name, "unknown option `{key}`; {}", suggest(&key, known));
    }
    if given.contains(name) {
        match &*key {
            "pre" | "post" | "tools" => {
                bail!(name, "`{key}` is given twice; write one list: `{key} = [a, b]`")
            }
            _ => bail!(name, "`{key}` is given twice; remove one"),
        }
    }
    if let NestedMeta::NameValueInvalidExpr(invalid) = entry {
        if invalid.value.is_empty() {
            bail!(name, "`{name}` needs a value after its `=`");
        }
        // The compiler would blame the whole attribute for a value that stops short.
        bail!(name, "the value of `{name}` is not an expression: {}", invalid.error);
    }
    Ok(name.clone())
}

/// The name of an entry that [`parse_list`] has let through.
pub(super) fn name_of(meta: &Meta) -> darling::Result<Ident> {
    Ok(meta.path().require_ident()?.clone())
}
