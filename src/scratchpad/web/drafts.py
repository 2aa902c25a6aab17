"""Between a pad's exact text and a browser's text box, which knows only one kind of line end."""

import re
from typing import NamedTuple

from scratchpad.model import Hunk
from scratchpad.text.diff import diff_lines
from scratchpad.text.lines import count_lines, split_lines

_BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n|\r|\n")


class Combined(NamedTuple):
    text: str
    clashes: int


def for_editing(text: str) -> str:
    return _LINE_END.sub("\n", text.removeprefix(_BOM))


def as_saved(original: str, edited: str) -> str:
    """`edited` with the original's BOM and line ends. A new line ends as the one it replaces or follows."""
    old_ends = _LINE_END.findall(original)
    ends: list[str] = []
    taken = 0
    for hunk in diff_lines(for_editing(original), edited):
        first = hunk.old_line - 1
        ends += old_ends[taken:first]
        taken = first + hunk.removed.count("\n")
        replaced, needed = old_ends[first:taken], hunk.added.count("\n")
        usual = (replaced or ends or old_ends[:1] or ["\n"])[-1]
        ends += (replaced + [usual] * needed)[:needed]
    ends += old_ends[taken:]
    lines = edited.split("\n")
    for index in range(len(ends) - 1, 0, -1):
        # A lone CR before an empty line's LF would be read as one line end.
        if ends[index - 1] == "\r" and not lines[index] and ends[index] == "\n":
            ends[index] = "\r\n"
    return _BOM * original.startswith(_BOM) + "".join(map(str.__add__, lines, [*ends, ""]))


def combine(base: str, mine: str, theirs: str, their_name: str) -> Combined:
    """Both sets of changes to `base`, with their BOM and line ends. A clash keeps both, between markers."""
    texts = [for_editing(text) for text in (base, mine, theirs)]
    was_open, mine_open, theirs_open = (text[-1:] not in ("", "\n") for text in texts)
    # An append first ends the last line, which is no change to that line.
    ended = [text.removesuffix("\n") + "\n" if text else "" for text in texts]
    lines = split_lines(ended[0])
    hunks = sorted(
        ((hunk, side) for side in (1, 2) for hunk in diff_lines(ended[0], ended[side])),
        key=lambda each: (each[0].old_line, bool(each[0].removed), -each[1]),
    )
    parts, done, index, clashes = [], 0, 0, 0
    while index < len(hunks):
        start, end = _span(hunks[index][0])
        group = [hunks[index]]
        while (index := index + 1) < len(hunks) and _span(hunks[index][0])[0] < end:
            group.append(hunks[index])
            end = max(end, _span(hunks[index][0])[1])
        ours, other = (_applied(lines, start, end, [h for h, s in group if s == side]) for side in (1, 2))
        parts += lines[done:start]
        if len(group) == 1 or ours == other:
            parts.append(ours if group[0][1] == 1 else other)
        else:
            parts.append(f"<<<<<<< viewer\n{ours}=======\n{other}>>>>>>> {their_name}\n")
            clashes += 1
        done = end
    combined = "".join(parts + lines[done:])
    is_open = theirs_open if mine_open == was_open else mine_open
    return Combined(as_saved(theirs, combined.removesuffix("\n") if is_open else combined), clashes)


def _span(hunk: Hunk) -> tuple[int, int]:
    return hunk.old_line - 1, hunk.old_line - 1 + count_lines(hunk.removed)


def _applied(lines: list[str], start: int, end: int, hunks: list[Hunk]) -> str:
    parts = []
    for hunk in hunks:
        first, stop = _span(hunk)
        parts += [*lines[start:first], hunk.added]
        start = stop
    return "".join(parts + lines[start:end])
