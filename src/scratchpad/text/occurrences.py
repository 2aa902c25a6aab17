"""Finding text that an agent quotes, whichever line ends it was typed with, and replacing it."""

from bisect import bisect_left
from collections.abc import Iterator
from io import StringIO
from itertools import accumulate, chain

from scratchpad.text.lines import Replacement, line_end_at, with_line_ends

_GROUP_CHARS = 32_000
_MOST_GROUPED_PLACES = 50_000


def occurrences(text: str, quote: str, *, overlapping: bool) -> Iterator[tuple[int, int]]:
    """The start and end of each place where `quote` stands, taking CRLF and LF as the same."""
    if _is_sought_as_typed(text, quote):
        yield from _exact(text, quote, overlapping)
        return
    parts = text.split("\r\n")
    shortened = [end - 1 for end in accumulate(len(part) + 1 for part in parts[:-1])]
    for start, end in _exact("\n".join(parts), _with_bare_newlines(quote), overlapping):
        yield start + bisect_left(shortened, start), end + bisect_left(shortened, end)


def count_occurrences(text: str, quote: str) -> int:
    """How many there are that do not overlap, without visiting each."""
    if _is_sought_as_typed(text, quote):
        return text.count(quote)
    return text.replace("\r\n", "\n").count(_with_bare_newlines(quote))


def substitutions(
    text: str, places: Iterator[tuple[int, int]], count: int, new_text: str, *, keep_line_ends: bool
) -> Iterator[Replacement]:
    """`new_text` in `count` places, in groups that have a whole line between them and are quick to diff."""
    forms = {line_end: with_line_ends(new_text, line_end) for line_end in ("\n", "\r\n")}
    adapts = keep_line_ends and forms["\r\n"] != new_text and "\r" in text
    group_chars = _GROUP_CHARS if count <= _MOST_GROUPED_PLACES else len(text)
    opening = next(places)
    first = last = opening[0]
    group = StringIO(newline="")
    line_stop, form = -1, new_text
    for start, end in chain([opening], places):
        if start - first > group_chars and text.count("\n", last, start) > 1:
            yield Replacement(first, last, group.getvalue())
            first, last, group = start, start, StringIO(newline="")
        if adapts and start > line_stop:
            line_stop, form = (
                (text.find("\n", start) + 1 or len(text) + 1) - 1,
                forms[line_end_at(text, start)],
            )
        group.write(text[last:start] + form)
        last = end
    yield Replacement(first, last, group.getvalue())


def _is_sought_as_typed(text: str, quote: str) -> bool:
    return (
        "\n" not in quote
        or ("\r" not in text and "\r\n" not in quote)
        or (quote[-1] == "\r" and quote in text)
    )


def _with_bare_newlines(quote: str) -> str:
    return quote.replace("\r\n", "\n").removesuffix("\r")


def _exact(text: str, quote: str, overlapping: bool) -> Iterator[tuple[int, int]]:
    start = text.find(quote)
    while start >= 0:
        yield start, start + len(quote)
        start = text.find(quote, start + (1 if overlapping else len(quote)))
