"""Stored forms."""
