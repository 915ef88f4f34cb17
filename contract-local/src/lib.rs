//! Run a contract on a language model inside your own process.
//!
//! ```no_run
//! # async fn run() -> Result<(), contract_local::LoadError> {
//! use contract_local::LocalModel;
//! use contract_runtime::Model;
//!
//! let model = Model::new(LocalModel::from_hub("HuggingFaceTB/SmolLM2-135M-Instruct").await?);
//! # Ok(())
//! # }
//! ```
//!
//! The model runs on the CPU, and can only produce tokens that the answer's schema allows.

// A model goes from the `hub` to a folder, whose `files` an `engine` loads and the `provider` serves.
mod engine;
mod error;
mod files;
mod hub;
mod provider;

pub use error::LoadError;
pub use hub::Hub;
pub use provider::LocalModel;
