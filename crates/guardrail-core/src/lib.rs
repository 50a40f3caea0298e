//! Pure decisions about MCP tool calls and their results.

pub mod redaction;
