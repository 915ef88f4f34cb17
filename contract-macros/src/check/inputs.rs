//! Ties each check and hook to the values that it takes.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprClosure, Pat, Type};

use super::block::{HookPath, callee};
use crate::errors::{Errors, bail, list};
use crate::parse::{Argument, Function, ungrouped};
use crate::tokens::{blame, source_text};

/// A call of a check or a hook.
pub(crate) struct Invocation {
    pub(crate) callee: Callee,
    pub(crate) operands: Vec<Operand>,
    /// What the model and the report know it by.
    pub(crate) source: String,
    /// Where a wrong return type is to be blamed.
    pub(crate) span: Span,
    /// Whether it is written `async`. Others may give a future too.
    pub(crate) is_async: bool,
}

/// The `act` hook.
pub(crate) struct Act<'a> {
    pub(crate) invocation: Invocation,
    pub(crate) output: &'a Type,
}

pub(crate) enum Callee {
    Closure(Box<ExprClosure>),
    Function(TokenStream),
    Hook {
        hook: HookPath,
        /// Of its parameters.
        types: Vec<Type>,
        /// Only `act` may take an argument for itself.
        is_act: bool,
    },
}

#[derive(Clone)]
pub(crate) enum Operand {
    Answer,
    /// What `act` gave.
    Acted,
    Argument(Box<Argument>),
}

/// The values that a contract can offer.
pub(super) struct Inputs<'a> {
    pub(super) function: &'a Function,
    pub(super) sent: &'a [Argument],
    pub(super) has_act: bool,
}

impl Inputs<'_> {
    /// The checks of `stage`, which is `pre` or `post`: the option's, then the hook.
    pub(super) fn checks(
        &self,
        stage: &str,
        checks: &[Expr],
        hook: Option<&Function>,
        errors: &mut Errors,
    ) -> Vec<Invocation> {
        let checks = checks.iter().map(|check| self.check(stage, check));
        let hook = hook.map(|hook| self.hook(hook, "Result<(), Violation>").map(|(hook, _)| hook));
        checks.chain(hook).filter_map(|check| errors.keep(check)).collect()
    }

    pub(super) fn act<'f>(&self, act: &'f Function) -> syn::Result<Act<'f>> {
        let (invocation, output) = self.hook(act, "Result<T>")?;
        Ok(Act { invocation, output })
    }

    fn check(&self, stage: &str, check: &Expr) -> syn::Result<Invocation> {
        let (source, span) = (source_text(check), blame(check));
        let function = match check {
            Expr::Closure(closure) => return self.closure(stage, closure, source),
            Expr::Path(path) => path.to_token_stream(),
            Expr::Call(_) | Expr::Field(_) | Expr::Macro(_) => {
                quote_spanned!(span=> (#check))
            }
            _ => {
                let closure = if stage == "post" { "|answer| …" } else { "|| …" };
                bail!(
                    check,
                    "a check is a function's path or a closure: write `{stage} = {closure}`"
                );
            }
        };
        let operands = match stage {
            "post" => vec![Operand::Answer],
            _ => operands(&self.function.arguments()),
        };
        Ok(Invocation {
            callee: Callee::Function(function),
            operands,
            source,
            span,
            is_async: false,
        })
    }

    fn closure(
        &self,
        stage: &str,
        closure: &ExprClosure,
        source: String,
    ) -> syn::Result<Invocation> {
        let ExprClosure { asyncness, inputs_begin, inputs, inputs_end, body, .. } = closure;
        let Some(operands) = self.operands(stage, &Vec::from_iter(inputs)) else {
            bail!(quote!(#inputs_begin #inputs #inputs_end), "this closure {}", self.usage(stage));
        };
        let callee = Callee::Closure(Box::new(closure.clone()));
        Ok(Invocation {
            callee,
            operands,
            source,
            span: blame(body),
            is_async: asyncness.is_some(),
        })
    }

    fn hook<'f>(&self, hook: &'f Function, usual: &str) -> syn::Result<(Invocation, &'f Type)> {
        let (name, stage) = (&hook.sig.ident, hook.name());
        let Some(output) = hook.output() else {
            bail!(name, "the `{name}` hook returns nothing: add `-> {usual}`");
        };
        let parameters: Vec<_> = hook.parameters().map(|parameter| &*parameter.pat).collect();
        let Some(operands) = self.operands(&stage, &parameters) else {
            bail!(name, "the `{name}` hook {}", self.usage(&stage));
        };
        let types: Vec<_> = hook.parameters().map(|p| ungrouped(&p.ty).clone()).collect();
        for (operand, ty) in operands.iter().zip(&types) {
            let is_mut = matches!(ty, Type::Reference(ty) if ty.mutability.is_some());
            if is_mut && !matches!(operand, Operand::Argument(_)) {
                bail!(
                    ty,
                    "`post` only looks at this value: take it by `&`, and change the answer in \
                     the body of `forward`"
                );
            }
        }
        // A `bool` says nothing to the model, and neither does the hook's name.
        let is_bool = matches!(ungrouped(output), Type::Path(ty) if ty.path.is_ident("bool"));
        let source = if is_bool { source_text(&hook.body) } else { stage };
        let path = callee(hook, self.function, blame(name))?;
        let callee = Callee::Hook { hook: path, types, is_act: name == "act" };
        Ok((
            Invocation { callee, operands, source, span: blame(output), is_async: hook.is_async() },
            output,
        ))
    }

    fn operands(&self, stage: &str, parameters: &[&Pat]) -> Option<Vec<Operand>> {
        if stage != "post" {
            return self.arguments(parameters);
        }
        let rest = match parameters.split_first()?.1 {
            [] => Vec::new(),
            [_] if self.has_act => vec![Operand::Acted],
            _ if self.has_act => return None,
            rest => self.arguments(rest)?,
        };
        Some([vec![Operand::Answer], rest].concat())
    }

    /// The arguments that `parameters` name, or else all of them, or all that are sent, in order.
    /// A parameter that has one argument's name never gets another's value.
    fn arguments(&self, parameters: &[&Pat]) -> Option<Vec<Operand>> {
        let all = self.function.arguments();
        let named: Vec<_> = parameters.iter().map(|parameter| namesake(parameter, &all)).collect();
        let fits = |choice: &&[Argument]| {
            let agrees = |(named, chosen): (&Option<Argument>, &Argument)| {
                named.as_ref().is_none_or(|named| named.name == chosen.name)
            };
            choice.len() == named.len() && named.iter().zip(*choice).all(agrees)
        };
        let by_name: Vec<_> = named.iter().flatten().cloned().collect();
        [&by_name[..], &all, self.sent].into_iter().find(fits).map(operands)
    }

    fn usage(&self, stage: &str) -> String {
        let all = self.function.arguments();
        let arguments = list(all.iter().map(|argument| &argument.name));
        let arguments = format!("the arguments ({arguments}): all in order, or some by name");
        match (stage, all.is_empty()) {
            ("post", _) if self.has_act => {
                "must take the answer, and may then take what `act` gives".into()
            }
            ("post", true) => "must take the answer, and nothing else".into(),
            ("post", false) => format!("must take the answer, and may then take {arguments}"),
            (_, true) => "can take nothing, since the contract has no arguments".into(),
            (_, false) => format!("must take {arguments}"),
        }
    }
}

fn operands(arguments: &[Argument]) -> Vec<Operand> {
    arguments.iter().map(|argument| Operand::Argument(Box::new(argument.clone()))).collect()
}

/// The argument that has the name of `parameter`, but for a `_` that marks either as unused.
fn namesake(parameter: &Pat, arguments: &[Argument]) -> Option<Argument> {
    let name = match parameter {
        Pat::Ident(binding) => binding.ident.unraw().to_string(),
        Pat::Type(typed) => return namesake(&typed.pat, arguments),
        _ => return None,
    };
    let alike = |a: &&Argument| a.label().trim_start_matches('_') == name.trim_start_matches('_');
    arguments.iter().filter(alike).min_by_key(|argument| argument.label() != name).cloned()
}
