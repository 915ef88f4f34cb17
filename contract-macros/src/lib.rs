//! The `#[contract]` and `#[tool]` attributes. Use them through `contract-runtime`.
//!
//! A contract goes through `parse`, `check` and `expand`. What is generated only drives the
//! runtime, through its hidden `__private` module.

mod check;
mod contract;
mod errors;
mod expand;
mod parse;
mod tables;
mod tokens;
mod tool;

use proc_macro::TokenStream;

// The rest of both attributes' docs is on their re-exports, where examples can run.

/// Defined in `contract-macros`; import it from `contract-runtime`.
#[proc_macro_attribute]
pub fn contract(options: TokenStream, item: TokenStream) -> TokenStream {
    contract::contract(options.into(), item.into()).into()
}

/// Defined in `contract-macros`; import it from `contract-runtime`.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    tool::tool(options.into(), item.into()).into()
}

/// For the runtime: fails unless these are the attribute's own options of `Policy`.
#[doc(hidden)]
#[proc_macro]
pub fn assert_policy_options(names: TokenStream) -> TokenStream {
    tables::assert_policy_options(names.into()).into()
}

/// For the runtime: the providers that the attribute accepts, as an array of strings.
#[doc(hidden)]
#[proc_macro]
pub fn providers(_: TokenStream) -> TokenStream {
    tables::providers().into()
}
