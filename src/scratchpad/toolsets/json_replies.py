"""Replies as compact JSON, and lists cut to the reply budget."""

from collections.abc import Callable

from scratchpad.text.tokens import Budget, estimate_tokens
from scratchpad.toolsets.kit import compact_json


def reply(**fields: object) -> str:
    return compact_json(fields)


def largest_page(render: Callable[[int], str], count: int, budget: Budget) -> str:
    """The reply for `count` items, or for about as many as fit, and at least one."""
    while not budget.holds(text := render(count)) and count > 1:
        share = min(budget.chars / len(text), budget.tokens / estimate_tokens(text))
        count = max(int(count * share) - 1, 1)
    return text
