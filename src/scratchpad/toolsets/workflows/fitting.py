"""Keeping JSON within the reply budget, escapes included."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from scratchpad.core import cursors
from scratchpad.text.tokens import Budget
from scratchpad.toolsets.kit import compact_json

Item = TypeVar("Item")

_FRAME = "x" * 300
"""Room for the counts, flags, message and cursor that are known only after the cut."""


def room_beside(budget: Budget, fields: object) -> Budget:
    return budget.less(compact_json(fields) + _FRAME)


def share(budget: Budget, parts: int) -> Budget:
    return Budget(budget.chars // parts, budget.tokens // parts)


def fitting_text(text: str, room: Budget) -> str:
    """The longest start of `text` that fits as a JSON string: whole lines if one does, and never nothing."""
    if len(text) * 6 <= min(room.chars, room.tokens):
        return text
    text = room.fit(text)
    while len(text) > 1 and not room.holds(escaped := compact_json(text)):
        fraction = len(room.fit(escaped)) / len(escaped)
        text = Budget(int(len(text) * fraction) - 1, room.tokens).fit(text)
    return text


def fitting_end(text: str, room: Budget) -> str:
    """As `fitting_text`, but the longest end."""
    body = text.removesuffix("\n")
    kept = fitting_text(body[::-1], room)[::-1]
    if len(kept) < len(body):
        kept = kept.removeprefix("\n") or kept  # That newline ends a line that was left out.
    return kept + text[len(body) :]


def fitting_items(items: list[Item], room: Budget) -> list[Item]:
    return items if room.holds(compact_json(items)) else items[: len(_serialised(items, room))]


def listing(
    key: str,
    items: Iterable[object],
    budget: Budget,
    fields: Callable[[int], dict[str, Any]],
) -> str:
    """A reply with as many items as fit, at least one, under `key`. `fields(count)` gives the rest of it."""
    kept = _serialised(items, room_beside(budget, fields(0)))
    return f'{{"{key}":[{",".join(kept)}],{compact_json(fields(len(kept)))[1:]}'


def position(purpose: str, cursor: str | None, offset: int) -> int:
    """Where a page of a list starts."""
    return cursors.unseal(purpose, cursor, 1)[0] if cursor else offset


def continuation(purpose: str, has_more: bool, *numbers: int) -> dict[str, Any]:
    return {"has_more": True, "cursor": cursors.seal(purpose, *numbers)} if has_more else {"has_more": False}


def _serialised(items: Iterable[object], room: Budget) -> list[str]:
    return room.take(map(compact_json, items), ",")
