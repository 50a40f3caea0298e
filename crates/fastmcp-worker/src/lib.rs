//! Serves NorFab tasks as guarded MCP tools and prompts.
