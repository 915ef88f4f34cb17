//! Ties each check and hook to the values that it takes.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprClosure, Pat, Type};

use super::block::callee;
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
}

/// The `act` hook.
pub(crate) struct Act<'a> {
    pub(crate) invocation: Invocation,
    pub(crate) output: &'a Type,
    pub(crate) is_async: bool,
}

pub(crate) enum Callee {
    Closure(Box<ExprClosure>),
    Function(TokenStream),
    Hook {
        hook: TokenStream,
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
        Ok(Act { invocation, output, is_async: act.is_async() })
    }

    fn check(&self, stage: &str, check: &Expr) -> syn::Result<Invocation> {
        let (callee, operands) = match check {
            Expr::Closure(closure) => {
                let parameters: Vec<_> = closure.inputs.iter().collect();
                let Some(operands) = self.operands(stage, &parameters) else {
                    let (open, inputs) = (closure.inputs_begin, &closure.inputs);
                    let close = closure.inputs_end;
                    bail!(
                        quote::quote!(#open #inputs #close),
                        "this closure {}",
                        self.usage(stage)
                    );
                };
                (Callee::Closure(Box::new(closure.clone())), operands)
            }
            Expr::Path(_) | Expr::Call(_) | Expr::Field(_) | Expr::Macro(_) => {
                let operands = match stage {
                    "post" => vec![Operand::Answer],
                    _ => operands(&self.function.arguments()),
                };
                let mut function = TokenStream::new();
                syn::token::Paren(blame(check)).surround(&mut function, |f| check.to_tokens(f));
                let is_path = matches!(check, Expr::Path(_));
                (
                    Callee::Function(if is_path { check.to_token_stream() } else { function }),
                    operands,
                )
            }
            _ => {
                let closure = if stage == "post" { "|answer| …" } else { "|| …" };
                bail!(
                    check,
                    "a check is a function's path or a closure: write `{stage} = {closure}`"
                );
            }
        };
        let span = match check {
            Expr::Closure(closure) => blame(&closure.body),
            _ => blame(check),
        };
        Ok(Invocation { callee, operands, source: source_text(check), span })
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
                    "`post` only looks at this value: take it by `&`, and change the answer in the body of `forward`"
                );
            }
        }
        // A `bool` says nothing to the model, and neither does the hook's name.
        let is_bool = matches!(ungrouped(output), Type::Path(ty) if ty.path.is_ident("bool"));
        let source = if is_bool { source_text(&hook.body) } else { stage };
        let (hook, is_act) = (callee(hook, self.function, blame(name))?, name == "act");
        let callee = Callee::Hook { hook, types, is_act };
        Ok((Invocation { callee, operands, source, span: blame(output) }, output))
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
    fn arguments(&self, parameters: &[&Pat]) -> Option<Vec<Operand>> {
        let all = self.function.arguments();
        let named = parameters.iter().map(|parameter| {
            let name = name(parameter)?;
            all.iter().find(|argument| argument.label().trim_start_matches('_') == name).cloned()
        });
        let named = named.collect::<Option<Vec<_>>>();
        let choices = [named.as_deref(), Some(&all), Some(self.sent)];
        choices.into_iter().flatten().find(|choice| choice.len() == parameters.len()).map(operands)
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

/// A parameter's name, without the `_` that marks it as unused.
fn name(parameter: &Pat) -> Option<String> {
    use syn::ext::IdentExt;
    match parameter {
        Pat::Ident(binding) => {
            Some(binding.ident.unraw().to_string().trim_start_matches('_').into())
        }
        Pat::Type(typed) => name(&typed.pat),
        _ => None,
    }
}
