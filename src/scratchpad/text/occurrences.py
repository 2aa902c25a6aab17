"""Finding text that an agent quotes, whichever line ends it was typed with."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate


def occurrences(text: str, quote: str, *, overlapping: bool) -> Iterator[tuple[int, int]]:
    """The start and end of each place where `quote` stands, taking CRLF and LF as the same."""
    if "\n" not in quote or quote.endswith("\r") or "\r\n" not in text + quote:
        yield from _exact(text, quote, overlapping)
        return
    parts = text.split("\r\n")
    shortened = [end - 1 for end in accumulate(len(part) + 1 for part in parts[:-1])]
    for start, end in _exact("\n".join(parts), quote.replace("\r\n", "\n"), overlapping):
        yield start + bisect_left(shortened, start), end + bisect_left(shortened, end)


def _exact(text: str, quote: str, overlapping: bool) -> Iterator[tuple[int, int]]:
    start = text.find(quote)
    while start >= 0:
        yield start, start + len(quote)
        start = text.find(quote, start + (1 if overlapping else len(quote)))
