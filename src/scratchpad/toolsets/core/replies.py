"""The pieces that the core tools' replies share."""

from scratchpad.model import Receipt
from scratchpad.text.tokens import Budget
from scratchpad.text.wording import size_of_change

_FRAME = "x" * 96
"""Room for a header's numbers and a closing cursor."""


def room(budget: Budget, path: str) -> Budget:
    """What a reply about one pad leaves for its text."""
    return budget.less(path + _FRAME)


def more(cursor: str | None) -> str:
    return f"\n[more: cursor={cursor}]" if cursor else ""


def receipt_line(receipt: Receipt) -> str:
    outcome = size_of_change(receipt.lines_added, receipt.lines_removed) if receipt.changed else " unchanged"
    return f"{receipt.path} v{receipt.version}{outcome}{f' ({receipt.note})' if receipt.note else ''}"
