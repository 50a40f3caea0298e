//! The pipeline that every tool call passes, and its MCP edge.
