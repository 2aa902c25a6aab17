"""Line diffs that are always correct, and that get coarser rather than slower as the work grows."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from scratchpad.model import Hunk
from scratchpad.text.lines import count_lines, split_lines

# Work is counted, not timed, so that a pair of texts always has the same diff. One unit is
# about what it costs to scan a character.
_WORK_BUDGET = 600_000_000
_WORK_PER_REGION = 40_000
_WORK_PER_LINE = 1_000
_LINE_PAIRS_PER_WORK = 8

# The exact comparison keeps one bit for every pair of lines.
_MAX_LINE_PAIRS = 12_000**2
_MAX_EXACT_LINES = 200_000
_WHOLE_TEXT_LINES = 24_000
_PART_LINES = 200

_PROBES = 5
_PROBE_CHARS = 200
_MAX_STEP_CHARS = 1 << 16


class _Region(NamedTuple):
    """Whole lines of the old text, and those that stand in their place in the new."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def common_ends(old: str, new: str) -> tuple[int, int]:
    """The lengths of the common prefix, and of the common suffix of what is left."""
    return _common_ends(old, new, _Region(0, len(old), 0, len(new)))


def diff_lines(old: str, new: str) -> list[Hunk]:
    """The changes that turn `old` into `new`, in order and without context."""
    region = _trimmed(old, new, _Region(0, len(old), 0, len(new)))
    changes = [region] if _is_indivisible(old, new, region) else _joined(_Search(old, new).changes(region))
    hunks = []
    offset, line, shift = 0, 1, 0
    for old_start, old_end, new_start, new_end in changes:
        removed, added = old[old_start:old_end], new[new_start:new_end]
        if removed != added:
            line += old.count("\n", offset, old_start)
            hunks.append(Hunk(line, line + shift, old_start, removed, added))
            shift += added.count("\n") - removed.count("\n")
            offset = old_start
    return hunks


def format_hunks(hunks: Iterable[Hunk]) -> str:
    """The hunks as `diff -U0` prints them, without the file names."""
    return "".join(
        f"@@ -{_line_range(hunk.old_line, hunk.removed)} +{_line_range(hunk.new_line, hunk.added)} @@\n"
        f"{_marked('-', hunk.removed)}{_marked('+', hunk.added)}"
        for hunk in hunks
    )


def _line_range(line: int, text: str) -> str:
    count = count_lines(text)
    return str(line) if count == 1 else f"{line if count else line - 1},{count}"


def _marked(mark: str, text: str) -> str:
    if not text:
        return ""
    ending = "\n" if text.endswith("\n") else "\n\\ No newline at end of file\n"
    return mark + text.removesuffix("\n").replace("\n", "\n" + mark) + ending


def _common_ends(old: str, new: str, region: _Region) -> tuple[int, int]:
    """Compare in strides that halve at a mismatch, so that Python takes few steps."""
    old_start, old_end, new_start, new_end = region
    room = min(old_end - old_start, new_end - new_start)
    head, limit = 0, room
    while head < limit:
        half = (limit + head + 1) >> 1
        reach = half if half - head < _MAX_STEP_CHARS else head + _MAX_STEP_CHARS
        if new.startswith(old[old_start + head : old_start + reach], new_start + head):
            head = reach
        else:
            limit = reach - 1
    tail, limit = 0, room - head
    while tail < limit:
        half = (limit + tail + 1) >> 1
        reach = half if half - tail < _MAX_STEP_CHARS else tail + _MAX_STEP_CHARS
        if new.startswith(old[old_end - reach : old_end - tail], new_end - reach):
            tail = reach
        else:
            limit = reach - 1
    return head, tail


def _trimmed(old: str, new: str, region: _Region) -> _Region:
    """The region without the lines that both sides start and end with."""
    old_start, old_end, new_start, new_end = region
    head, tail = _common_ends(old, new, region)
    whole_head = max(old.rfind("\n", old_start, old_start + head) + 1 - old_start, 0)
    old_start += whole_head
    new_start += whole_head
    room = min(old_end - old_start, new_end - new_start)
    if tail == room - (head - whole_head) and old.endswith(new[new_end - room : new_end], 0, old_end):
        tail = room  # The part of a line that the head gave back belongs to the tail.
    old_cut, new_cut = old_end - tail, new_end - tail
    if (old_cut > old_start and old[old_cut - 1] != "\n") or (
        new_cut > new_start and new[new_cut - 1] != "\n"
    ):
        tail = old_end - (old.find("\n", old_cut, old_end) + 1 or old_end)
    return _Region(old_start, old_end - tail, new_start, new_end - tail)


def _is_indivisible(old: str, new: str, region: _Region) -> bool:
    """Whether a trimmed region only adds, only removes, or swaps one line for another."""
    old_start, old_end, new_start, new_end = region
    return (
        old_start == old_end
        or new_start == new_end
        or (old.find("\n", old_start, old_end - 1) < 0 and new.find("\n", new_start, new_end - 1) < 0)
    )


def _joined(regions: Iterable[_Region]) -> list[_Region]:
    """The regions in order, with those that touch made one."""
    joined: list[_Region] = []
    for region in sorted(regions):
        if joined and joined[-1].old_end == region.old_start:
            joined[-1] = joined[-1]._replace(old_end=region.old_end, new_end=region.new_end)
        else:
            joined.append(region)
    return joined


class _Search:
    """Cuts large regions where both texts agree, and compares small ones exactly, while work lasts."""

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new
        self.work_left = _WORK_BUDGET

    def changes(self, whole: _Region) -> Iterator[_Region]:
        # Breadth first, so that running out of work coarsens the whole text evenly.
        queue = deque([whole])
        while queue:
            region = queue.popleft()
            old_start, old_end, new_start, new_end = region
            chars = old_end - old_start + new_end - new_start
            if _is_indivisible(self.old, self.new, region) or not self._spend(_WORK_PER_REGION + chars):
                yield region
                continue
            lines = self.old.count("\n", old_start, old_end) + self.new.count("\n", new_start, new_end)
            if lines > (_WHOLE_TEXT_LINES if region is whole else _PART_LINES) and (cut := self._cut(region)):
                queue.append(_trimmed(self.old, self.new, _Region(old_start, cut[0], new_start, cut[1])))
                queue.append(_trimmed(self.old, self.new, _Region(cut[0], old_end, cut[1], new_end)))
            elif lines <= _MAX_EXACT_LINES and self._spend(lines * _WORK_PER_LINE):
                yield from self._exact_changes(region)
            else:
                yield region

    def _spend(self, work: int) -> bool:
        affordable = work <= self.work_left
        if affordable:
            self.work_left -= work
        return affordable

    def _cut(self, region: _Region) -> tuple[int, int] | None:
        """A line start in each text from which the two go on alike."""
        old_start, old_end, new_start, _ = region
        step = (old_end - old_start) // (_PROBES + 1)
        starts = {self.old.find("\n", old_start + step * n, old_end - 1) for n in range(1, _PROBES + 1)}
        for one_line in (False, True):
            cuts = []
            for start in sorted(starts - {-1}):
                probe = self.old[start : min(start + _PROBE_CHARS, old_end)]
                if one_line:
                    probe = probe[: probe.find("\n", 2) + 1 or None]
                found = self._find_near(probe, new_start + start - old_start, region)
                if found >= 0:
                    cuts.append((start + 1, found + 1))
            if cuts:
                # The median shift, because a probe may have met a passage that moved or is repeated.
                return sorted(cuts, key=lambda cut: cut[1] - cut[0])[len(cuts) // 2]
        return None

    def _find_near(self, probe: str, expected: int, region: _Region) -> int:
        """Look in widening circles: in repetitive text only a close match keeps the sides aligned."""
        expected = min(expected, region.new_end)
        radius = 0
        while True:
            start = max(expected - radius, region.new_start)
            end = min(expected + radius + len(probe), region.new_end)
            if not self._spend(2 * (end - start)):
                return -1
            found = self.new.find(probe, start, end)
            if found >= 0 or (start, end) == (region.new_start, region.new_end):
                return found
            radius = radius * 4 + 2

    def _exact_changes(self, region: _Region) -> Iterator[_Region]:
        old_lines = split_lines(self.old[region.old_start : region.old_end])
        new_lines = split_lines(self.new[region.new_start : region.new_end])
        old_offsets = list(accumulate(map(len, old_lines), initial=region.old_start))
        new_offsets = list(accumulate(map(len, new_lines), initial=region.new_start))
        old_next = new_next = 0
        for old_kept, new_kept in [*self._kept_lines(old_lines, new_lines), (len(old_lines), len(new_lines))]:
            if old_kept > old_next or new_kept > new_next:
                yield _Region(
                    old_offsets[old_next], old_offsets[old_kept], new_offsets[new_next], new_offsets[new_kept]
                )
            old_next, new_next = old_kept + 1, new_kept + 1

    def _kept_lines(self, old_lines: list[str], new_lines: list[str]) -> Iterator[tuple[int, int]]:
        """Index pairs of a longest common subsequence, or none if that would take too long."""
        # A line that only one side has cannot be kept. Without those, the sides are often equal.
        in_new = set(new_lines)
        codes = {line: code for code, line in enumerate(dict.fromkeys(old_lines)) if line in in_new}
        old_shared = [index for index, line in enumerate(old_lines) if line in codes]
        new_shared = [index for index, line in enumerate(new_lines) if line in codes]
        old_codes = [codes[old_lines[index]] for index in old_shared]
        new_codes = [codes[new_lines[index]] for index in new_shared]
        pairs = len(old_codes) * len(new_codes)
        if old_codes == new_codes:
            yield from zip(old_shared, new_shared, strict=True)
        elif pairs <= _MAX_LINE_PAIRS and self._spend(pairs // _LINE_PAIRS_PER_WORK):
            from rapidfuzz.distance import Indel

            for a, b, size in Indel.editops(old_codes, new_codes).as_matching_blocks():
                yield from zip(old_shared[a : a + size], new_shared[b : b + size], strict=True)
