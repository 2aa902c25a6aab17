"""How much of a scratchpad's text a reply shows."""

from typing import NamedTuple

from scratchpad import Scratchpad
from scratchpad.core import cursors
from scratchpad.core.pads.parts import Slice
from scratchpad.model import Pad
from scratchpad.text.lines import count_lines
from scratchpad.text.tokens import Budget
from scratchpad.toolsets.workflows.fitting import continuation, fitting_end, fitting_text
from scratchpad.toolsets.workflows.records import Json

CUT_SIGN = "...（截斷）"


class Controls(NamedTuple):
    """In order of precedence."""

    include: bool
    preview: bool
    most_chars: int

    def chars_to_read(self, budget: Budget) -> int:
        return min(self.most_chars, budget.chars) if self.include else 0

    def apply(self, opening: str, total_chars: int, room: Budget, cut_sign: str = CUT_SIGN) -> Json:
        """The content fields for a text that starts with `opening`."""
        if not self.include:
            return {"content": ""}
        text = fitting_text(opening[: self.most_chars], room)
        how = f"{'preview_mode with' if self.preview else 'truncated to'} {self.most_chars} chars"
        if len(text) == total_chars:
            return {"content": text, "content_control_applied": how} if self.preview else {"content": text}
        if len(text) < self.most_chars:
            how = "truncated to the reply budget"
        if self.preview and (space := text.rfind(" ")) > len(text) * 0.8:
            text = text[:space]
        return {
            "content": text + ("..." if self.preview else cut_sign),
            "content_truncated": True,
            "original_size": total_chars,
            "content_control_applied": how,
        }


def paged(pad: Pad, piece: Slice, room: Budget) -> Json:
    """The content fields for as much of a slice as fits. The pages join to exactly the slice."""
    text = fitting_text(piece.text, room)
    stop = piece.start + len(text)
    if stop == piece.end:
        return {"content": text}
    return {
        "content": text,
        "content_truncated": True,
        "original_size": piece.end - piece.start,
        "next_line": piece.first_line + text.count("\n"),
        **continuation(f"content {pad.id}", True, piece.version, stop, piece.end),
    }


def paged_backwards(pads: Scratchpad, pad: Pad, piece: Slice, room: Budget) -> Json:
    """The content fields for as much of a slice's end as fits. The cursor leads to the text before it."""
    text = fitting_end(ending_of(pads, pad, piece, max(room.chars, 0) + 1), room)
    fields = {"content": text, "tail_lines": count_lines(text), "tail_chars": len(text)}
    start = piece.end - len(text)
    if start == piece.start:
        return fields
    return fields | {
        "content_truncated": True,
        "original_size": piece.end - piece.start,
        **continuation(f"content {pad.id}", True, piece.version, piece.start, start),
    }


def resumed(pads: Scratchpad, pad: Pad, cursor: str, budget: Budget) -> Slice:
    version, start, end = cursors.unseal(f"content {pad.id}", cursor, 3)
    return pads.parts.slice(pad.path, (start, end), version=version, most_chars=budget.chars)


def ending_of(pads: Scratchpad, pad: Pad, piece: Slice, most_chars: int) -> str:
    """The last characters of a slice, or all of it if that is at hand."""
    if len(piece.text) == piece.end - piece.start:
        return piece.text
    span = max(piece.start, piece.end - most_chars), piece.end
    return pads.parts.slice(pad.path, span, version=piece.version).text


def without_last_newline(pads: Scratchpad, pad: Pad, piece: Slice) -> Slice:
    """Lines that are asked for by number are joined by newlines, not ended by them.

    An empty last line keeps its newline: without it, the text would be written back as one line fewer.
    """
    ending = ending_of(pads, pad, piece, 2)[-2:]
    if not ending.endswith("\n") or ending.startswith("\n"):
        return piece
    return piece._replace(text=piece.text[: piece.end - piece.start - 1], end=piece.end - 1)
