//! `cliplog mcp`: an MCP server that hands each tool call to the daemon.

mod relay;

mod stdio;

mod run;

pub use run::run;
