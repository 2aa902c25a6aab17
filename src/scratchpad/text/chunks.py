"""Cutting text into the chunks that are stored, read and indexed one by one."""

from bisect import bisect_left
from collections.abc import Iterator

from scratchpad.text.passage import Passage

# A fresh chunk fills most of a 4 KB database page, and has room to grow before it is cut again.
_FRESH_CHARS, _MOST_CHARS, _FEW_CHARS = 3900, 6000, 1000
_FRESH_MARKS, _MOST_MARKS, _FEW_MARKS = 24, 32, 8

_WORD_ENDS = (" ", "\t", "。", "，", "、", ",", ";")


def cut(passage: Passage) -> Iterator[Passage]:
    """Chunks end at a line end; inside an overlong line, between words where it has any."""
    text, marks = passage
    start = 0
    while start < len(text):
        first_mark = bisect_left(marks, (start,))
        if len(text) - start <= _MOST_CHARS and len(marks) - first_mark <= _MOST_MARKS:
            end = len(text)
        else:
            reach = start + _FRESH_CHARS
            if first_mark + _FRESH_MARKS < len(marks):
                reach = min(reach, marks[first_mark + _FRESH_MARKS].offset)
            end = _best_end(text, start, reach)
        yield passage.slice(start, end)
        start = end


def _best_end(text: str, start: int, reach: int) -> int:
    return (
        text.rfind("\n", start + (reach - start) // 4, reach) + 1
        or text.find("\n", reach, start + _MOST_CHARS) + 1
        or max(text.rfind(end, (start + reach) // 2, reach) for end in _WORD_ENDS) + 1
        or reach
    )


def stands_alone(passage: Passage) -> bool:
    """Whether rewritten text can stay apart from the chunk after it: not tiny, and not ending in mid-word."""
    sizeable = len(passage.text) >= _FEW_CHARS or len(passage.marks) >= _FEW_MARKS
    return sizeable and passage.text.endswith(("\n", *_WORD_ENDS))
