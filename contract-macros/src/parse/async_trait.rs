//! Recovers the method that the user wrote from what an outer `#[async_trait]` has made of it:
//!
//! ```text
//! fn name(&self, n: u8) -> Pin<Box<dyn Future<Output = R> + ..>> {
//!     Box::pin(async move { ..; let __self = self; let mut n = n; let __ret: R = { BODY }; __ret })
//! }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::Visit;
use syn::{Expr, FnArg, Pat, ReceiverKind, Stmt, Type};

use super::Function;
use crate::tokens::{is_word, mentions, replace};

impl Function {
    /// Undoes all but the return type. Any other function stays as it is.
    pub(crate) fn unboxed(mut self) -> Self {
        if self.sig.asyncness.is_some() || !mentions(&self.sig.generics, &["'", "async_trait"]) {
            return self;
        }
        self.boxed = self.output().and_then(future_output);
        let statements = self.body.clone().and_then(boxed_statements);
        for statement in statements.unwrap_or_default() {
            if let Stmt::Local(syn::Local { pat, init: Some(init), .. }) = statement {
                self.restore(pat, &init.expr);
            }
        }
        self
    }

    fn restore(&mut self, pat: Pat, value: &Expr) {
        if let (Pat::Type(_), Expr::Block(body)) = (&pat, value) {
            let statements = &body.block.stmts;
            self.body = Some(replace(quote!(#(#statements)*), &|token| {
                is_word(token, "__self").then(|| Ident::new("self", token.span()).to_token_stream())
            }));
            return;
        }
        for input in &mut self.sig.inputs {
            match (input, &pat) {
                (FnArg::Receiver(receiver), Pat::Ident(binding))
                    if binding.ident == "__self"
                        && !matches!(receiver.kind, ReceiverKind::Reference(..)) =>
                {
                    receiver.mutability = binding.mutability;
                }
                (FnArg::Typed(parameter), _) => {
                    let Pat::Ident(name) = &*parameter.pat else { continue };
                    let name = name.ident.to_string();
                    if mentions(value, &[&name]) {
                        let was_wildcard = name.starts_with("__arg") && mentions(&pat, &[&name]);
                        *parameter.pat = if was_wildcard { syn::parse_quote!(_) } else { pat };
                        return;
                    }
                }
                _ => {}
            }
        }
    }
}

fn future_output(boxed: &Type) -> Option<Type> {
    struct Output(Option<Type>);
    impl Visit<'_> for Output {
        fn visit_assoc_type(&mut self, binding: &syn::AssocType) {
            self.0 = Some(binding.ty.clone());
        }
    }
    let mut output = Output(None);
    output.visit_type(boxed);
    output.0
}

fn boxed_statements(body: TokenStream) -> Option<Vec<Stmt>> {
    match syn::parse2::<syn::ExprCall>(body).ok()?.args.into_iter().next()? {
        Expr::Async(future) => Some(future.block.stmts),
        _ => None,
    }
}
