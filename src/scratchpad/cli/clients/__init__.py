"""Setting up MCP clients. `setup.py` does it, with what `catalog.py` knows of each client."""
