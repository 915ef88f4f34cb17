//! The Rust in the README and in `docs/`, as doctests. That of `local-model.md` is in
//! `contract-examples`, so that these tests do not build candle.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    budgets: "docs/budgets.md",
    calling: "docs/calling.md",
    contracts: "docs/contracts.md",
    mcp: "docs/mcp.md",
    models: "docs/models.md",
    observing: "docs/observing.md",
    reader: "docs/reader.md",
    recording: "docs/recording.md",
    remedies: "docs/remedies.md",
    streaming: "docs/streaming.md",
    tools: "docs/tools.md",
    tracing: "docs/tracing.md",
    transport: "docs/transport.md",
    types: "docs/types.md",
}
