"""The short phrases in which replies and briefings describe changes."""

from scratchpad.model import Change
from scratchpad.text.times import age


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def size_of_change(added: int, removed: int) -> str:
    """Such as ` +3 -1 lines`, with its leading space; nothing if no line changed."""
    parts = [f" +{added}" * bool(added), f" -{removed}" * bool(removed)]
    return "".join(parts) + " lines" if added or removed else ""


def signature(author: str | None, at_ms: int, now_ms: int) -> str:
    return f"{f'by {author} ' if author else ''}{age(at_ms, now_ms)}"


def change_line(change: Change, now_ms: int) -> str:
    """Such as `v8 append +3 lines by scout 5m ago`."""
    version = f"v{change.version} " if change.version else ""
    about = (
        f" {'from ' * (change.action == 'move')}{change.detail}"
        if change.detail and not change.is_text
        else ""
    )
    size = size_of_change(change.lines_added, change.lines_removed)
    return f"{version}{change.action}{about}{size} {signature(change.author, change.at_ms, now_ms)}"


def place_of(change: Change) -> str:
    """A pad that moved into a private area has no path that others may see."""
    return change.path or "(private)"


def time_left(expires_ms: int, now_ms: int) -> str:
    seconds = -((now_ms - expires_ms) // 1000)
    return f"{seconds}s left" if seconds < 120 else f"{seconds // 60}m left"
