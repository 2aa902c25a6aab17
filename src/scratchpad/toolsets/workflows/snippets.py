"""The text that a search shows around a match."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scratchpad import Scratchpad
from scratchpad.core.pads.reading import Part
from scratchpad.text.lines import split_lines, without_line_end
from scratchpad.text.tokens import Budget
from scratchpad.toolsets.kit import compact_json

WIDTH = 150
_DEFAULT_LINES = 2


def window(text: str, start: int, length: int, width: int) -> tuple[int, int]:
    """The stretch of a line that is shown for a match in it."""
    first = max(min(start - max(width - length, 0) // 2, len(text) - width), 0)
    return first, min(first + width, len(text))


def excerpt(text: str, first: int, stop: int) -> str:
    return "..." * (first > 0) + text[first:stop] + "..." * (stop < len(text))


class Context(NamedTuple):
    """Whole lines around matches, as grep shows them."""

    before: int
    after: int
    most_matches: int
    merge: bool
    numbered: bool

    @classmethod
    def asked(
        cls,
        both: int | None,
        before: int | None,
        after: int | None,
        most_matches: int,
        merge: bool,
        numbered: bool,
    ) -> "Context | None":
        if both is None and before is None and after is None:
            return None
        before, after = (
            next(n for n in (both, side, _DEFAULT_LINES) if n is not None) for side in (before, after)
        )
        return cls(before, after, most_matches, merge, numbered)

    def ranges(self, lines: Sequence[int]) -> Iterator[tuple[int, int, int]]:
        """The first, matching and last line for each of the first matches. Merged ranges share no line."""
        shown = 0
        for index, line in enumerate(lines[: self.most_matches]):
            first, last = max(line - self.before, 1), line + self.after
            if self.merge:
                first = max(first, shown + 1)
                shown = last = min([last, *(following - 1 for following in lines[index + 1 : index + 2])])
            yield first, line, last

    def render(
        self,
        pads: Scratchpad,
        path: str,
        version: int,
        lines: tuple[int, int, int],
        column: int,
        room: Budget,
    ) -> str:
        """Lines are shortened only if they would not fit in `room`; the matching one, around `column`."""
        first, matching, last = lines
        text = pads.parts.slice(path, Part(start_line=first, end_line=last), version=version).text
        numbered = list(enumerate(map(without_line_end, split_lines(text)), first))
        width = min(len(text), room.chars)
        while True:
            rendered = "\n".join(
                self._prefix(number, number == matching)
                + excerpt(line, *window(line, column if number == matching else 0, 0, width))
                for number, line in numbered
            )
            if width <= 1 or room.holds(compact_json(rendered)):
                return rendered
            width //= 2

    def _prefix(self, number: int, is_match: bool) -> str:
        if self.numbered:
            return f"{'>' if is_match else '...'} {number}: "
        return "► " if is_match else "  "
