/// Why a server's tools could not be had. It holds no header, token, argument or URL path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// A setting, such as a URL or a header, cannot work.
    #[error("{0}")]
    Config(String),
    /// The server could not be started or reached, or did not list its tools.
    #[error("cannot get the tools of the MCP server `{server}`: {reason}")]
    Unavailable {
        /// The program, or the URL's origin.
        server: String,
        /// What the last attempt ran into.
        reason: String,
    },
    /// A name given to `only` or `idempotent` is not one of the server's.
    #[error("the MCP server has no tool {name:?}; it has {available:?}")]
    NoSuchTool {
        /// The name that was asked for.
        name: String,
        /// The names that the server has.
        available: Vec<String>,
    },
}
