//! Checks and hooks, run in place. Handing an async closure that borrows an argument to the
//! runtime would cost the future its `Send`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprClosure, ReturnType, Type};

use super::types::return_type_hint;
use super::{Expander, code};
use crate::check::{Callee, HookPath, Invocation, Operand};
use crate::tokens::{blame, located};

impl Expander<'_> {
    pub(super) fn pre(&self) -> Option<TokenStream> {
        if self.contract.pre.is_empty() {
            return None;
        }
        let (private, allow) = (self.private(), self.allow_underscore());
        let (mutable, result) = if self.contract.repairs_input() {
            let fixed = self.contract.sent.iter().filter(|a| !a.is_mut).map(|a| &a.name);
            (code!(#(#allow let mut #fixed = #fixed;)*), self.repair_input())
        } else {
            let checks = self.checks(&self.contract.pre, false);
            let result = code!({
                let __timer = __call.time(#private::Phase::Pre);
                let mut __verdict = #private::Verdict::new();
                #checks
                __call.precondition(__verdict)
            });
            (TokenStream::new(), result)
        };
        let failure = self.returned(&code!(::core::result::Result::Err(__error)));
        Some(code! {
            #mutable
            #allow
            let __passed = #result;
            if let ::core::result::Result::Err(__error) = __passed {
                return #failure;
            }
        })
    }

    /// Runs `pre` on the arguments, and then on each repair of them, until it passes.
    fn repair_input(&self) -> TokenStream {
        let private = self.private();
        let checks = self.checks(&self.contract.pre, true);
        let (mut records, mut updates) = (TokenStream::new(), TokenStream::new());
        for argument in &self.contract.sent {
            let (name, label) = (&argument.name, argument.label());
            records.extend(quote_spanned!(blame(name)=> .with(#label, &#name)));
            updates.extend(quote_spanned!(blame(name)=> __ask.update(#label, &mut #name);));
        }
        code! {
            async {
                let mut __ask = #private::PreRemedy::new(__call, &__options);
                loop {
                    let mut __verdict = #private::Verdict::new();
                    #checks
                    if __ask.accepts(__verdict, || #private::ArgumentValues::new() #records)? {
                        break #private::Result::<()>::Ok(());
                    }
                    __ask.next().await?;
                    #updates
                }
            }
            .await
        }
    }

    /// Adds each outcome to `__verdict`. Those `in_ask` are bound by the timeout of `__ask`.
    pub(super) fn checks(&self, checks: &[Invocation], in_ask: bool) -> TokenStream {
        let statements = checks.iter().map(|check| {
            let Invocation { source, span, is_async, .. } = check;
            let (call, private) = (self.invoke(check), self.private_at(*span));
            let judge = Ident::new(if *is_async { "awaiting" } else { "checking" }, *span);
            let judging = quote_spanned!(*span=> #judge(&mut __verdict, #source, __outcome));
            let judging = if let Callee::Closure(_) = check.callee {
                // A glob, since `Inferred` alone would be an unused import for some closures.
                code!({ use #private::*; #judging.inferred() })
            } else {
                code!(#private::#judging)
            };
            let judged = if in_ask {
                code!(__ask.in_time(::core::pin::pin!(#judging)).await?)
            } else {
                code!(#judging.await)
            };
            let allow = self.allow_underscore();
            code!({ #allow let __outcome = #call; #judged; })
        });
        statements.collect()
    }

    pub(super) fn invoke(&self, invocation: &Invocation) -> TokenStream {
        let Invocation { callee, operands, span, .. } = invocation;
        match callee {
            Callee::Closure(closure) => inline(closure, operands, &self.private()),
            Callee::Function(function) => {
                let operands = operands.iter().map(|operand| borrow(operand, *span));
                quote_spanned!(*span=> #function(#(#operands),*))
            }
            Callee::Hook { hook: HookPath { path, receiver }, types, is_act } => {
                let operands =
                    operands.iter().zip(types).map(|(operand, ty)| self.pass(operand, ty, *is_act));
                let operands = receiver.clone().into_iter().chain(operands);
                quote_spanned!(blame(path)=> #path(#(#operands),*))
            }
        }
    }

    /// `operand`, for a hook's parameter of type `ty`.
    fn pass(&self, operand: &Operand, ty: &Type, may_move: bool) -> TokenStream {
        let span = blame(ty);
        let (borrowed, private) = (borrow(operand, span), self.private_at(span));
        match (ty, operand) {
            (Type::Reference(ty), _) if ty.mutability.is_none() => borrowed,
            (Type::Reference(_), Operand::Argument(argument)) if !argument.is_reference() => {
                let name = located(&argument.name, span);
                quote_spanned!(span=> &mut #name)
            }
            (_, Operand::Argument(argument)) if may_move || argument.is_reference() => {
                located(&argument.name, span).into_token_stream()
            }
            _ => quote_spanned!(span=> #private::copied(#borrowed)),
        }
    }
}

/// One shared reference to `operand`, even if it is a reference already.
fn borrow(operand: &Operand, span: Span) -> TokenStream {
    match operand {
        Operand::Answer => quote_spanned!(span=> &__answer),
        Operand::Acted => quote_spanned!(span=> __acted),
        Operand::Argument(argument) => {
            let name = located(&argument.name, span);
            let deref = argument.is_reference().then(|| quote_spanned!(span=> *));
            quote_spanned!(span=> &#deref #name)
        }
    }
}

/// The closure's body, with its parameters bound by `let`, which gives them their types.
fn inline(closure: &ExprClosure, operands: &[Operand], private: &TokenStream) -> TokenStream {
    let ExprClosure { asyncness, inputs, output, body, .. } = closure;
    let (patterns, values) = (inputs.iter(), inputs.iter().zip(operands));
    let values = values.map(|(pattern, operand)| borrow(operand, blame(pattern)));
    // All are evaluated first, since one parameter may have the name of another's argument.
    let names: Vec<_> = inputs
        .iter()
        .enumerate()
        .map(|(i, p)| Ident::new(&format!("__operand{i}"), blame(p)))
        .collect();
    let bindings = code!(#(let #names = #values;)* #(let #patterns = #names;)*);
    let body = match &**body {
        Expr::Block(block) if block.label.is_none() && block.attrs.is_empty() => {
            let statements = &block.block.stmts;
            code!({ #(#statements)* })
        }
        body => code!((#body)),
    };
    match (asyncness, output) {
        (None, _) => code!(#private::call(|| #output { #bindings #body })),
        (Some(_), ReturnType::Default) => code!(async { #bindings #body }),
        (Some(_), ReturnType::Type(_, output)) => {
            let hint = return_type_hint(output);
            code!(async { #hint #bindings #body })
        }
    }
}
