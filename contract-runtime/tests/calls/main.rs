//! The call site: arguments, the builder, nesting, reports, statistics and spans.

mod arguments;
mod budgets;
mod builder;
mod deadlines;
mod instructions;
mod nesting;
mod options;
mod reports;
mod spans;
