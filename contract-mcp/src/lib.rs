//! Offer the tools of an MCP server to a contract.
//!
//! ```no_run
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! use contract_mcp::{Http, Server};
//! use contract_runtime::Contract;
//!
//! let tools = Server::new(Http::new("https://example.com/mcp"))
//!     .only(["find_order", "refund"])
//!     .idempotent(["find_order"])
//!     .connect()
//!     .await?;
//! let refunded = Contract::<bool>::new("Refund the order if it is late.")
//!     .input("order", &1042)
//!     .tools(&tools)
//!     .ask()
//!     .await?;
//! # Ok(())
//! # }
//! ```
//!
//! A call that may have reached the server is sent again only if you marked its tool idempotent.
#![warn(missing_debug_implementations)]

// A `server` lists its tools; each `tool` calls through the `client`, which keeps a `connection`
// to an `endpoint`.
mod client;
mod connection;
mod endpoint;
mod error;
mod request_error;
mod server;
mod timing;
mod tool;

pub use endpoint::{Endpoint, Http, Program};
pub use error::ConnectError;
pub use server::Server;
pub use tool::McpTool;
