//! Options, as calls of the runtime's setters.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::visit::{self, Visit};
use syn::{Expr, Type};

use super::types::inferred;
use super::{Expander, code};
use crate::check::Act;
use crate::parse::{Kind, Sends, Setting, bare, elements, type_argument};
use crate::tokens::blame;

/// What the examples among some options stand for.
#[derive(Clone, Copy)]
pub(super) struct Exchange {
    pub(super) sends_arguments: bool,
    pub(super) graceful: bool,
}

impl Expander<'_> {
    pub(super) fn attribute_options(&self) -> TokenStream {
        let (contract, private) = (self.contract, self.private());
        let doc = contract.doc.as_ref().map_or_else(|| code!(""), ToTokens::to_token_stream);
        let exchange = Exchange {
            sends_arguments: contract.asks.iter().any(|s| matches!(s.ask.sends, Sends::Arguments)),
            graceful: contract.asks.iter().all(|site| self.asks_for_inner(site)),
        };
        let setters = self.setters(&contract.options.settings, exchange);
        code!(let __options = #private::options(#doc) #setters;)
    }

    pub(super) fn setters(&self, settings: &[Setting], exchange: Exchange) -> TokenStream {
        let setter = |Setting { name, kind, value }: &Setting| {
            let span = blame(value);
            let (name, private) = (Ident::new(&name.to_string(), span), self.private_at(span));
            let read = |reader, operand| {
                let reader = Ident::new(reader, span);
                quote_spanned!(span=> #private::#reader(#operand))
            };
            // Borrowed, so that a field or an argument can be used and still be there afterwards.
            let (borrowed, copied) = (quote_spanned!(span=> &(#value)), value.to_token_stream());
            let value = match kind {
                Kind::Count => read("count", copied),
                Kind::Seed | Kind::Flag => copied,
                Kind::Effort => read("effort", borrowed),
                Kind::Number => read("number", copied),
                Kind::Time => read("seconds", copied),
                Kind::Jitter => read("jitter", copied),
                Kind::Model => read("model", borrowed),
                Kind::Text => read("text", borrowed),
                Kind::Schema => read("schema", borrowed),
                Kind::Examples => self.examples(value, exchange),
                Kind::Tools => self.tools(value),
            };
            quote_spanned!(span=> .#name(#value))
        };
        settings.iter().map(setter).collect()
    }

    fn tools(&self, list: &Expr) -> TokenStream {
        let private = self.private();
        let tools = elements(list).into_iter().map(|tool| match tool {
            Expr::Path(path) => {
                let private = self.private_at(blame(path));
                quote_spanned! {blame(path)=> {
                    use #private::by_path::*;
                    use #path as __Tool;
                    __declared::<__Tool, _>(__Tool)
                }}
            }
            Expr::Field(field) => quote_spanned!(blame(field)=> &#field),
            value => value.to_token_stream(),
        });
        code!(#private::Toolbox::new() #(.with(#tools))*)
    }

    fn examples(&self, list: &Expr, exchange: Exchange) -> TokenStream {
        let span = blame(list);
        let private = self.private_at(span);
        // Asking only for a `str` lets a literal stand for a `String`, but would mislead an `.into()`.
        let lenient = |ty: &Type| {
            let is_string = matches!(ty, Type::Path(ty) if ty.path.is_ident("String"));
            (is_string && !converts_a_member(list)).then(|| quote_spanned!(span=> str))
        };
        let referent = |ty: Option<&Type>| match ty {
            Some(Type::Reference(reference)) => inferred(&reference.elem).into_token_stream(),
            Some(ty) => lenient(ty).unwrap_or_else(|| inferred(ty).into_token_stream()),
            None => quote_spanned!(span=> _),
        };
        let input = match &self.contract.act {
            _ if !exchange.sends_arguments => {
                quote_spanned!(span=> ::core::clone::Clone::clone(__input))
            }
            Some(act @ Act { output, .. }) => {
                let ty = type_argument(output).and_then(|(_, ty)| lenient(ty));
                let ty = ty.unwrap_or_else(|| self.value_of(&inferred(output)));
                let input = self.send_acted(act, "__input");
                let ty = reference(&ty);
                quote_spanned!(span=> { let __input: #ty = __input; #input })
            }
            None => {
                let sent = &self.contract.sent;
                let names: Vec<_> = sent
                    .iter()
                    .map(|a| Ident::new(&format!("__example_{}", a.label()), span))
                    .collect();
                let types = sent.iter().map(|argument| reference(&referent(argument.ty.as_ref())));
                let input = self.send(&names);
                quote_spanned! {span=> {
                    let (#(#names),*) = __input;
                    #(let #names: #types = #names;)*
                    #input
                }}
            }
        };
        let mut answer = type_argument(self.contract.output);
        if exchange.graceful {
            answer = answer.and_then(|(_, option)| type_argument(option));
        }
        let answer = answer.and_then(|(_, ty)| lenient(ty));
        let answer = reference(&answer.unwrap_or_else(|| self.answer_type(exchange.graceful)));
        let list = match bare(list) {
            Expr::Field(field) => quote_spanned!(span=> #field.iter()),
            _ => list.to_token_stream(),
        };
        quote_spanned! {span=>
            #private::examples(#list, |__input, __answer| {
                let __answer: #answer = __answer;
                #private::example(#input, __answer)
            })
        }
    }
}

fn reference(ty: &TokenStream) -> TokenStream {
    quote_spanned!(blame(ty)=> &#ty)
}

/// Whether some tuple in `list` has a member such as `"text".into()`, whose type is to be inferred.
fn converts_a_member(list: &Expr) -> bool {
    struct Found(bool);
    impl Visit<'_> for Found {
        fn visit_expr_tuple(&mut self, tuple: &syn::ExprTuple) {
            let converts =
                |member: &Expr| matches!(member, Expr::MethodCall(call) if call.method == "into");
            self.0 |= tuple.elems.iter().any(converts);
            visit::visit_expr_tuple(self, tuple);
        }

        fn visit_macro(&mut self, syn::Macro { tokens, .. }: &syn::Macro) {
            if let Ok(elements) = syn::parse2(code!([#tokens])) {
                self.visit_expr(&elements);
            }
        }
    }
    let mut found = Found(false);
    found.visit_expr(list);
    found.0
}
