//! Programs that must compile, with no warning from the compiler or from clippy.
#![deny(warnings)]

pub mod delays;
pub mod names;
pub mod strict_lints;
