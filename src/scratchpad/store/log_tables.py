"""The stored form of logs."""
