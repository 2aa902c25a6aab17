"""A token estimate that needs no tokenizer, and cutting text to a budget."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


def tokens_for(chars: int, size_bytes: int) -> int:
    """Four ASCII characters make a token, and so does one CJK character (three bytes of UTF-8)."""
    return (2 * chars + 3 * (size_bytes - chars) + 7) // 8


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def estimate_tokens(text: str) -> int:
    return tokens_for(len(text), byte_size(text))


class Budget(NamedTuple):
    """How much text a reply may still take."""

    chars: int
    tokens: int

    def less(self, text: str) -> "Budget":
        return Budget(self.chars - len(text), self.tokens - estimate_tokens(text))

    def holds(self, text: str) -> bool:
        return len(text) <= self.chars and estimate_tokens(text) <= self.tokens

    def take(self, items: Iterable[str], separator: str = "\n") -> list[str]:
        """As many items as fit, each with a separator after it, and at least one."""
        return list(self.admit(items, lambda item: item + separator))

    def admit(self, items: Iterable[Item], text_of: Callable[[Item], str]) -> Iterator[Item]:
        """The first items whose texts fit together, and at least one."""
        chars, tokens = self
        for index, item in enumerate(items):
            text = text_of(item)
            chars -= len(text)
            tokens -= estimate_tokens(text)
            if index and (chars < 0 or tokens < 0):
                return
            yield item

    def fit(self, text: str) -> str:
        """The longest start of `text` that fits: whole lines if one does, and never nothing."""
        if self.holds(text):
            return text
        part = text[: max(self.chars, 1)]
        while len(part) > 1 and (tokens := estimate_tokens(part)) > self.tokens:
            part = part[: max(len(part) * self.tokens // tokens, 1)]
        return part[: part.rfind("\n") + 1] or part
