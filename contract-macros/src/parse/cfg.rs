//! `#[cfg]` on a parameter or a hook, which reaches a macro unevaluated.
//!
//! Rather than repeat it on all that derives from them, the function is expanded once for each
//! way that the conditions can fall, and the compiler keeps one.

use proc_macro2::TokenStream;
use syn::{Attribute, FnArg, Meta, parse_quote};

use super::Function;

/// `function` and its `hooks` in each configuration, with the conditions moved onto `function`.
pub(crate) fn configurations(
    function: Function,
    hooks: Vec<Function>,
) -> Vec<(Function, Vec<Function>)> {
    let Some(condition) = first_condition(&function, &hooks) else {
        return vec![(function, hooks)];
    };
    let sides =
        [(true, parse_quote!(#[cfg(#condition)])), (false, parse_quote!(#[cfg(not(#condition))]))];
    let assume = |(holds, attr)| {
        let assumption = Assumption { condition: condition.to_string(), holds };
        let (mut function, mut hooks) = (function.clone(), hooks.clone());
        hooks.retain_mut(|hook| assumption.keeps(&mut hook.attrs));
        for function in hooks.iter_mut().chain([&mut function]) {
            assumption.settle_parameters(function);
        }
        function.attrs.push(attr);
        configurations(function, hooks)
    };
    sides.into_iter().flat_map(assume).collect()
}

fn first_condition(function: &Function, hooks: &[Function]) -> Option<TokenStream> {
    let parameters = hooks.iter().chain([function]).flat_map(Function::parameters);
    let attrs = parameters.flat_map(|parameter| &parameter.attrs);
    attrs.chain(hooks.iter().flat_map(|hook| &hook.attrs)).find_map(condition).cloned()
}

fn condition(attr: &Attribute) -> Option<&TokenStream> {
    match &attr.meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(&list.tokens),
        _ => None,
    }
}

struct Assumption {
    condition: String,
    holds: bool,
}

impl Assumption {
    /// Takes the condition out of `attrs`, and says whether what they are on is compiled.
    fn keeps(&self, attrs: &mut Vec<Attribute>) -> bool {
        let before = attrs.len();
        attrs.retain(|attr| condition(attr).is_none_or(|c| c.to_string() != self.condition));
        self.holds || attrs.len() == before
    }

    fn settle_parameters(&self, function: &mut Function) {
        let inputs = std::mem::take(&mut function.sig.inputs).into_iter();
        let kept = inputs.filter_map(|mut input| match &mut input {
            FnArg::Typed(parameter) => self.keeps(&mut parameter.attrs).then_some(input),
            FnArg::Receiver(_) => Some(input),
        });
        function.sig.inputs = kept.collect();
    }
}
