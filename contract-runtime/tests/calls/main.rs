//! The call site: arguments, the builder, nesting, reports, statistics and spans.

mod arguments;
mod builder;
mod nesting;
mod reports;
mod spans;
