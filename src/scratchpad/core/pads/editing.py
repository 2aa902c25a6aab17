"""Changing part of a pad: text that is quoted, a section, or a range of lines."""

from itertools import islice

from scratchpad.core import checks
from scratchpad.core.pads import history, lookup
from scratchpad.core.pads.commit import Draft
from scratchpad.core.pads.reading import check_lines
from scratchpad.core.pads.writing import require_version, stale
from scratchpad.core.session import Session
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.model import Receipt
from scratchpad.text.lines import Replacement, with_line_ends, without_line_end
from scratchpad.text.occurrences import count_occurrences, occurrences, substitutions
from scratchpad.text.revision import combined, line_end_near, replacing
from scratchpad.text.rope import Rope
from scratchpad.text.sections import Section, find_section, replace_body
from scratchpad.text.tokens import byte_size

_LISTED_MATCHES = 10


def edit(
    session: Session,
    path: str,
    new_text: str,
    *,
    old_text: str | None,
    replace_all: bool,
    section: str | None,
    start_line: int | None,
    end_line: int | None,
    if_version: int | None,
) -> Receipt:
    checks.pad_text(new_text, "new_text", session.limits)
    checks.storable(section or "", "section")
    checks.at_least(1, start_line=start_line, end_line=end_line, if_version=if_version)
    target = checks.at_most_one({"old_text": old_text, "section": section, "lines": start_line or end_line})
    if replace_all and old_text is None:
        raise InvalidInputError("replace_all goes with old_text. Give that, or leave replace_all out.")
    if target is None or (start_line is None) != (end_line is None):
        raise InvalidInputError("Say what to replace: old_text, section, or both start_line and end_line.")
    draft = Draft(session, lookup.existing(session, session.caller.address(path)))
    if old_text is not None:
        require_version(draft, if_version)
        return _quoted(draft, old_text, new_text, replace_all)
    if if_version is None:
        raise InvalidInputError(
            f"Editing by {target} needs if_version, the version that you read. "
            f"{draft.path} is at v{draft.row.version}."
        )
    if section is not None:
        replacement = _section(draft, section, new_text, if_version)
    else:
        assert start_line is not None and end_line is not None
        replacement = _lines(draft, start_line, end_line, new_text, if_version)
    return draft.commit("edit", replacing(draft.rope, replacement, draft.mark()))


def _quoted(draft: Draft, old_text: str, new_text: str, replace_all: bool) -> Receipt:
    if not old_text:
        raise InvalidInputError("old_text is empty. Quote the text to replace, or append instead.")
    text = draft.rope.text()
    places = list(islice(occurrences(text, old_text, overlapping=True), _LISTED_MATCHES + 1))
    if not places:
        raise NotFoundError(
            f"old_text is not in {draft.path} v{draft.row.version}. It must match exactly, spaces too. "
            "Read it again."
        )
    if len(places) > 1 and not replace_all:
        lines = ", ".join(str(draft.rope.line_at(start)) for start, _ in places[:_LISTED_MATCHES])
        raise InvalidInputError(
            f"old_text matches more than once in {draft.path}, at lines {lines}"
            f"{' and more' * (len(places) > _LISTED_MATCHES)}. Quote more around it, or set replace_all."
        )
    found, count = iter(places), 1
    if len(places) > 1:
        found, count = occurrences(text, old_text, overlapping=False), count_occurrences(text, old_text)
    # Checked before the text is built, which could otherwise take gigabytes.
    least_growth = count * (byte_size(new_text) - byte_size(old_text) - old_text.count("\n"))
    if least_growth > 0:
        checks.pad_size(draft.row.size_bytes + least_growth, draft.path, draft.session.limits)
    # Whoever quotes a CR exactly has chosen the line ends.
    is_exact = "\r" in old_text and old_text in text
    parts = [
        replacing(draft.rope, replacement, draft.mark())
        for replacement in substitutions(text, found, count, new_text, keep_line_ends=not is_exact)
    ]
    return draft.commit("edit", combined(parts), note=f"{count} replaced" if replace_all else None)


def _as_read(draft: Draft, if_version: int) -> tuple[Rope, list[list[history.Shift]]]:
    try:
        return history.trace(draft.session, draft.row, if_version, draft.rope)
    except NotFoundError:
        raise stale(draft, if_version) from None


def _section(draft: Draft, name: str, new_text: str, if_version: int) -> Replacement:
    text = draft.rope.text()
    if if_version == draft.row.version:
        return replace_body(text, find_section(text, name), new_text)
    earlier = _as_read(draft, if_version)[0].text()
    try:
        was, now = find_section(earlier, name), find_section(text, name)
    except (NotFoundError, InvalidInputError) as error:
        raise stale(draft, if_version, f" ({str(error).rstrip('.')})") from None
    if _section_text(earlier, was) != _section_text(text, now):
        raise stale(draft, if_version, ", and that section has changed")
    return replace_body(text, now, new_text)


def _section_text(text: str, section: Section) -> str:
    """Blank lines at the end come and go with the next heading, and are not a change to this section."""
    return text[section.heading.start : section.end].rstrip("\r\n")


def _lines(draft: Draft, first: int, last: int, new_text: str, if_version: int) -> Replacement:
    earlier, steps = _as_read(draft, if_version)
    check_lines(draft.path, first, last, earlier.lines)
    check_lines(draft.path, last, last, earlier.lines)
    if steps:
        moved_to = _follow(earlier, steps, draft.rope, first, last)
        if moved_to is None:
            raise stale(draft, if_version, ", and those lines have changed")
        first, last = moved_to, moved_to + last - first
    return replacing_lines(draft.rope, first, last, new_text)


def replacing_lines(rope: Rope, first: int, last: int, new_text: str) -> Replacement:
    """New lines take the pad's line ends, and do not run into the line after them."""
    start, end = rope.line_start(first), rope.line_start(last + 1)
    line_end = line_end_near(rope, start)
    if new_text[-1:] not in ("", "\n") and rope.text(end - 1, end) == "\n":
        new_text += "\n"
    if len(new_text) == end - start and new_text == rope.text(start, end):
        return Replacement(start, end, new_text)  # Lines that come back as they were read keep mixed ends.
    return Replacement(start, end, with_line_ends(new_text, line_end))


def _follow(earlier: Rope, steps: list[list[history.Shift]], now: Rope, first: int, last: int) -> int | None:
    """The line at which those lines start now, unless a change has touched them."""
    start = earlier.line_start(first)
    text = without_line_end(earlier.text(start, earlier.line_start(last + 1)))
    for shifts in steps:
        end = start + max(len(text), 1)
        if any(shift.start < end and shift.end > start for shift in shifts):
            return None
        start += sum(shift.length - (shift.end - shift.start) for shift in shifts if shift.end <= start)
    line = now.line_at(start)
    found = now.text(now.line_start(line), now.line_start(line + last - first + 1))
    return line if found and without_line_end(found) == text else None
