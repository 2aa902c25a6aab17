"""Finding text that an agent quotes, whichever line ends it was typed with, and replacing it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from scratchpad.text.lines import Replacement, line_end_at, with_line_ends

_GROUP_CHARS = 32_000
_MOST_GROUPED_PLACES = 50_000


def occurrences(text: str, quote: str, *, overlapping: bool) -> Iterator[tuple[int, int]]:
    """The start and end of each place where `quote` stands, taking CRLF and LF as the same."""
    if (
        "\n" not in quote
        or ("\r\n" not in text and "\r\n" not in quote)
        or (quote[-1] == "\r" and quote in text)
    ):
        yield from _exact(text, quote, overlapping)
        return
    parts = text.split("\r\n")
    shortened = [end - 1 for end in accumulate(len(part) + 1 for part in parts[:-1])]
    for start, end in _exact("\n".join(parts), quote.replace("\r\n", "\n").removesuffix("\r"), overlapping):
        yield start + bisect_left(shortened, start), end + bisect_left(shortened, end)


def substitutions(
    text: str, places: list[tuple[int, int]], new_text: str, *, keep_line_ends: bool
) -> Iterator[Replacement]:
    """`new_text` in each place, in groups that have a whole line between them and are quick to diff."""
    forms = {line_end: with_line_ends(new_text, line_end) for line_end in ("\n", "\r\n")}
    adapts = keep_line_ends and forms["\r\n"] != new_text and "\r\n" in text
    group_chars = _GROUP_CHARS if len(places) <= _MOST_GROUPED_PLACES else len(text)
    first = last = places[0][0]
    parts: list[str] = []
    line_stop, form = -1, new_text
    for start, end in places:
        if start - first > group_chars and text.count("\n", last, start) > 1:
            yield Replacement(first, last, "".join(parts))
            first, last, parts = start, start, []
        if adapts and start > line_stop:
            line_stop, form = (
                (text.find("\n", start) + 1 or len(text) + 1) - 1,
                forms[line_end_at(text, start)],
            )
        parts += [text[last:start], form]
        last = end
    yield Replacement(first, last, "".join(parts))


def _exact(text: str, quote: str, overlapping: bool) -> Iterator[tuple[int, int]]:
    start = text.find(quote)
    while start >= 0:
        yield start, start + len(quote)
        start = text.find(quote, start + (1 if overlapping else len(quote)))
