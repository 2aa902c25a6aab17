"""Asking a language model about pads."""
