//! Run a contract on a language model inside your own process.
