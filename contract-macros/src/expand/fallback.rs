//! What stands in for a function that has mistakes, so that its callers and the editor still work.

use super::code;
use crate::parse::{Body, Function};

/// `function`, with `errors` as its value and as that of each `ask!`. The compiler takes an error
/// to be of any type, and so adds none of its own.
pub(crate) fn fallback(function: &Function, body: Option<&Body>, errors: &syn::Error) -> Function {
    let errors = errors.to_compile_error();
    let body = body.map(|body| body.fill(body.asks.iter().map(|_| code!(__failed))));
    let body = code! {
        let __failed = { #errors };
        let _ = async { #body };
        __failed
    };
    Function { body: Some(body), ..function.clone() }
}
