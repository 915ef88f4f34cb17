//! `read`, and the partial answers of a stream.

mod bounds;
mod coercion;
mod corpus;
mod dirt;
mod doubtful;
mod finding;
mod input;
mod partials;
mod properties;
mod reports;
mod syntax;
mod table;
mod types;
