"""Between a pad's exact text and a browser's text box, which knows only one kind of line end."""

import re
from typing import NamedTuple

from scratchpad.model import Hunk
from scratchpad.text.diff import diff_lines
from scratchpad.text.lines import BOM, count_lines, split_lines

_LINE_END = re.compile(r"\r\n|\r|\n")


class Combined(NamedTuple):
    text: str
    clashes: int


class _Stretch(NamedTuple):
    """Lines of the base, counted from 0, and each side's changes to them."""

    start: int
    end: int
    mine: list[Hunk]
    theirs: list[Hunk]


def for_editing(text: str) -> str:
    return _LINE_END.sub("\n", text.removeprefix(BOM))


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
    return BOM * original.startswith(BOM) + "".join(map(str.__add__, lines, [*ends, ""]))


def combine(base: str, mine: str, theirs: str, their_name: str) -> Combined:
    """Both sets of changes to `base`, with their BOM and line ends. A clash keeps both, between markers."""
    texts = [for_editing(text) for text in (base, mine, theirs)]
    was_open, mine_open, theirs_open = (text[-1:] not in ("", "\n") for text in texts)
    # An append first ends the last line, which is no change to that line.
    old, my_text, their_text = (text.removesuffix("\n") + "\n" if text else "" for text in texts)
    lines = split_lines(old)
    parts, done, clashes = [], 0, 0
    for stretch in _stretches(diff_lines(old, my_text), diff_lines(old, their_text)):
        my_part, their_part = (_applied(lines, stretch, hunks) for hunks in (stretch.mine, stretch.theirs))
        parts += lines[done : stretch.start]
        if stretch.mine and stretch.theirs and my_part != their_part:
            parts.append(f"<<<<<<< viewer\n{my_part}=======\n{their_part}>>>>>>> {their_name}\n")
            clashes += 1
        else:
            parts.append(my_part if stretch.mine else their_part)
        done = stretch.end
    combined = "".join(parts + lines[done:])
    is_open = theirs_open if mine_open == was_open else mine_open
    return Combined(as_saved(theirs, combined.removesuffix("\n") if is_open else combined), clashes)


def _stretches(mine: list[Hunk], theirs: list[Hunk]) -> list[_Stretch]:
    """In order. Where both sides insert, their lines come first."""
    mine = _without_repeats(mine, theirs)
    theirs = _without_repeats(theirs, mine)
    sided = [*((hunk, False) for hunk in theirs), *((hunk, True) for hunk in mine)]
    stretches: list[_Stretch] = []
    for hunk, is_mine in sorted(sided, key=lambda each: _span(each[0])):
        start, end = _span(hunk)
        if not stretches or start >= stretches[-1].end:
            stretches.append(_Stretch(start, end, [], []))
        stretches[-1] = last = stretches[-1]._replace(end=max(end, stretches[-1].end))
        (last.mine if is_mine else last.theirs).append(hunk)
    return stretches


def _without_repeats(hunks: list[Hunk], others: list[Hunk]) -> list[Hunk]:
    """Leave out lines that are part of what the other side inserts there, as when a save is sent again."""
    inserted = {hunk.old_line: "\n" + hunk.added for hunk in others if not hunk.removed}
    return [
        hunk for hunk in hunks if hunk.removed or "\n" + hunk.added not in inserted.get(hunk.old_line, "")
    ]


def _span(hunk: Hunk) -> tuple[int, int]:
    return hunk.old_line - 1, hunk.old_line - 1 + count_lines(hunk.removed)


def _applied(lines: list[str], stretch: _Stretch, hunks: list[Hunk]) -> str:
    parts, start = [], stretch.start
    for hunk in hunks:
        first, stop = _span(hunk)
        parts += [*lines[start:first], hunk.added]
        start = stop
    return "".join(parts + lines[start : stretch.end])
