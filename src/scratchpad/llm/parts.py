"""Packing documents into parts that each fit a model's window, with nothing left out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scratchpad.text.tokens import Budget, estimate_tokens

LEAST_ROOM_TOKENS = 128


class Document(NamedTuple):
    name: str
    text: str

    def __str__(self) -> str:
        return f"=== {self.name} ===\n{self.text}\n\n"


def size_tokens(documents: Iterable[Document]) -> int:
    return sum(estimate_tokens(str(document)) for document in documents)


def pack(documents: Iterable[Document], room_tokens: int) -> list[list[Document]]:
    """In order. Only a document too large for a part of its own is cut, at line ends where it has them."""
    parts: list[list[Document]] = []
    left = 0
    for document in documents:
        for piece in _pieces(document, room_tokens):
            size = size_tokens([piece])
            if size > left:
                parts.append([])
                left = room_tokens
            parts[-1].append(piece)
            left -= size
    return parts


def _pieces(document: Document, room_tokens: int) -> Iterator[Document]:
    # However long the name, it leaves room for text.
    name, text = Budget(2 * room_tokens, room_tokens // 2).fit(document.name), document.text
    tokens = room_tokens - size_tokens([Document(name, "")])
    budget, start = Budget(4 * tokens, tokens), 0
    while True:
        piece = budget.fit(text[start : start + budget.chars + 1])
        yield Document(name, piece)
        if (start := start + len(piece)) == len(text):
            return
