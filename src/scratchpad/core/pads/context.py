"""What changed in a pad, as runs of removed and added lines with a few unchanged ones around them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from scratchpad.core import checks
from scratchpad.core.pads import history, lookup
from scratchpad.core.session import Session
from scratchpad.model import Hunk
from scratchpad.text.lines import count_lines
from scratchpad.text.revision import compare
from scratchpad.text.rope import Rope

_RUN_CHARS = 30
"""About what it takes to show a run, apart from its text."""
_ALWAYS_WORTH_CHARS = 4000


class Run(NamedTuple):
    """Whole lines. Each number is that of the first, in a version that has them."""

    kind: Literal["equal", "remove", "add"]
    text: str
    old_line: int | None
    new_line: int | None


class Comparison(NamedTuple):
    """The changes up to `version`, or its whole `text` if they are long and that is shorter."""

    path: str
    version: int
    runs: list[Run]
    text: str | None = None


def since(session: Session, path: str, version: int, context_lines: int) -> Comparison:
    checks.at_least(1, since_version=version)
    row = lookup.existing(session, session.caller.address(path))
    history.require_same_pad(session, row, version)
    shown, rope = lookup.shown(session, row), lookup.rope(session, row)
    room = max(row.chars, _ALWAYS_WORTH_CHARS)
    runs = []
    for run in _runs(compare(history.rope_at(session, row, version, rope), rope), rope, context_lines):
        if (room := room - len(run.text) - _RUN_CHARS) < 0:
            return Comparison(shown, row.version, [], rope.text())
        runs.append(run)
    return Comparison(shown, row.version, runs)


def _runs(hunks: list[Hunk], new: Rope, context_lines: int) -> Iterator[Run]:
    def unchanged(first: int, stop: int, shift: int) -> Iterator[Run]:
        if first < stop:
            yield Run("equal", new.text(new.line_start(first), new.line_start(stop)), first + shift, first)

    shown_to = 1
    for index, hunk in enumerate(hunks):
        first = max(hunk.new_line - context_lines, shown_to)
        yield from unchanged(first, hunk.new_line, hunk.old_line - hunk.new_line)
        if hunk.removed:
            yield Run("remove", hunk.removed, hunk.old_line, None)
        if hunk.added:
            yield Run("add", hunk.added, None, hunk.new_line)
        end, is_last = hunk.new_line + count_lines(hunk.added), index + 1 == len(hunks)
        following = new.lines + 1 if is_last else hunks[index + 1].new_line
        bridged = not is_last and following - end <= 2 * context_lines
        shown_to = following if bridged else min(end + context_lines, following)
        yield from unchanged(end, shown_to, hunk.old_line + count_lines(hunk.removed) - end)
