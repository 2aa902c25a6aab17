"""MCP on the official SDK."""
