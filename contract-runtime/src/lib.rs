//! Make a language model deliver a function's declared return type.
//!
//! # A contract
//!
//! The doc comment is the instruction, the arguments are the input, and the return type is what
//! the model must give: any type with `Deserialize` and `JsonSchema`.
//!
//! ```
//! use contract_runtime::{CallExt, Result, contract, testing::Script};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Person {
//!     /// Full name, as written in the text.
//!     name: String,
//!     #[schemars(range(max = 120))]
//!     age: u8,
//! }
//!
//! /// Extract the person described in the text.
//! #[contract(tries = 2, post = |person| text.contains(&person.name))]
//! async fn extract(text: &str) -> Result<Person>;
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<()> {
//! let model = Script::new([
//!     r#"{"name": "Mary Lopez", "age": 34}"#,
//!     "Sorry! Here it is: {name: 'Maria Lopez', age: '34',}",
//! ]);
//! let (person, report) = extract("Maria Lopez is 34.").using(model).with_report().await;
//!
//! assert_eq!(person?.age, 34);
//! assert_eq!(report.attempts.len(), 2);
//! # Ok(()) }
//! ```
//!
//! The first answer failed `post`, so the model got a *remedy*: its answer, and what was wrong with
//! it. The second is not JSON, but has only one meaning, so it was repaired at no cost. After
//! `tries` remedies the call would have ended with an [`Error`], whose [`kind`](Error::kind) says why.
//!
//! `Option<T>` lets the model answer that there is nothing to find, and `String` asks for plain
//! text. [`contract`] lists every option, and shows impl blocks with their hooks.
//!
//! # A real model
//!
//! A contract takes its [`Model`] from [`using`](CallExt::using), else from its option
//! `model = "provider/name"`, else from the variable `CONTRACT_MODEL`. Keys come from each
//! provider's usual variable, such as `OPENAI_API_KEY`.
//!
//! The feature `openai`, which is on by default, builds the clients for `OpenAI` and the many servers
//! that speak its formats. `anthropic` and `gemini` build the others. [`model`] has the rest.
//!
//! [`Model::from_fn`] takes a client of your own. The model, not the contract, retries a failed
//! request, and after a 429 it slows all its calls to the rate that the provider allows.
//!
//! # With a body
//!
//! The function is then ordinary Rust, and the whole loop runs inside `ask!`. The body runs once,
//! so no remedy repeats its side effects. The same holds for a [`tool`].
//!
//! ```
//! # use contract_runtime::contract;
//! # async fn fetch(id: u64) -> anyhow::Result<String> { Ok(String::new()) }
//! /// Give the number of the invoice.
//! #[contract]
//! async fn invoice_number(id: u64) -> anyhow::Result<String> {
//!     let page = fetch(id).await?;
//!     Ok(ask!("{page}"; post = |number| page.contains(number)).await?)
//! }
//! ```
//!
//! # At the call site
//!
//! | [`CallExt`] | Gives |
//! |---|---|
//! | [`with_report`](CallExt::with_report) | A [`Report`] of each attempt, which [`Statistics`] adds up |
//! | [`with_policy`](CallExt::with_policy) | Options that are chosen at run time |
//! | [`within`](CallExt::within) | A [`Budget`] of tokens, money and time, over any number of calls |
//! | [`stream`](CallExt::stream) | The answer as it grows, and then the checked result |
//! | [`recorded`](CallExt::recorded) | A [`Recording`], for offline tests and jobs that resume |
//!
//! [`Contract`] runs the same loop without the attribute, and [`read`] is the reader alone.
#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod ask;
mod call;
mod check;
mod error;
pub mod options;
pub mod prompt;
mod recording;
mod remedy;
pub mod report;
mod scope;
pub mod testing;
pub mod tools;
mod trace;
mod util;

pub use call::{CallExt, Contract, Event, Events, Scoped, WithReport};
pub use check::Outcome;
pub use error::{Error, Result};
pub use options::Policy;
pub use prompt::{Media, Prompt};
pub use recording::Recording;
pub use report::{Report, Statistics};
pub use scope::RetryReason;
use util::lock;

#[doc(inline)]
pub use contract_model::{self as model, Budget, ErrorKind, Model};
use contract_reader::excerpt;
#[doc(inline)]
pub use contract_reader::{self as reader, Partial, Repair, RepairKind, read};
#[doc(inline)]
pub use contract_reader::{SchemaError, Shape, Violation, Violations};

#[doc = include_str!("private/contract.md")]
pub use contract_macros::contract;
#[doc = include_str!("private/tool.md")]
pub use contract_macros::tool;

/// The future that a [`Provider`](model::Provider) or a [`Tool`](tools::Tool) returns.
pub use futures_core::future::BoxFuture;

/// The hidden methods of public traits take one. No other crate can name it, so they are sealed.
mod seal {
    #[derive(Clone, Copy, Debug)]
    pub struct Seal;
}
use seal::Seal;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The target of every span and event.
const TARGET: &str = "contract";
