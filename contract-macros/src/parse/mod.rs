//! Tokens to syntax: what the user wrote, not yet judged as a whole.

mod ask;
mod async_trait;
mod block;
mod cfg;
mod doc;
mod function;
mod list;
mod options;
mod value;

pub(crate) use ask::{Ask, Body, Sends};
pub(crate) use block::{Block, Member, Method};
pub(crate) use cfg::configurations;
pub(crate) use doc::Doc;
pub(crate) use function::{Argument, Function, type_argument, ungrouped};
pub(crate) use options::{Kind, Options, POLICY, Setting, ToolOptions};
pub(crate) use value::{Switch, bare, elements};
