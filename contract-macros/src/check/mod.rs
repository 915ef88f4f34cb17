//! Syntax to a [`Contract`]: options merged, hooks tied to what they take, and every mistake that
//! tokens alone can show reported.

mod block;
mod inputs;
mod values;

use proc_macro2::Ident;
use quote::quote;
use syn::{Expr, Type};

pub(crate) use block::{HookPath, Hooks, inherited, is_hook, validate_block};
pub(crate) use inputs::{Act, Callee, Invocation, Operand};
pub(crate) use values::PROVIDERS;

use crate::errors::{Errors, bail, suggest};
use crate::parse::{Argument, Ask, Body, Doc, Function, Options, Sends, Switch, type_argument};
use crate::tokens::mentions;
use inputs::Inputs;

const NEEDS_PRE: &str = "`pre_remedy` repairs an input that fails `pre`: add a `pre`";

/// A function that can be expanded.
pub(crate) struct Contract<'a> {
    pub(crate) function: &'a Function,
    pub(crate) output: &'a Type,
    pub(crate) options: Options,
    /// The instruction, unless `prompt` takes its place.
    pub(crate) doc: Option<Doc>,
    /// The arguments that are not skipped.
    pub(crate) sent: Vec<Argument>,
    pub(crate) skipped: Vec<Argument>,
    pub(crate) pre: Vec<Invocation>,
    pub(crate) act: Option<Act<'a>>,
    pub(crate) post: Vec<Invocation>,
    pub(crate) body: Option<&'a Body>,
    /// Each `ask!` in the body, or the one that stands in for a body.
    pub(crate) asks: Vec<Site>,
    /// The hooks that would be left out unnoticed if the type had them elsewhere.
    pub(crate) unseen_hooks: Vec<&'static str>,
}

/// An `ask!`, with the checks that it adds to the contract's.
pub(crate) struct Site {
    pub(crate) ask: Ask,
    pub(crate) post: Vec<Invocation>,
}

/// One function, as it is declared.
pub(crate) struct Declaration<'a> {
    pub(crate) function: &'a Function,
    pub(crate) body: Option<&'a Body>,
    /// From the function's own attribute.
    pub(crate) options: &'a Options,
    /// From the impl block's.
    pub(crate) inherited: Options,
    pub(crate) hooks: Hooks<'a>,
    /// The arguments in all configurations, which `skip` may name.
    pub(crate) arguments: &'a [Argument],
}

impl<'a> Contract<'a> {
    pub(crate) fn check(declaration: Declaration<'a>) -> syn::Result<Self> {
        let Declaration { function, body, options: own, inherited, hooks, arguments } = declaration;
        let output = output(function)?;
        let errors = &mut Errors::default();
        let options = hooks.applied(inherited, own, function, errors);
        values::check(&options, &|name| is_argument(name, arguments), errors);

        let (skipped, sent) = split(function, &options, arguments, errors);
        let inputs = Inputs { function, sent: &sent, has_act: hooks.get("act").is_some() };
        let pre = inputs.checks("pre", &options.pre, hooks.get("pre"), errors);
        let post = inputs.checks("post", &options.post, hooks.get("post"), errors);
        let act = hooks.get("act").and_then(|act| errors.keep(inputs.act(act)));

        let implied = [Ask::implied(function.sig.ident.clone())];
        let asks = body.map_or(&implied[..], |body| &body.asks).iter().map(|ask| Site {
            ask: ask.clone(),
            post: inputs.checks("post", &ask.options.post, None, errors),
        });
        let contract = Self {
            asks: asks.collect(),
            doc: Some(Doc::of(&function.attrs))
                .filter(|doc| !doc.is_blank() && options.setting("prompt").is_none()),
            unseen_hooks: unseen_hooks(function, &options, hooks),
            function,
            output,
            options,
            sent,
            skipped,
            pre,
            act,
            post,
            body,
        };
        contract.check_asks(arguments, errors);
        contract.check_pre_remedy(own, hooks, errors);
        std::mem::take(errors).finish().map(|()| contract)
    }

    pub(crate) fn is_graceful(&self) -> bool {
        is_on(self.options.graceful.as_ref())
    }

    pub(crate) fn repairs_input(&self) -> bool {
        is_on(self.options.pre_remedy.as_ref()) && !self.pre.is_empty()
    }

    /// Whether code of the user's can return an error, of which the runtime would not know.
    pub(crate) fn may_fail_by_itself(&self) -> bool {
        let mut values = self.options.settings.iter().map(|setting| &setting.value);
        self.body.is_some() || self.act.is_some() || values.any(|v| !matches!(v, Expr::Lit(_)))
    }

    fn check_asks(&self, arguments: &[Argument], errors: &mut Errors) {
        let name = &self.function.sig.ident;
        if self.asks.is_empty() {
            errors.at(
                name,
                "this body never asks the model: use `ask!().await`, or put `;` in place of the \
                 body\nto answer through a client of your own, make it a model with `Model::from_fn`",
            );
        }
        errors.keep(self.check_answer());
        let mut lacks_instruction = false;
        for Site { ask, .. } in &self.asks {
            for fixed in ["pre", "pre_remedy", "skip", "crate"] {
                if let Some(option) = ask.options.name(fixed) {
                    errors.at(
                        option,
                        format!(
                            "`{fixed}` is settled before the body runs: move it to `#[contract(…)]`"
                        ),
                    );
                }
            }
            let is_variable = |name: &Ident| {
                let (body, word) = (&self.function.body, &*name.to_string());
                is_argument(name, arguments)
                    || mentions(body, &["let", word])
                    || mentions(body, &["let", "mut", word])
            };
            values::check(&ask.options, &is_variable, errors);
            let options = self.options.clone().overridden_by(ask.options.clone());
            errors.keep(values::delay_within_max(&options));
            lacks_instruction |= matches!(ask.sends, Sends::Arguments)
                && self.doc.is_none()
                && options.setting("prompt").is_none();
        }
        if lacks_instruction {
            errors.at(
                name,
                "this contract has no instruction: say what the model is to do in a `///` doc \
                 comment, or in `prompt`",
            );
        }
    }

    /// The compiler's own errors for these would not name the fix.
    fn check_answer(&self) -> syn::Result<()> {
        let mut answer = type_argument(self.output).map(|(_, answer)| answer);
        while let Some(ty) = answer {
            match ty {
                Type::ImplTrait(_) if self.body.is_none() => {
                    bail!(ty, "a model cannot produce an `impl Trait`: name the answer's type");
                }
                Type::Reference(_) => {
                    bail!(
                        ty,
                        "an answer cannot borrow: use an owned type, as `String` is for `&str`"
                    );
                }
                _ => {}
            }
            let held = type_argument(ty).filter(|(name, _)| *name == "Option" || *name == "Vec");
            answer = held.map(|(_, inner)| inner);
        }
        Ok(())
    }

    fn check_pre_remedy(&self, own: &Options, hooks: Hooks<'_>, errors: &mut Errors) {
        let Some(Switch { name, on: true }) = &self.options.pre_remedy else { return };
        if self.options.pre.is_empty() && hooks.get("pre").is_none() {
            // A block's `pre_remedy` may be meant for its other methods.
            if own.pre_remedy.is_some() {
                errors.at(name, NEEDS_PRE);
            }
            return;
        }
        if self.sent.is_empty() {
            errors.at(name, "`pre_remedy` has no argument to repair: remove it");
        }
        for argument in self.sent.iter().filter(|argument| mentions(&argument.ty, &["&"])) {
            let name = &argument.name;
            errors.at(
                &argument.ty,
                format!(
                    "`pre_remedy` cannot rebuild a borrowed argument from a reply: give `{name}` \
                     a type that owns its data, or leave it out with `skip({name})`"
                ),
            );
        }
    }
}

fn is_argument(name: &Ident, arguments: &[Argument]) -> bool {
    arguments.iter().any(|argument| argument.name == *name)
}

fn is_on(switch: Option<&Switch>) -> bool {
    switch.is_some_and(|switch| switch.on)
}

fn output(function: &Function) -> syn::Result<&Type> {
    let sig = &function.sig;
    if !function.is_async() {
        bail!(sig.fn_token, "a contract waits for a model: write `async fn`");
    }
    let message =
        "a contract returns a `Result` of what the model must produce: add `-> Result<T>`";
    let output = function.output();
    let output = output.filter(|ty| !matches!(ty, Type::Tuple(unit) if unit.elems.is_empty()));
    output.ok_or_else(|| syn::Error::new_spanned(&sig.ident, message))
}

/// The skipped arguments, and the rest.
fn split(
    function: &Function,
    options: &Options,
    known: &[Argument],
    errors: &mut Errors,
) -> (Vec<Argument>, Vec<Argument>) {
    let skip: &[Ident] = options.skip.as_deref().unwrap_or_default();
    let names: Vec<_> = known.iter().map(|argument| argument.name.to_string()).collect();
    for name in skip.iter().filter(|name| !names.contains(&name.to_string())) {
        errors.at(
            name,
            format!("no argument is named `{name}`; {}", suggest(&name.to_string(), &names)),
        );
    }
    function.arguments().into_iter().partition(|argument| skip.contains(&argument.name))
}

fn unseen_hooks(function: &Function, options: &Options, hooks: Hooks<'_>) -> Vec<&'static str> {
    if !function.is_forward() || function.sig.receiver().is_none() {
        return Vec::new();
    }
    let (pre, post, body) = (&options.pre, &options.post, &function.body);
    let checks = quote!(#(#pre)* #(#post)*);
    let code = quote!(#checks #body);
    let is_called = |name| {
        mentions(&code, &["self", ".", name])
            || mentions(&code, &["Self", ":", ":", name])
            || mentions(&checks, &[":", ":", name])
    };
    let unseen = ["pre", "act", "post"].into_iter();
    unseen.filter(|name| hooks.get(name).is_none() && !is_called(name)).collect()
}
