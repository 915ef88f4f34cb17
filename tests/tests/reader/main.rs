//! `read`, and the partial answers of a stream.

mod coercion;
mod corpus;
mod finding;
mod syntax;
mod table;
mod types;
