//! One `ask!`: its input and options, then the future that drives the runtime's loop.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::settings::Exchange;
use super::{Expander, code};
use crate::check::{Act, Site};
use crate::parse::Sends;
use crate::tokens::{blame, is_word, located, replace};

impl Expander<'_> {
    /// The `ask!` of a contract that has no body.
    pub(super) fn only_ask(&self, site: &Site) -> TokenStream {
        let (input, allow) = (self.sent(), self.allow_underscore());
        let future = self.future(site, &self.checks(&self.contract.post, true));
        code!(({ #allow let __input = #input; #future }))
    }

    /// A macro, defined ahead of the body, for the parts of an `ask!` that come from the attribute.
    /// Through it they see the arguments, even where the body has reused their names.
    pub(super) fn outer_scope(&self) -> TokenStream {
        let contract = self.contract;
        let sends_arguments = contract.asks.iter().any(|s| matches!(s.ask.sends, Sends::Arguments));
        let input = sends_arguments.then(|| self.sent()).into_iter();
        let post = (!contract.post.is_empty()).then(|| {
            let (post, locals) =
                (self.checks(&contract.post, true), ["__ask", "__answer", "__verdict"]);
            let post = replace(post, &|token| {
                let is_local = locals.iter().any(|local| is_word(token, local));
                is_local.then(|| quote_spanned!(token.span()=> $#token))
            });
            code!((post $__ask:ident $__answer:ident $__verdict:ident) => { #post };)
        });
        if !sends_arguments && post.is_none() {
            return TokenStream::new();
        }
        code!(
            macro_rules! __contract { #((input) => { #input };)* #post }
        )
    }

    pub(super) fn ask_in_body(&self, site: &Site) -> TokenStream {
        let span = blame(&site.ask.name);
        let (private, allow) = (self.private_at(span), self.allow_underscore());
        let input = match &site.ask.sends {
            Sends::Arguments => code!(__contract!(input)),
            Sends::Text(text) => quote_spanned!(span=> ::std::format!(#text)),
            Sends::Prompt(prompt) => quote_spanned!(span=> #private::prompt(#prompt)),
        };
        let exchange = Exchange {
            sends_arguments: matches!(site.ask.sends, Sends::Arguments),
            graceful: self.asks_for_inner(site),
        };
        let setters = self.setters(&site.ask.options.settings, exchange);
        let mut checks = TokenStream::new();
        if !self.contract.post.is_empty() {
            checks.extend(code!(__contract!(post __ask __answer __verdict);));
        }
        checks.extend(self.checks(&site.post, true));
        let future = self.future(site, &checks);
        // The input is made at once, as a function's argument is, so the future borrows none of it.
        quote_spanned! {span=> ({
            #allow
            let __input = #input;
            let __options = ::core::clone::Clone::clone(__options) #setters;
            #future
        })}
    }

    /// Whether the model is asked for the `T` of a declared `Option<T>`.
    pub(super) fn asks_for_inner(&self, site: &Site) -> bool {
        self.contract.is_graceful() || site.ask.options.graceful.as_ref().is_some_and(|g| g.on)
    }

    fn future(&self, site: &Site, checks: &TokenStream) -> TokenStream {
        let span = blame(&site.ask.name);
        let (private, inner) = (self.private_at(span), self.asks_for_inner(site));
        let answer = self.answer_type(inner);
        let start = quote_spanned!(span=> #private::start::<#answer>());
        let operands = code!(__call, __options, ::core::convert::Into::into(__input));
        // Each form spans from `ask` to its parentheses, so that a hint to add `.await` lands there.
        let end = span.located_at(site.ask.end);
        let (head, tail) = if checks.is_empty() {
            (quote_spanned!(span=> #private::answer), quote_spanned!(end=> (#start, #operands)))
        } else {
            let block = quote_spanned! {end=> {
                let mut __ask = #start(#operands)?;
                loop {
                    let __answer = __ask.next().await?;
                    let mut __verdict = #private::Verdict::new();
                    #checks
                    if __ask.accepts(__verdict)? {
                        break #private::Result::<_>::Ok(__answer);
                    }
                }
            }};
            (quote_spanned!(span=> async), block)
        };
        if !inner {
            return code!(#head #tail);
        }
        let graceful = site.ask.options.graceful.as_ref().is_none_or(|graceful| graceful.on);
        let declared = self.answer_type(false);
        let wrap = quote_spanned!(span=> #private::from_option::<#declared, _>());
        quote_spanned!(end=> #private::optional(#head #tail, #graceful, #wrap))
    }

    /// What `ask!()` sends.
    fn sent(&self) -> TokenStream {
        match &self.contract.act {
            Some(act) => self.send_acted(act, "__acted"),
            None => self.send(self.contract.sent.iter().map(|argument| &argument.name)),
        }
    }

    /// The user turn for a `variable` that refers to what `act` gives.
    pub(super) fn send_acted(&self, act: &Act<'_>, variable: &str) -> TokenStream {
        let span = act.invocation.span;
        let (private, variable) = (self.private_at(span), Ident::new(variable, span));
        quote_spanned!(span=> #private::send_acted(#variable))
    }

    /// The user turn for `variables` that hold the arguments which are sent.
    pub(super) fn send<'v>(&self, variables: impl IntoIterator<Item = &'v Ident>) -> TokenStream {
        let private = self.private();
        let mut arguments = code!(#private::Arguments::new());
        for (argument, variable) in self.contract.sent.iter().zip(variables) {
            let (span, label) = (blame(&argument.name), argument.label());
            let (private, variable) = (self.private_at(span), located(variable, span));
            arguments = quote_spanned!(span=> #private::send(#arguments, #label, &#variable));
        }
        arguments
    }
}
