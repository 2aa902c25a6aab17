"""A focus file as lines, with its sections found wherever a person has left them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from scratchpad.text.focus.layout import Section
from scratchpad.text.lines import BOM, line_end_at, split_lines, without_line_end

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t](.*)")
_DAY = re.compile(r" {0,3}#{3,6}[ \t]\W*+(\d{1,2})[/.-](\d{1,2})[/.-](\d{4})")
_RULE = re.compile(r" {0,3}(?:-{3,}+|\*{3,}+|_{3,}+)$")
_QUOTING = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,}+|<!--)")
_QUOTED = "\0"
"""Stands for a line in a code block or comment: it is not blank, and it matches nothing."""


def _words(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).casefold()


_SECTIONS = {_words(section.value): section for section in Section}


class Document:
    """Lines are read by index, without trailing space. Those that are not changed keep every byte.

    It goes line by line, not by CommonMark, where a lost blank line can make a heading vanish.
    """

    def __init__(self, text: str) -> None:
        self._bom = BOM if text.startswith(BOM) else ""
        self._lines = split_lines(text.removeprefix(BOM))
        self._visible = _without_quoted(list(map(_plain, self._lines)))
        self._spans: dict[Section, range] | None = None

    def __str__(self) -> str:
        return self._bom + "".join(self._lines)

    def __getitem__(self, index: int) -> str:
        """A line, or "" beyond either end."""
        return self._visible[index] if 0 <= index < len(self._visible) else ""

    def exact(self, index: int) -> str:
        return without_line_end(self._lines[index])

    # Finding.

    def span(self, section: Section) -> range:
        """The lines under a section's heading; none if it is missing."""
        return self._sections().get(section, range(0))

    def find(self, pattern: re.Pattern[str], span: range) -> Iterator[tuple[int, re.Match[str]]]:
        return ((index, match) for index in span if (match := pattern.match(self._visible[index])))

    def first(self, pattern: re.Pattern[str], span: range) -> int | None:
        return next((index for index, _ in self.find(pattern, span)), None)

    def before(self, pattern: re.Pattern[str], span: range) -> range:
        stop = self.first(pattern, span)
        return span if stop is None else range(span.start, stop)

    def before_rule(self, span: range) -> range:
        """What follows a rule is not the section's own. One that only underlines the heading is passed."""
        start = span.start + bool(span and _RULE.match(self[span.start]))
        return self.before(_RULE, range(start, span.stop))

    def first_day(self, span: range) -> int | None:
        return self.first(_DAY, span)

    def day(self, span: range, day: date) -> range | None:
        """The lines under that day's heading."""
        for index, match in self.find(_DAY, span):
            if tuple(map(int, match.groups())) == (day.day, day.month, day.year):
                return self.under(index)
        return None

    def under(self, heading: int) -> range:
        """The lines from a heading to the next heading or rule."""
        return self.before_rule(self.before(_HEADING, range(heading + 1, len(self._lines))))

    def end_of_text(self, span: range) -> int:
        return next((index + 1 for index in reversed(span) if self[index]), span.start)

    def end_of_item(self, index: int) -> int:
        """A list item takes in the lines that are indented under it."""
        end, depth = index + 1, _indent(self._lines[index])
        for following in range(end, len(self._lines)):
            if self._lines[following].strip():
                if _indent(self._lines[following]) < depth + 2:
                    break
                end = following + 1
        return end

    def _sections(self) -> dict[Section, range]:
        if self._spans is None:
            headings = [
                (index, len(match[1]), _SECTIONS.get(_words(match[2])))
                for index, match in self.find(_HEADING, range(len(self._lines)))
            ]
            starts: dict[Section, int] = {}
            for index, _, section in sorted(headings, key=lambda heading: heading[1] != 2):
                if section:
                    starts.setdefault(section, index)
            stops = {*starts.values(), *(index for index, level, _ in headings if level <= 2)}
            self._spans = {
                section: range(start + 1, min((s for s in stops if s > start), default=len(self._lines)))
                for section, start in starts.items()
            }
        return self._spans

    # Changing. Indexes and spans found before a change are stale after it.

    def rewrite(self, index: int, line: str) -> None:
        self._lines[index] = line + self._lines[index][len(self.exact(index)) :]
        self._visible[index] = _plain(line)

    def remove(self, start: int, stop: int) -> None:
        del self._lines[start:stop], self._visible[start:stop]
        self._spans = None

    def insert(self, index: int, lines: Sequence[str]) -> None:
        """The new lines end as their neighbours do."""
        line_end = line_end_at("".join(self._lines[max(index - 2, 0) : index + 1]), 0)
        if index and not self._lines[index - 1].endswith("\n"):
            self._lines[index - 1] += line_end
        self._lines[index:index] = [line + line_end for line in lines]
        self._visible[index:index] = _without_quoted(list(map(_plain, lines)))
        self._spans = None

    def insert_block(self, index: int, lines: Sequence[str]) -> None:
        """Insert with a blank line on each side, so that the lines join nothing around them."""
        self.insert(index, [*[""] * bool(self[index - 1]), *lines, *[""] * bool(self[index])])

    def ensure(self, section: Section) -> range:
        """A section's span. A missing one is made, ahead of those that follow it in a new file."""
        if section not in self._sections():
            order = list(Section)
            later = [self.span(other).start - 1 for other in order[order.index(section) :]]
            index = next((heading for heading in later if heading >= 0), len(self._lines))
            self.insert_block(index, [section.heading, "", "---"])
        return self.span(section)


def _plain(line: str) -> str:
    """Pasted text brings no-break spaces. Each character keeps its offset."""
    return line.rstrip().replace("\xa0", " ")


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def _without_quoted(lines: list[str]) -> list[str]:
    """Blot out code blocks and comments. One that is never closed hides nothing."""
    unclosed: set[str] = set()
    for index, line in enumerate(lines):
        opening = _QUOTING.match(line)
        if opening and opening[1][0] not in unclosed:
            end = _closing_line(lines, index, opening[1])
            if end is None:
                unclosed.add(opening[1][0])
            else:
                lines[index : end + 1] = [_QUOTED] * (end + 1 - index)
    return lines


def _closing_line(lines: list[str], start: int, opening: str) -> int | None:
    if opening == "<!--":
        return next((index for index in range(start, len(lines)) if "-->" in lines[index]), None)
    closing = re.compile(rf"[ \t]*+{opening[0]}{{{len(opening)},}}+$")
    return next((index for index in range(start + 1, len(lines)) if closing.match(lines[index])), None)
