//! The attribute's helpers may be imported, or named by path, and take no name from the user.
#![allow(unused_imports, missing_docs)]

use contract_runtime::ask;

pub struct Call;
pub struct Options;
pub type Result = ();
pub const TOOL: u8 = 1;

/// Look up an item.
#[contract_runtime::tool]
pub async fn lookup(options: u8) -> contract_runtime::Result<u8> {
    Ok(options + TOOL)
}

/// Count.
#[contract_runtime::contract(tools = [self::lookup], post = |answer| *answer != ask)]
pub async fn count(call: u8, ask: u8) -> contract_runtime::Result<u8> {
    if ask != (call) {
        return ::contract_runtime::ask!().await;
    }
    ask!().await
}
