//! Programs that must compile, with no warning from the compiler or from clippy.
#![deny(warnings)]

extern crate contract_runtime as llm;

#[rustfmt::skip]
#[path = "../../downstream/src/common.rs"]
pub mod common;
pub mod delays;
pub mod names;
pub mod nesting;
#[rustfmt::skip]
#[path = "../../downstream/src/signatures.rs"]
pub mod signatures;
pub mod strict_lints;
