"""Each match of a string or a regex in one pad, counted."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from scratchpad.core import checks
from scratchpad.core.pads.reading import open_version
from scratchpad.core.session import Session

if TYPE_CHECKING:
    from scratchpad.text.matching import MatchedLine, Pattern

_COUNTING_SECONDS = 1.0


class Match(NamedTuple):
    line: int
    start: int
    end: int
    """Columns, from 0."""
    line_text: str


class Found(NamedTuple):
    matches: list[Match]
    total: int
    is_complete: bool
    """If not, time ran out, and `total` is only how many had been found by then."""
    version: int


def find(
    session: Session, path: str, query: str, regex: bool, version: int | None, offset: int, limit: int
) -> Found:
    from scratchpad.text.matching import Literal, Regex

    checks.query(query, session.limits)
    checks.at_least(0, offset=offset)
    checks.at_least(1, limit=limit)
    pattern = Regex(query) if regex else Literal(query)
    _, version, rope = open_version(session, path, version)
    text, stop = rope.text(), offset + limit
    # A string without line ends can be counted at once, with no need to visit each match.
    is_plain = not regex and "\n" not in query and "\r" not in query
    deadline = time.monotonic() + _COUNTING_SECONDS
    matches: list[Match] = []
    total = 0
    for found in _lines(text, pattern, stop if is_plain else None):
        if found:
            wanted = found.spans[max(offset - total, 0) : max(stop - total, 0)]
            matches += [Match(found.line, start, end, found.text) for start, end in wanted]
            total += len(found.spans)
        if is_plain and total >= stop:
            return Found(matches, text.count(query), True, version)
        if not is_plain and time.monotonic() > deadline:
            return Found(matches, total, False, version)
    return Found(matches, total, True, version)


def _lines(text: str, pattern: "Pattern", most_spans: int | None) -> Iterator["MatchedLine | None"]:
    """The matching lines, with None between windows of text so that the clock can be read."""
    start = counted = lines_above = 0
    while start < len(text):
        end = len(text) if pattern.crosses_lines else text.find("\n", start + pattern.window_chars) + 1
        end = end or len(text)
        for found in pattern.lines(text[start:end], most_spans=most_spans):
            lines_above += text.count("\n", counted, start)
            counted = start
            yield found._replace(line=lines_above + found.line)
        if (start := end) < len(text):
            yield None
