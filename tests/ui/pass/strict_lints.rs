//! Generated code trips no lint, and needs none of the prelude's names.
#![forbid(unsafe_code, missing_docs, unused, unreachable_pub, nonstandard_style)]
#![deny(warnings, rust_2018_idioms, unused_qualifications, unused_results, trivial_casts)]
#![no_implicit_prelude]

use ::contract_runtime::{Result, contract, tool};
use ::std::string::String;

/// Look up an item.
#[tool]
pub async fn look_up(sku: &str) -> Result<usize> {
    Result::Ok(sku.len())
}

/// Count the words.
#[contract(skip(id), tools = [look_up], examples = [("one", 1)], pre = || !text.is_empty())]
pub async fn count(text: &str, id: u8) -> Result<u8>;

/// Answers questions.
pub struct Qa;

#[contract(pre_remedy, graceful, post = [|n| *n > 0, async |n| -> bool { *n < 9 }])]
impl Qa {
    fn pre(question: &str) -> bool {
        !question.is_empty()
    }

    fn act(question: &str) -> Result<usize> {
        question.find('?').ok_or_else(|| ::contract_runtime::Error::other("no question"))
    }

    /// Answer the question.
    pub async fn forward(
        &self,
        question: String,
        (a, _): (u8, u8),
    ) -> Result<::std::option::Option<u8>> {
        ask!().await
    }
}
