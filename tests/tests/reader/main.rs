//! `read`, and the partial answers of a stream.

mod corpus;
mod types;
