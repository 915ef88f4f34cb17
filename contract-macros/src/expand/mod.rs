//! A [`Contract`] to code. In outline:
//!
//! ```text
//! async fn name(text: &str) -> R {
//!     let call = &Call::enter(module_path!(), "name");
//!     let result = call.run(async move {
//!         let text = text;
//!         let options = Options::new(doc).tries(..);
//!         /* pre, act */
//!         { /* the body, with each ask! expanded */ }
//!     }, |error| Err(error.into())).await;
//!     result.reported(call)
//! }
//! ```

mod ask;
mod checks;
mod fallback;
mod settings;
mod signature;
mod types;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

pub(crate) use fallback::fallback;
pub(crate) use types::{inferred, runtime_path};

use crate::check::Contract;
use crate::parse::Function;
use crate::tokens::{blame, mentions};

/// `quote!` for code whose variables neither see nor hide the user's.
macro_rules! code {
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}
pub(crate) use code;

pub(crate) fn expand(contract: &Contract<'_>) -> Function {
    let expander = Expander { contract };
    let mut function = contract.function.clone();
    let arguments = signature::rebind(&mut function);
    let (private, hint) = (expander.private(), types::return_type_hint(&expander.output()));
    let name = function.full_name();

    let unseen_hooks = expander.unseen_hooks();
    let skipped = contract.skipped.iter().map(|argument| {
        let (name, allow) = (&argument.name, signature::allow_underscore([argument]));
        code!(#allow let _ = &#name;)
    });
    let options = expander.attribute_options();
    let pre = expander.pre();
    let act = expander.act();
    let body = expander.body();
    let failed = expander.failed();
    let mut result = code! {
        __call.run(async move {
            #hint
            #arguments
            #(#skipped)*
            #unseen_hooks
            #options
            #pre
            #act
            #body
        }, |__error| #failed)
        .await
    };
    if contract.may_fail_by_itself() {
        let reported = expander.project(expander.output(), "Returns", "reported");
        result = code!(#reported(#result, __call));
    }
    let run = code!(let __call = &#private::Call::enter(::core::module_path!(), #name); #result);
    function.body = Some(match function.boxed {
        Some(_) => code!(::std::boxed::Box::pin(async move { #run })),
        None => run,
    });
    function
}

/// A hook's signature is prescribed, as a trait method's is, so it is spared the same lints.
pub(crate) fn hook(hook: &Function) -> TokenStream {
    code! {
        #[allow(
            clippy::trivially_copy_pass_by_ref,
            clippy::unnecessary_wraps,
            clippy::unused_async,
            clippy::unused_self
        )]
        #hook
    }
}

struct Expander<'a> {
    contract: &'a Contract<'a>,
}

impl Expander<'_> {
    fn private(&self) -> TokenStream {
        self.private_at(Span::mixed_site())
    }

    fn private_at(&self, span: Span) -> TokenStream {
        runtime_path(self.contract.options.runtime.as_ref(), span)
    }

    /// The function's own result, from the runtime's.
    fn returned(&self, result: &TokenStream) -> TokenStream {
        let (private, output) = (self.private(), self.output());
        let error = self.project(&output, "Returns", "Error");
        code!(#private::returned::<#output, #error, _>(#result))
    }

    /// The function's own result, from `__error`. Only inference can name an `impl Trait` in it.
    fn failed(&self) -> TokenStream {
        let (private, error) = (self.private(), code!(::core::result::Result::Err(__error)));
        if mentions(self.contract.output, &["impl"]) {
            code!(#private::returned(#error))
        } else {
            self.returned(&error)
        }
    }

    fn body(&self) -> TokenStream {
        let Contract { function, body, asks, .. } = self.contract;
        let Some(body) = body else {
            let ask = asks.iter().map(|site| self.only_ask(site));
            return self.returned(&code!(#(#ask)*.await));
        };
        let outer_scope = self.outer_scope();
        let body = body.fill(asks.iter().map(|site| self.ask_in_body(site)));
        let body = quote_spanned!(Span::mixed_site().located_at(function.end)=> { #body });
        code! {
            let __options = &__options;
            #outer_scope
            #body
        }
    }

    fn act(&self) -> Option<TokenStream> {
        let invocation = &self.contract.act.as_ref()?.invocation;
        let (span, call) = (invocation.span, self.invoke(invocation));
        let (private, output) = (self.private_at(span), self.output());
        let (allow, wait) = (self.allow_underscore(), invocation.is_async.then(|| code!(.await)));
        Some(quote_spanned! {span=>
            let __timer = __call.time(#private::Phase::Act);
            #allow
            let __acted = #call #wait;
            ::core::mem::drop(__timer);
            let __acted = &match #private::acted(__acted) {
                ::core::result::Result::Ok(__acted) => __acted,
                ::core::result::Result::Err(__error) => {
                    return #private::act_failed::<#output, _>(__error);
                }
            };
        })
    }

    /// Fails to compile if the type has such a hook: its own method wins over the trait's constant.
    fn unseen_hooks(&self) -> Option<TokenStream> {
        let Contract { function, unseen_hooks, .. } = self.contract;
        let span = blame(&function.sig.ident);
        let private = self.private_at(span);
        let hooks = unseen_hooks.iter().map(|hook| Ident::new(hook, span));
        (!unseen_hooks.is_empty()).then(|| {
            quote_spanned! {span=> {
                use #private::NoHooks as _;
                #(enum #hooks {} #private::absent::<#hooks>(&Self::#hooks);)*
            }}
        })
    }

    fn allow_underscore(&self) -> Option<TokenStream> {
        signature::allow_underscore(self.contract.sent.iter().chain(&self.contract.skipped))
    }
}
