"""The CommonMark headings of a text, with where they stand."""

import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from scratchpad.errors import LimitError
from scratchpad.text.lines import BOM

_MOST_SECONDS = 1.5
# The parser keeps a node or two for each of these, and ends the process if it runs out of memory.
_MARKS = (*"\n\t*_`[]<>&!\\", "- ", "+ ", ". ", ") ")
_MOST_MARKS = 2_000_000
_STRETCH_CHARS = 4000
_MARKED_LINE = re.compile(r"\n#{1,6} ")
_PROBE = "#\n"
"""Stands in for the line after a stretch, to learn whether that is a heading."""
_MOST_KEPT_BYTES, _ENTRY_BYTES = 8 << 20, 300
_FRONT_MATTER_OPEN = re.compile(rf"{BOM}?---[ \t]*\r?\n")
_FRONT_MATTER_CLOSE = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
# YAML that is still a sound mapping after this many parser events is taken for one. Parsing
# further could be slow: the cost of each event grows with the depth of nesting.
_MAX_YAML_EVENTS = 2_000
_MAX_YAML_DIRECTIVES = 100  # The parser compares each with all those before it.

_UNDERLINE_END = re.compile(r"[-=][ \t\r]*$", re.MULTILINE)
_LONE_RETURN = re.compile(r"\r(?!\n)")
# A long run of what can open quotes and lists, on a line that is neither blank nor a rule.
_DEEP_NESTING = re.compile(
    r"(\n(?=[-+*>.)0-9 \t]{101})(?![> \t]{0,100}+(?:[ \t]*+|-[- \t]*+|\*[* \t]*+)\r?$).{100}).", re.MULTILINE
)


class Heading(NamedTuple):
    """`start` is where the heading's first line starts, and `body_start` where its last line ends."""

    level: int
    text: str
    line: int
    start: int
    body_start: int


def outline(text: str) -> list[Heading]:
    """Every heading after the front matter, in order, those in quotes and lists included."""
    return [heading for heading, _ in scan_headings(text)]


def scan_headings(text: str) -> Iterator[tuple[Heading, bool]]:
    """Each heading, and whether it is nested in a quote or a list.

    A heading leaves the parser in one state whatever came before, so the text is parsed in stretches that
    start at one. Those that an edit did not touch are remembered.
    """
    if "#" not in text and not _UNDERLINE_END.search(text):
        return
    deadline = time.thread_time() + _MOST_SECONDS
    start = front_matter_end(text) or int(text.startswith(BOM))
    lines_above, size = text.count("\n", 0, start), _STRETCH_CHARS
    while start < len(text):
        cut = _MARKED_LINE.search(text, start + size)
        end = cut.start() + 1 if cut else len(text)
        found, newlines = _stretches.parsed(text[start:end] + _PROBE if cut else text[start:], deadline)
        if cut and (not found or found[-1][0].start != end - start):
            size = 2 * (end - start)  # That line is in a code fence or the like.
            continue
        for (level, title, line, first, body), nested in found[:-1] if cut else found:
            # A first line starts at its BOM.
            first = start + first if lines_above + line > 1 else 0
            yield Heading(level, title, lines_above + line, first, start + body), nested
        start, lines_above, size = end, lines_above + newlines - 1, _STRETCH_CHARS


class _Stretches:
    """The headings and the newline count of recent stretches, known by their hash and length."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], tuple[list[tuple[Heading, bool]], int]] = {}
        self._size_bytes = 0

    def parsed(self, text: str, deadline: float) -> tuple[list[tuple[Heading, bool]], int]:
        key = hash(text), len(text)
        if known := self._known.get(key):
            return known
        found = list(_parse(text, deadline))
        self._size_bytes += _ENTRY_BYTES + sum(_ENTRY_BYTES + len(heading.text) for heading, _ in found)
        self._known[key] = known = found, text.count("\n")
        if self._size_bytes > _MOST_KEPT_BYTES:
            self._known, self._size_bytes = {}, 0
        return known


_stretches = _Stretches()


def _parse(text: str, deadline: float) -> Iterator[tuple[Heading, bool]]:
    if len(text) > _MOST_MARKS and sum(map(text.count, _MARKS)) > _MOST_MARKS:
        raise LimitError(
            f"The pad has over {_MOST_MARKS:,} lines and Markdown signs, too many to parse. Use line numbers."
        )
    source = _parser_input(text)
    encoded = None if source.isascii() else source.encode()
    byte, offset = 0, -1  # The parser's input starts with a newline of its own.
    line, start = 1, 0
    for count, (level, first_byte, end_byte, nested) in enumerate(_heading_spans(source)):
        if count % 4096 == 0 and time.thread_time() > deadline:
            raise LimitError("The pad's headings take too long to find. Use line numbers.")
        if encoded is None:
            first, end = offset + first_byte, offset + end_byte
        else:
            first = offset + len(encoded[byte:first_byte].decode())
            end = first + len(encoded[first_byte:end_byte].decode())
            byte, offset = end_byte, end
        line += text.count("\n", start, first)
        start = text.rfind("\n", 0, first) + 1
        body_start = text.find("\n", end - 1) + 1 or len(text)
        yield Heading(level, _title(text[first:end], nested), line, start, body_start), nested


def front_matter_end(text: str) -> int:
    """The offset after a leading `---` block that holds a YAML mapping, or 0 if there is none."""
    opening = _FRONT_MATTER_OPEN.match(text)
    closing = opening and _FRONT_MATTER_CLOSE.search(text, opening.end() - 1)
    if opening and closing and _is_yaml_mapping(text[opening.end() : closing.start() + 1]):
        return closing.end()
    return 0


def _is_yaml_mapping(block: str) -> bool:
    if block.count("%TAG") > _MAX_YAML_DIRECTIVES:
        return False

    import yaml

    # Events only: nothing is constructed, so tags run no code and aliases are never expanded.
    try:
        events = list(islice(yaml.parse(block, yaml.CSafeLoader), _MAX_YAML_EVENTS))
    except yaml.YAMLError:
        return False
    return len(events) > 2 and isinstance(events[2], yaml.MappingStartEvent)


def _parser_input(text: str) -> str:
    """A newline, then the text with a few characters masked and none moved.

    The parser would end a line at a lone `\\r`. It also pays for every open quote and list on
    every line, so a letter is put in the way of nesting that goes past column 100.
    """
    return _DEEP_NESTING.sub(r"\1x", "\n" + _LONE_RETURN.sub(" ", text))


def _heading_spans(source: str) -> Iterator[tuple[int, int, int, bool]]:
    """The level, the UTF-8 range and the nesting of each heading."""
    import pyromark

    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(source, merge_text=True)
    outer_block_end = 0
    for event, span in events:
        if "Start" in event:
            nested = span["start"] < outer_block_end
            if not nested:
                outer_block_end = span["end"]
            if "Heading" in (tag := event["Start"]):
                yield int(tag["Heading"]["level"][1]), span["start"], span["end"], nested


def _title(source: str, nested: bool) -> str:
    """A heading's source without its marks or underline, on one line."""
    lines = source.replace("\r", " ").rstrip(" \t\n").split("\n")
    if len(lines) > 1:
        margin = " \t>" if nested else " \t"
        return " ".join(line.lstrip(margin).rstrip(" \t") for line in lines[:-1])
    title = lines[0].lstrip("#")
    unclosed = title.rstrip("#")
    return (unclosed if unclosed.endswith((" ", "\t")) else title).strip(" \t")
