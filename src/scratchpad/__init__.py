"""Shared working memory for AI agents."""
