//! What an impl block gives its contracts: hooks and options.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ReceiverKind, parse_quote_spanned};

use super::NEEDS_PRE;
use crate::errors::{Errors, bail};
use crate::parse::{Block, Function, Kind, Method, Options, Setting, Switch};
use crate::tokens::{blame, is_word, mentions, replace};

/// The hooks, and the options, that the block's other contracts do not share.
const FORWARD_HOOKS: [&str; 4] = ["prompt", "pre", "act", "post"];
const FORWARD_OPTIONS: [&str; 6] = ["prompt", "pre", "post", "examples", "schema", "skip"];

/// The hooks that one contract runs.
#[derive(Clone, Copy)]
pub(crate) struct Hooks<'a>(pub(crate) &'a [Function]);

impl<'a> Hooks<'a> {
    /// The methods of `block` that are hooks of `contract`.
    pub(crate) fn find(block: &Block, contract: &Function) -> Vec<Function> {
        let hooks = block.methods().filter(|method| is_hook(method, contract.is_forward()));
        hooks.map(|method| method.function.clone().unboxed()).collect()
    }

    pub(super) fn get(self, name: &str) -> Option<&'a Function> {
        self.0.iter().find(|hook| hook.sig.ident == name)
    }

    /// The block's options, then the `prompt` and `model` hooks, then the contract's `own` options.
    pub(super) fn applied(
        self,
        mut block: Options,
        own: &Options,
        contract: &Function,
        errors: &mut Errors,
    ) -> Options {
        let getters = [("prompt", Kind::Text, "String"), ("model", Kind::Model, "&Model")];
        for (name, kind, output) in getters {
            let Some(hook) = self.get(name) else { continue };
            if own.name(name).is_some() {
                continue;
            }
            if let Some(option) = block.name(name) {
                errors.at(option, format!("the block has a `{name}` hook too: remove one of them"));
            }
            // A faulty hook still counts as given, so that its absence is not a second error.
            let value = errors.keep(getter(hook, output, contract));
            let value = value.unwrap_or(Expr::PLACEHOLDER);
            block.settings.push(Setting { name: hook.sig.ident.clone(), kind, value });
        }
        // Overriding an option that needs `self` is how a method without one does without it.
        if contract.sig.receiver().is_none() {
            block.settings.retain(|Setting { name, value, .. }| {
                !(own.names.contains(name) && mentions(value, &["self"]))
            });
        }
        block.overridden_by(own.clone())
    }
}

/// Whether a contract runs `method`. `forward` runs more hooks than the others do.
pub(crate) fn is_hook(method: &Method, of_forward: bool) -> bool {
    let name = &method.function.sig.ident;
    !method.is_contract()
        && (name == "model" || of_forward && FORWARD_HOOKS.iter().any(|hook| name == hook))
}

fn getter(hook: &Function, output: &str, contract: &Function) -> syn::Result<Expr> {
    let name = &hook.sig.ident;
    let usage = format!("write `fn {name}(&self) -> {output}`");
    if hook.is_async() {
        bail!(name, "the `{name}` hook cannot be async: {usage}");
    }
    if let Some(parameter) = hook.parameters().next() {
        bail!(parameter, "the `{name}` hook takes only `self`: {usage}");
    }
    let Some(output) = hook.output() else {
        bail!(name, "the `{name}` hook returns nothing: {usage}")
    };
    let HookPath { path, receiver } = callee(hook, contract, blame(output))?;
    Ok(parse_quote_spanned!(blame(output)=> #path(#receiver)))
}

/// How a hook is called.
pub(crate) struct HookPath {
    /// `self.hook`, `Self::hook` or `<Self as Trait>::hook`.
    pub(crate) path: TokenStream,
    /// The first operand, if the hook takes `self` and `path` does not give it.
    pub(crate) receiver: Option<TokenStream>,
}

/// The path of `hook`, located at `span`, if `contract` can call it.
///
/// In a trait impl it names the trait. An inherent namesake then cannot take the hook's place, and
/// if the trait lacks the hook, the compiler says so and suggests no other trait.
pub(super) fn callee(hook: &Function, contract: &Function, span: Span) -> syn::Result<HookPath> {
    let (name, caller) = (&hook.sig.ident, &contract.sig.ident);
    let path = if let Some(of_trait) = &hook.of_trait {
        quote_spanned!(span=> <Self as #of_trait>::#name)
    } else {
        quote_spanned!(span=> Self::#name)
    };
    let Some(wanted) = hook.sig.receiver() else { return Ok(HookPath { path, receiver: None }) };
    let Some(receiver) = contract.sig.receiver() else {
        bail!(caller, "`{caller}` has no `self` to call the `{name}` hook on: give it `&self`");
    };
    let can_mutate = match &receiver.kind {
        _ if receiver.mutability.is_some() => true,
        ReceiverKind::Reference(.., mutability) => mutability.is_some(),
        ReceiverKind::Typed(_, ty) => mentions(ty, &["mut"]),
        _ => false,
    };
    let this = Ident::new("self", receiver.self_token.span.located_at(span));
    match wanted.kind {
        ReceiverKind::Value => bail!(wanted, "a hook cannot consume `self`: take `&self`"),
        ReceiverKind::Reference(.., Some(_)) if !can_mutate => {
            bail!(
                wanted,
                "`{caller}` cannot lend `&mut self`: take `&self` here, or `&mut self` there"
            );
        }
        ReceiverKind::Reference(.., mutability) if hook.of_trait.is_some() => {
            let deref = (mutability.is_some() && receiver.mutability.is_none())
                .then(|| quote_spanned!(span=> *));
            Ok(HookPath { path, receiver: Some(quote_spanned!(span=> &#mutability #deref #this)) })
        }
        _ => Ok(HookPath { path: quote_spanned!(span=> #this.#name), receiver: None }),
    }
}

/// What `contract` takes from the options of its `block`.
pub(crate) fn inherited(block: &Options, contract: &Function) -> Options {
    let mut options = block.clone();
    let mut unseen = Vec::new();
    if !contract.is_forward() {
        let is_shared = |name: &Ident| FORWARD_OPTIONS.iter().all(|own| name != own);
        options.names.retain(is_shared);
        options.settings.retain(|setting| is_shared(&setting.name));
        options = Options { pre: Vec::new(), post: Vec::new(), skip: None, ..options };
        unseen = contract.arguments();
    }
    // Hygiene hides a method's arguments, which would otherwise capture a name meant for an item,
    // and ties `self` to its receiver, which another macro may have written.
    let rescope = |token: &TokenTree| {
        let span = match (token, contract.sig.receiver()) {
            (_, Some(receiver)) if is_word(token, "self") => {
                receiver.self_token.span.located_at(token.span())
            }
            (TokenTree::Ident(name), _) if unseen.iter().any(|a| a.name == *name) => blame(name),
            (TokenTree::Literal(text), _)
                if !unseen.is_empty() && text.to_string().contains('{') =>
            {
                blame(text)
            }
            _ => return None,
        };
        let mut token = token.clone();
        token.set_span(span);
        Some(token.into())
    };
    let values = options.settings.iter_mut().map(|setting| &mut setting.value);
    for value in values.chain(&mut options.pre).chain(&mut options.post) {
        if let Ok(rescoped) = syn::parse2(replace(value.to_token_stream(), &rescope)) {
            *value = rescoped;
        }
    }
    options
}

/// Finds what the block as a whole lacks.
pub(crate) fn validate_block(block: &Block, options: &Options, errors: &mut Errors) {
    let has_pre =
        |method: &Method| method.function.sig.ident == "pre" || mentions(&method.options, &["pre"]);
    if let Some(Switch { name, on: true }) = &options.pre_remedy
        && options.name("pre").is_none()
        && !block.methods().any(has_pre)
    {
        errors.at(name, NEEDS_PRE);
    }
    // A method that is meant as a contract but not marked has an error of its own.
    if block.methods().any(|method| method.function.is_forward() || method.lacks_attribute()) {
        return;
    }
    let methods = block.methods().filter(|method| !method.is_contract());
    let hooks = methods.map(|method| &method.function.sig.ident);
    let hooks = hooks.filter(|name| FORWARD_HOOKS.iter().any(|hook| *name == hook));
    if !block.methods().any(Method::is_contract) {
        let message = "this block has no contract: add `async fn forward(&self, …) -> Result<T>;`, \
                       or mark a method with `#[contract]`";
        return errors.at(block.impl_token, message);
    }
    for name in hooks {
        errors.at(name, format!(
            "`{name}` is a hook of `forward`, which this block does not have: add `forward`, or \
             rename this method"
        ));
    }
    for name in FORWARD_OPTIONS.iter().filter_map(|name| options.name(name)) {
        errors.at(
            name,
            format!(
                "a block's `{name}` is for `forward`, which this block does not have: move it to a \
                 method's own `#[contract(…)]`"
            ),
        );
    }
}
