//! Offer the tools of an MCP server to a contract.
