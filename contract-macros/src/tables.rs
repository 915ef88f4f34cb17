//! Lets the runtime check, as it compiles, that the attribute's tables agree with its own.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::check::PROVIDERS;
use crate::errors::list;
use crate::parse::POLICY;
use crate::tokens::is_punct;

pub(crate) fn assert_policy_options(names: TokenStream) -> TokenStream {
    let names = names.into_iter().filter(|token| !is_punct(token, ','));
    let theirs: BTreeSet<_> = names.map(|name| name.to_string()).collect();
    let ours: BTreeSet<_> = POLICY.iter().map(|(name, _)| (*name).to_owned()).collect();
    if ours == theirs {
        return TokenStream::new();
    }
    let message = format!(
        "{} must be both in this table and in `POLICY`, in contract-macros/src/parse/options.rs",
        list(ours.symmetric_difference(&theirs)),
    );
    syn::Error::new(Span::call_site(), message).into_compile_error()
}

pub(crate) fn providers() -> TokenStream {
    let providers = PROVIDERS;
    quote!([#(#providers),*])
}
