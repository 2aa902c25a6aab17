"""Ids that stay with a pad or a space through moves and between stores."""

import os


def new_id() -> str:
    """A random UUID. The `uuid` module would add its import to every command's start."""
    digits = os.urandom(16).hex()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"
