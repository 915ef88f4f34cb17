//! The `#[contract]` and `#[tool]` attributes. Use them through `contract-runtime`.
//!
//! A contract goes through `parse`, `check` and `expand`. What is generated only drives the
//! runtime, through its hidden `__private` module.

mod check;
mod contract;
mod errors;
mod expand;
mod parse;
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
