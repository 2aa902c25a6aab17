"""Replies as compact JSON, and lists cut to the reply budget."""

from collections.abc import Callable

from pydantic_core import to_json

from scratchpad.text.tokens import Budget, estimate_tokens


def reply(**fields: object) -> str:
    # Several times as fast as the standard encoder, on a whole file and on a long list alike.
    return to_json(fields).decode()


def largest_page(render: Callable[[int], str], count: int, budget: Budget) -> str:
    """The reply for `count` items, or for about as many as fit, and at least one."""
    while not budget.holds(text := render(count)) and count > 1:
        share = min(budget.chars / len(text), budget.tokens / estimate_tokens(text))
        count = max(int(count * share) - 1, 1)
    return text
