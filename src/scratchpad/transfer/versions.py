"""A pad's versions, made and undone in memory."""

from collections.abc import Sequence

from scratchpad.core.pads.grafting import Step, difference
from scratchpad.text.lines import Replacement
from scratchpad.text.passage import SEPARATOR, Mark, Passage, Splice, pack_splices, unpack_splices
from scratchpad.text.revision import replacing, split_blocks, with_blocks
from scratchpad.text.rope import Rope


def revised(old: Passage, new: Passage | str, step: Step) -> tuple[Passage, Step]:
    """Fill in the step that leads to `new`. Bare text keeps the old blocks where it can."""
    rope, mark = _rope(old), Mark(0, "", step.author, step.at_ms)
    text = new if isinstance(new, str) else new.text
    revision = replacing(rope, Replacement(0, len(rope), text), mark)
    if not isinstance(new, str):
        revision = revision._replace(splices=difference(old, new))
    elif SEPARATOR in text:
        revision = with_blocks(rope, revision, split_blocks(text, mark._replace(separator=SEPARATOR)))
    undo = rope.apply(revision.splices)
    return rope.passage(0, len(rope)), step._replace(
        lines_added=revision.lines_added,
        lines_removed=revision.lines_removed,
        appended_chars=0,
        undo=pack_splices(undo) if undo else b"",
    )


def since(passage: Passage, steps: Sequence[Step], earlier: Step, text: str) -> list[Step]:
    """The steps that follow `earlier`, if it is among them and held this text. Otherwise none."""
    if not any((step.version, step.at_ms) == (earlier.version, earlier.at_ms) for step in steps):
        return []
    later = [step for step in steps if step.version > earlier.version]
    rope = _rope(passage)
    for step in reversed(later):
        if step.undo:
            rope.apply(unpack_splices(step.undo))
        elif step.appended_chars:
            rope.apply([Splice(len(rope) - step.appended_chars, len(rope), Passage())])
    return later if rope.text() == text else []


def _rope(passage: Passage) -> Rope:
    rope = Rope(b"", lambda _: ())
    rope.apply([Splice(0, 0, passage)] if passage.text else [])
    return rope
