//! A user's crate on edition 2021, with the runtime renamed and no other dependency.
//! `contract-ui` compiles the same modules on edition 2024.
#![deny(warnings)]

pub mod common;
pub mod signatures;
