"""The web viewer: pages rendered on the server from what the core returns."""
