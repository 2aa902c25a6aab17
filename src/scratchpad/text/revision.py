"""Turning an edit into the smallest splices that make it, with block boundaries kept in place."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from scratchpad.model import Hunk
from scratchpad.text.blocks import lead_length, lead_of, rule_pattern
from scratchpad.text.diff import common_ends, diff_lines
from scratchpad.text.lines import Replacement, count_lines, line_end_at, split_lines
from scratchpad.text.passage import Mark, Passage, Splice
from scratchpad.text.rope import Rope

_LOOK_AHEAD_CHARS = 64
"""Room for a separator."""


class Revision(NamedTuple):
    splices: list[Splice]
    lines_added: int = 0
    lines_removed: int = 0


def combined(parts: list[Revision]) -> Revision:
    """Revisions of lines that lie apart, in order, as one."""
    splices = [splice for part in parts for splice in part.splices]
    return Revision(
        splices, sum(part.lines_added for part in parts), sum(part.lines_removed for part in parts)
    )


def line_end_near(rope: Rope, offset: int) -> str:
    """The line end of the line at `offset`, else of the line above."""
    text, at = rope.chunk_at(offset)
    if text.rfind("\n") > 0 and (text.find("\n", at) > 0 or offset == len(rope)):
        return line_end_at(text, at)
    line = min(rope.line_at(offset), rope.lines - (rope.text(len(rope) - 1) != "\n"))
    end = rope.line_start(line + 1)
    return line_end_at(rope.text(end - 2, end), 0)


def appending(rope: Rope, text: str, mark: Mark) -> Revision:
    """Add a block after the mark's separator or, if it has none, on a new line."""
    joint = ""
    if not mark.separator and rope.text(len(rope) - 1) not in ("", "\n"):
        joint = line_end_near(rope, len(rope))
    block = Passage(joint + mark.separator + text, [mark.shifted(len(joint + lead_of(mark.separator)))])
    return Revision([Splice(len(rope), len(rope), block)], count_lines(text))


def split_blocks(text: str, mark: Mark) -> Passage:
    """Whole text as blocks: one at its start, and one at each line that starts with the separator's rule."""
    marks = [mark.shifted(offset) for offset in _rules(text, "", mark.separator)] if mark.separator else []
    if text and (not marks or marks[0].offset):
        marks.insert(0, mark._replace(separator=""))
    return Passage(text, marks)


def with_blocks(rope: Rope, revision: Revision, wanted: Passage) -> Revision:
    """Make a revision that yields `wanted`'s text yield its blocks too. Kept blocks keep their authors."""
    trial = rope.copy()
    trial.apply(revision.splices)
    found = {mark[:2]: mark for mark in trial.passage(0, len(trial)).marks}
    if list(found) == [mark[:2] for mark in wanted.marks]:
        return revision
    marks = [found.get(mark[:2], mark) for mark in wanted.marks]
    return revision._replace(splices=[Splice(0, len(rope), Passage(wanted.text, marks))])


def replacing(rope: Rope, replacement: Replacement, first_mark: Mark) -> Revision:
    """`first_mark` begins the first block, should the rope be empty or gain text above a separator."""
    start, end, text = replacement
    if not len(rope):
        return appending(rope, text, first_mark) if text else Revision([])
    low, high = rope.whole_lines(start, end)
    if end == rope.line_start(rope.line_at(end)) and (text.endswith("\n") if text else start == low):
        high = end  # Whole lines give way to whole lines, so the next one plays no part.
    around = rope.passage(low, high + _LOOK_AHEAD_CHARS)
    old = around.text[: high - low]
    hunks = list(_diff_by_block(around, old, old[: start - low] + text + old[end - low :]))
    splices = [_splice(around, hunk, None if low else first_mark) for hunk in hunks]
    return Revision([Splice(low + s.start, low + s.end, s.passage) for s in splices], *_line_counts(hunks))


def _diff_by_block(around: Passage, old: str, new: str) -> Iterator[Hunk]:
    """The line diff, in which an edit that keeps every separator matches each with itself.

    A plain diff may match a rule with another line of dashes, or give it up to match more of the text.
    """
    separator = next((mark.separator for mark in around.marks if mark.separator), "")
    if not separator:
        yield from diff_lines(old, new)
        return
    old_cuts, new_cuts = (_rules(text, around.text[len(old) :], separator) for text in (old, new))
    if len(old_cuts) != len(new_cuts):
        old_cuts, new_cuts = _cuts_in_common_end(old, new, old_cuts)
    pieces = zip(pairwise([0, *old_cuts, len(old)]), pairwise([0, *new_cuts, len(new)]), strict=True)
    for (old_start, old_end), (new_start, new_end) in pieces:
        if (before := old[old_start:old_end]) != (after := new[new_start:new_end]):
            yield from (h._replace(old_offset=old_start + h.old_offset) for h in diff_lines(before, after))


def _cuts_in_common_end(old: str, new: str, old_cuts: list[int]) -> tuple[list[int], list[int]]:
    """A rule that still has the same text below it stays, so a deleted block takes its own rule along."""
    same, _ = common_ends(old[::-1], new[::-1])
    shift = len(new) - len(old)
    kept = [cut for cut in old_cuts if cut >= len(old) - same and _starts_line(new, cut + shift)]
    return kept, [cut + shift for cut in kept]


def _starts_line(text: str, offset: int) -> bool:
    return text[offset - 1 : offset] in ("", "\n")


def _rules(text: str, below: str, separator: str) -> list[int]:
    """The offsets of the lines that start with the separator's rule, which may run on into `below`."""
    starts = (match.start() for match in rule_pattern(separator).finditer(text + below))
    return [start for start in starts if start < len(text) and _starts_line(text, start)]


def reverting(rope: Rope, earlier: Rope) -> Revision:
    """Make `rope` the same as an earlier state of it, boundaries included."""
    hunks = compare(rope, earlier)
    splices = [
        Splice(start, end, earlier.passage(*there)) for start, end, *there in rope.differences(earlier)
    ]
    return Revision(splices if hunks else [], *_line_counts(hunks))


def compare(old: Rope, new: Rope) -> list[Hunk]:
    """The line diff of two states of one rope, reading only the chunks that differ."""
    hunks = []
    for old_start, old_end, new_start, new_end in _differing_lines(old, new):
        old_line, new_line = old.line_at(old_start) - 1, new.line_at(new_start) - 1
        hunks += [
            Hunk(old_line + h.old_line, new_line + h.new_line, old_start + h.old_offset, h.removed, h.added)
            for h in diff_lines(old.text(old_start, old_end), new.text(new_start, new_end))
        ]
    return hunks


def _differing_lines(old: Rope, new: Rope) -> Iterator[tuple[int, int, int, int]]:
    """Widen each difference to whole lines. Text between differences is the same on both sides."""
    pending = None
    for old_start, old_end, new_start, new_end in old.differences(new):
        low, high = old.whole_lines(old_start, old_end)
        new_low = new_start - (old_start - low)
        if pending and old_start < pending[1] + (old.text(pending[1] - 1, pending[1]) != "\n"):
            low, new_low = pending[0], pending[2]
        elif pending:
            yield pending
        pending = (low, high, new_low, new_end + (high - old_end))
    if pending:
        yield pending


def without_ended_line(hunk: Hunk) -> Hunk:
    """Leave out a last line that only gained its line end because others came after it."""
    old = hunk.removed
    first, _, rest = hunk.added.partition("\n")
    if old and rest and first in (old, old + "\r"):
        return Hunk(hunk.old_line + 1, hunk.new_line + 1, hunk.old_offset + len(old), "", rest)
    return hunk


def _line_counts(hunks: Iterable[Hunk]) -> tuple[int, int]:
    hunks = list(map(without_ended_line, hunks))
    return sum(count_lines(hunk.added) for hunk in hunks), sum(count_lines(hunk.removed) for hunk in hunks)


def _splice(around: Passage, hunk: Hunk, first_mark: Mark | None) -> Splice:
    """`first_mark` is given if `around` is the top of the pad."""
    start, end, text = _narrowed(hunk)
    marks, unplaced = _placed(around.slice(start, end), text)
    following = around.slice(end, end + _LOOK_AHEAD_CHARS)
    if first_mark and end == 0:
        if following.marks[0].separator:  # Text above a rule is never in that rule's block.
            return Splice(0, 0, Passage(text, [first_mark]))
        return Splice(0, 1, Passage(text + following.text[0], following.marks[:1]))
    is_top = first_mark and not start and not marks
    if unplaced and _goes_on(following, lead_counts=bool(is_top)):
        marks.append(unplaced._replace(offset=len(text)))
        return Splice(start, end + 1, Passage(text + following.text[0], marks))
    return Splice(start, end, Passage(text, marks))


def _goes_on(following: Passage, *, lead_counts: bool) -> bool:
    """Whether a block has text left after an edit. The blank line above the next rule is not its own."""
    if not following.marks:
        return bool(following.text)
    offset, separator, *_ = following.marks[0]
    above = following.text[:offset]
    return offset > (0 if lead_counts else lead_length(above, separator))


def _narrowed(hunk: Hunk) -> Replacement:
    start, removed, added = hunk.old_offset, hunk.removed, hunk.added
    head, tail = common_ends(removed, added) if removed and added else (0, 0)
    if head == 0 and 0 < tail == len(removed):
        tail -= 1  # Words put at the start of a line belong to that line's block.
    return Replacement(start + head, start + len(removed) - tail, added[head : len(added) - tail])


def _placed(old: Passage, text: str) -> tuple[list[Mark], Mark | None]:
    """Move each mark to the same line of the new text.

    Also returns the last mark, if it has no line there.
    """
    if not old.marks:
        return [], None
    bounds = list(accumulate(map(len, split_lines(text)), initial=0))
    placed: dict[int, Mark] = {}
    line = seen = 0
    for mark in old.marks:
        line += old.text.count("\n", seen, mark.offset)
        seen = mark.offset
        if line >= len(bounds) - 1:
            return list(placed.values()), old.marks[-1]
        at_line_end = mark.offset > 0 and old.text[mark.offset - 1] != "\n"
        offset = bounds[line + 1] - 1 if at_line_end else bounds[line]
        placed[offset] = mark._replace(offset=offset)
    return list(placed.values()), None
