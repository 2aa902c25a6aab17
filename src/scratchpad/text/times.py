"""Times as replies show them."""

import time


def iso_time(at_ms: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at_ms // 1000))


def age(at_ms: int, now_ms: int) -> str:
    """Such as `5m ago`: a third of a timestamp's tokens, and an agent needs no clock to read it."""
    seconds = max(now_ms - at_ms, 0) // 1000
    for unit, size in (("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{seconds // size}{unit} ago"
    return f"{seconds}s ago"
