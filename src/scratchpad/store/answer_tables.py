"""The stored form of cached answers."""
