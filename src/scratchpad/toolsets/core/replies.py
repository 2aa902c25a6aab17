"""The pieces that the core tools' replies share."""

from collections.abc import Iterable

from scratchpad.model import Change, Receipt
from scratchpad.text.times import age
from scratchpad.text.tokens import Budget

_FRAME = "x" * 96
"""Room for a header's numbers and a closing cursor."""


def room(budget: Budget, path: str) -> Budget:
    """What a reply about one pad leaves for its text."""
    return budget.less(path + _FRAME)


def more(cursor: str | None) -> str:
    return f"\n[more: cursor={cursor}]" if cursor else ""


def fitting(lines: Iterable[str], budget: Budget) -> list[str]:
    """As many lines as fit, and at least one."""
    kept: list[str] = []
    for line in lines:
        budget = budget.less(line + "\n")
        if kept and min(budget) < 0:
            break
        kept.append(line)
    return kept


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def size_of_change(added: int, removed: int) -> str:
    """Such as ` +3 -1 lines`, with its leading space; nothing if no line changed."""
    parts = [f" +{added}" * bool(added), f" -{removed}" * bool(removed)]
    return "".join(parts) + " lines" if added or removed else ""


def receipt_line(receipt: Receipt) -> str:
    outcome = size_of_change(receipt.lines_added, receipt.lines_removed) if receipt.changed else " unchanged"
    return f"{receipt.path} v{receipt.version}{outcome}{f' ({receipt.note})' if receipt.note else ''}"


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
