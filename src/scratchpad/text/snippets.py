"""Cutting a line down to the part that a reader of search results needs."""

from collections.abc import Iterable

from scratchpad.model import Snippet
from scratchpad.text.tokens import byte_size

Span = tuple[int, int]

WIDTH = 200
"""The most characters shown of a line. Scripts that cost more tokens get fewer."""

_CUT = "…"
_WORD_REACH = 12


def width_at(text: str, offset: int) -> int:
    sample = text[max(offset - WIDTH // 2, 0) : offset + WIDTH // 2]
    return WIDTH // 2 if byte_size(sample) > 2 * len(sample) else WIDTH


def merged(spans: Iterable[Span]) -> list[Span]:
    """Spans that are in order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def snippet(
    line: int,
    text: str,
    spans: list[Span],
    *,
    focus: Span | None = None,
    width: int | None = None,
    starts_line: bool = True,
    ends_line: bool = True,
) -> Snippet:
    """The text around `focus`, by default the first span. `…` stands for what is left out of the line."""
    first, last = focus or (spans[0] if spans else (0, 0))
    width = width or width_at(text, first)
    start = max(min(first - max(width - (last - first), 0) // 3, len(text) - width), 0)
    end = min(start + width, len(text))
    if start:
        start = text.find(" ", start, min(start + _WORD_REACH, first)) + 1 or start
    if end < len(text) and (space := text.rfind(" ", max(end - _WORD_REACH, last), end)) > start:
        end = space
    head = "" if starts_line and not start else _CUT
    tail = "" if ends_line and end == len(text) else _CUT
    shift = len(head) - start
    shown = [
        (max(left, start) + shift, min(right, end) + shift)
        for left, right in spans
        if (left < end and right > start) or start <= left == right <= end
    ]
    return Snippet(line, head + text[start:end] + tail, shown)
