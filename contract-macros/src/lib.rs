//! The `#[contract]` and `#[tool]` attributes. Use them through `contract-runtime`.
