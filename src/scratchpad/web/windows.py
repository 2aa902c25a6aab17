"""Cutting a pad into windows that can each be rendered alone.

A cut falls before a top-level Markdown block that is chosen by its own text. An edit therefore moves only
the cuts near it, and a page can keep the windows that it has.
"""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from scratchpad.core.pads.sources import Source
from scratchpad.text.lines import count_lines, line_offset, split_lines
from scratchpad.web import markdown

_LEAST_CHARS, _MOST_CHARS = 6000, 24_000
_LEAST_LINES, _MOST_LINES = 150, 500
_CUT_ONE_IN = 8
_MOST_OPENING_CHARS = 2000
_KEPT_PLANS = 64


class Heading(NamedTuple):
    level: int
    text: str
    line: int


class Window(NamedTuple):
    start: int
    end: int
    first_line: int
    lines: int
    key: str
    """The same for windows of the same text."""
    opening: str
    """What reopens a code block or a table that began in an earlier window."""
    headings: list[Heading]
    links: dict[str, str]
    """Its link reference definitions, which other windows may use."""


class _Cut(NamedTuple):
    end: int
    opening: str
    headings: list[Heading]


def _cut(text: str, opening: str, *, is_first: bool, is_last: bool) -> _Cut:
    """Where the window that starts `text` ends. Lines are counted from 0."""
    headings: list[Heading] = []
    lines = split_lines(text)
    least = text.count("\n", 0, _LEAST_CHARS) + 1
    depth, last_start, last_kind, level = 0, 0, "", 0
    for kind, name, value, line in islice(markdown.events(text, opening, is_first), markdown.MOST_EVENTS):
        if kind == "Start":
            if not depth or (depth == 1 and name == "Item"):
                chosen = (
                    line >= min(least, _LEAST_LINES) and not zlib.crc32(lines[line].encode()) % _CUT_ONE_IN
                )
                if chosen:
                    return _Cut(line_offset(text, line), "", headings)
                last_start, last_kind = line, "" if value == "Indented" else name
            depth += 1
            if name == "Heading":
                headings.append(Heading(level := int(value["level"][1]), "", line))
        elif kind == "End":
            depth -= 1
            level = 0 if name == "Heading" else level
        elif level and kind in ("Text", "Code", "InlineHtml"):
            headings[-1] = headings[-1]._replace(text=(headings[-1].text + value)[:200])
    if is_last:
        return _Cut(len(text), "", headings)
    if last_start > 0:
        return _Cut(line_offset(text, last_start), "", [each for each in headings if each.line < last_start])
    return _Cut(len(text), opening if last_start < 0 else _reopening(lines, last_kind), headings)


def _reopening(lines: list[str], kind: str) -> str:
    """For a block that fills a whole window."""
    closed = kind == "CodeBlock" and lines[0].strip()[:3] in [line.strip()[:3] for line in lines[1:]]
    opening = "".join(lines[: {"CodeBlock": 1, "Table": 2}.get(kind, 0)])
    return "" if closed or len(opening) > _MOST_OPENING_CHARS else opening


def _windows(source: Source, start: int, line: int, opening: str) -> Iterator[Window]:
    while start < len(source.rope):
        text = source.rope.text(start, start + _MOST_CHARS)
        if text.count("\n") > _MOST_LINES:
            text = text[: line_offset(text, _MOST_LINES)]
        if not (is_last := start + len(text) == len(source.rope)):
            text = text[: text.rfind("\n") + 1] or text
        cut = _cut(text, opening, is_first=not start, is_last=is_last)
        text = text[: cut.end]
        key = f"{zlib.crc32((opening + text).encode()):x}"
        headings = [each._replace(line=line + each.line) for each in cut.headings]
        defined = markdown.link_definitions(opening + text)
        yield Window(start, start + cut.end, line, count_lines(text), key, opening, headings, defined)
        start, line, opening = start + cut.end, line + text.count("\n"), cut.opening


def first(source: Source, count: int) -> list[Window]:
    return list(islice(_windows(source, 0, 1, ""), count))


def links(plan: list[Window]) -> dict[str, str]:
    """A label's first definition counts."""
    return {label: target for window in reversed(plan) for label, target in window.links.items()}


class _Version(NamedTuple):
    tenant: str
    pad_id: str
    version: int


class Plans:
    """The windows of the versions last shown. The next version's are cut only from where it differs."""

    def __init__(self) -> None:
        self._plans: OrderedDict[_Version, list[Window]] = OrderedDict()
        self._lock = threading.Lock()

    def known(self, tenant: str, pad_id: str, version: int) -> list[Window] | None:
        with self._lock:
            return self._plans.get(_Version(tenant, pad_id, version))

    def of(self, tenant: str, source: Source) -> list[Window]:
        key = _Version(tenant, source.pad.id, source.version)
        with self._lock:
            if key in self._plans:
                self._plans.move_to_end(key)
                return self._plans[key]
            of_pad = (
                old for old in reversed(self._plans) if (old.tenant, old.pad_id) == (tenant, key.pad_id)
            )
            last_shown = next(of_pad, None)
            earlier = self._plans[last_shown] if last_shown else []
        same = source.same_until(last_shown.version) if last_shown else 0
        # A cut depends on all the text that was read to choose it.
        plan = list(takewhile(lambda window: window.start + _MOST_CHARS < same, earlier))
        if plan:
            resumed = earlier[len(plan)]
            plan += _windows(source, resumed.start, resumed.first_line, resumed.opening)
        else:
            plan += _windows(source, 0, 1, "")
        with self._lock:
            self._plans[key] = plan
            if len(self._plans) > _KEPT_PLANS:
                self._plans.popitem(last=False)
        return plan


def outline(plan: list[Window], most: int) -> list[Heading]:
    """The deepest levels give way first; then an even sample stands for the rest."""
    headings = [heading for window in plan for heading in window.headings if heading.text.strip()]
    for level in range(5, 0, -1):
        if len(headings) > most and len(upper := [each for each in headings if each.level <= level]) > 5:
            headings = upper
    return headings[:: len(headings) // (most + 1) + 1]
