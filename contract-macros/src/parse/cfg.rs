//! `#[cfg]` on a parameter or a hook, which reaches a macro unevaluated.
//!
//! Rather than repeat it on all that derives from them, the function is expanded once for each
//! way that the conditions can fall, and the compiler keeps one.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, FnArg, Meta, parse_quote};

use super::Function;
use crate::errors::bail;

/// Each condition doubles the expansion.
const MOST_CONDITIONS: usize = 8;

/// A function and its hooks.
type Configuration = (Function, Vec<Function>);

/// `function` and its `hooks` in each configuration, with the conditions moved onto `function`.
pub(crate) fn configurations(
    function: &Function,
    hooks: Vec<Function>,
) -> syn::Result<Vec<Configuration>> {
    let conditions = conditions(function, &hooks);
    if let Some(excess) = conditions.get(MOST_CONDITIONS) {
        bail!(
            excess,
            "parameters and hooks may have {MOST_CONDITIONS} different `cfg`s between them: \
             gather the rest in a struct"
        );
    }
    let mut configurations = vec![(function.clone(), hooks)];
    for condition in &conditions {
        let sides = [true, false].map(|holds| Assumption { condition, holds });
        let settled = configurations.iter().flat_map(|c| sides.iter().map(|s| s.settle(c.clone())));
        configurations = settled.collect();
    }
    Ok(configurations)
}

/// Each condition once.
fn conditions(function: &Function, hooks: &[Function]) -> Vec<TokenStream> {
    let parameters = hooks.iter().chain([function]).flat_map(Function::parameters);
    let attrs = parameters.flat_map(|parameter| &parameter.attrs);
    let attrs = attrs.chain(hooks.iter().flat_map(|hook| &hook.attrs));
    let mut seen = HashSet::new();
    attrs.filter_map(condition).filter(|found| seen.insert(found.to_string())).cloned().collect()
}

fn condition(attr: &Attribute) -> Option<&TokenStream> {
    match &attr.meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(&list.tokens),
        _ => None,
    }
}

struct Assumption<'a> {
    condition: &'a TokenStream,
    holds: bool,
}

impl Assumption<'_> {
    fn settle(&self, (mut function, mut hooks): Configuration) -> Configuration {
        hooks.retain_mut(|hook| self.keeps(&mut hook.attrs));
        for function in hooks.iter_mut().chain([&mut function]) {
            self.settle_parameters(function);
        }
        let condition = self.condition;
        let negated = quote!(not(#condition));
        let assumed = if self.holds { condition } else { &negated };
        function.attrs.push(parse_quote!(#[cfg(#assumed)]));
        (function, hooks)
    }

    /// Takes the condition out of `attrs`, and says whether what they are on is compiled.
    fn keeps(&self, attrs: &mut Vec<Attribute>) -> bool {
        let (before, assumed) = (attrs.len(), self.condition.to_string());
        attrs.retain(|attr| condition(attr).is_none_or(|c| c.to_string() != assumed));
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
