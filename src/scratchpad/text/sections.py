"""Sections: finding one by its heading, replacing its body and adding to its end.

A section runs to the next heading of its level or above. A heading inside a quote or a list is
part of that quote or list: it neither starts a section nor ends one.
"""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.text.lines import BOM, Replacement, line_end_at, with_line_ends, without_line_end
from scratchpad.text.outline import Heading, outline, scan_headings

_MAX_LISTED = 20
_MAX_QUOTED_LINES = 5
_MAX_TITLE_CHARS = 80
_BLANK = " \t\r\n"
_MARKS = re.compile(r"#{1,6}(?:[ \t]|\Z)")
# Any heading leaves the parser in the same state, so this one stands for all the text above a body.
_ANY_HEADING = "#\n"


class Section(NamedTuple):
    """The body runs from `heading.body_start` up to `end`."""

    heading: Heading
    end: int


def find_section(text: str, name: str) -> Section:
    """The one section whose heading is `name`. Marks such as `##` are optional, and fix the level."""
    headings = _section_headings(text)
    section = _named_section(text, headings, name)
    if section is None:
        raise NotFoundError(_missing_message(text, headings, name))
    return section


def replace_body(text: str, section: Section, new_text: str) -> Replacement:
    """Put `new_text` under the heading. The blank lines around the old body stay, unless it has its own."""
    heading, end = section
    line_end = line_end_at(text, heading.start)
    old_lead, _, old_gap = _split_margins(text[heading.body_start : end])
    body = _without_heading(new_text, heading)
    lead, content, gap = _split_margins(with_line_ends(body, line_end))
    if content:
        if not content.endswith("\n") and text[end - 1] == "\n":
            content += line_end
        if body == new_text:
            lead = lead or old_lead
        if text[heading.body_start - 1] != "\n":
            lead = line_end + lead
    if content.endswith("\n") or not content:
        gap = gap or old_gap
    change = Replacement(heading.body_start, end, lead + content + gap)
    return _keeping_next_heading(text, section, change, line_end)


def append_to_section(
    text: str, name: str, content: str, stop: Callable[[int], int] | None = None, *, loosely: bool = False
) -> tuple[Replacement, str | None]:
    """Put `content` after the section's last line that is not blank. A note says if no heading was `name`.

    `stop(body_start)` gives the start of a line that the section does not reach. `loosely` lets a part of
    a heading name it, and makes no heading of a name that the text already holds.
    """
    headings = _section_headings(text)
    if section := _named_section(text, headings, name):
        return _at_end(text, section, content, stop), None
    if loosely and (heading := _containing(text, headings, name)):
        change = _at_end(text, _section_under(text, headings, heading), content, stop)
        return change, f"used section {_listed([heading])}"
    return _new_section(text, name, content), f"made section {_quoted(name)}"


def _at_end(text: str, section: Section, content: str, stop: Callable[[int], int] | None) -> Replacement:
    heading, end = section
    if stop:
        end = min(end, stop(heading.body_start))
    last_character = heading.start + len(text[heading.start : end].rstrip(_BLANK))
    offset = text.find("\n", last_character, end) + 1 or end
    line_end = line_end_at(text, last_character)
    added = with_line_ends(_without_heading(content, heading), line_end)
    if not added:
        return Replacement(offset, offset, "")
    if _makes_heading_of(text[heading.body_start : offset], added):
        added = line_end + added
    if text[offset - 1] != "\n":
        added = line_end + (added if offset == len(text) else without_line_end(added))
    elif not added.endswith("\n"):
        added += line_end
    return _keeping_next_heading(text, section, Replacement(offset, offset, added), line_end)


def _section_headings(text: str) -> list[Heading]:
    return [heading for heading, nested in scan_headings(text) if not nested]


def _named_section(text: str, headings: list[Heading], name: str) -> Section | None:
    matches = _matching(headings, name)
    if not matches:
        return None
    if len(matches) > 1:
        advice = "Use line numbers or exact text instead, or rename one of the headings."
        if len({match.level for match in matches}) > 1:
            advice = "Give the heading with its # marks, or use line numbers."
        raise InvalidInputError(
            f"{len(matches)} sections are named {_quoted(name)}: {_listed(matches)}. {advice}"
        )
    return _section_under(text, headings, matches[0])


def _section_under(text: str, headings: list[Heading], heading: Heading) -> Section:
    ends = (later.start for later in headings if later.start > heading.start and later.level <= heading.level)
    return Section(heading, next(ends, len(text)))


def _matching(headings: list[Heading], name: str) -> list[Heading]:
    name = name.strip(_BLANK)
    if not name or "\n" in name:
        raise InvalidInputError("A section's name is one line: its heading, such as 'Plan' or '## Plan'.")
    if _MARKS.match(name):
        level, title, *_ = outline(name)[0]
        if marked := [
            heading for heading in headings if _is_named(heading, title) and heading.level == level
        ]:
            return marked
    return [heading for heading in headings if _is_named(heading, name)]


def _containing(text: str, headings: list[Heading], name: str) -> Heading | None:
    """The one heading that contains `name`, at the level of its marks or below. None if no line does."""
    name = name.strip(_BLANK)
    level, title = outline(name)[0][:2] if _MARKS.match(name) else (1, name)
    title = normalize("NFC", title or name)
    found = [each for each in headings if each.level >= level and title in normalize("NFC", each.text)]
    if len(found) > 1:
        raise InvalidInputError(
            f"No section is named {_quoted(name)}, and {len(found)} headings contain it: {_listed(found)}. "
            "Nothing was changed. Give one of them in full."
        )
    if found or name not in text:
        return next(iter(found), None)
    lines = (
        f"{_quoted(line.strip())} (line {n})" for n, line in enumerate(text.split("\n"), 1) if name in line
    )
    raise InvalidInputError(
        f"No section is named {_quoted(name)}. It occurs only in lines that start no section, such as "
        f"{', '.join(islice(lines, _MAX_QUOTED_LINES))}. Nothing was changed. Insert by line number, or "
        "append the heading together with its text."
    )


def _is_named(heading: Heading, name: str) -> bool:
    return normalize("NFC", heading.text) == normalize("NFC", name)


def _missing_message(text: str, headings: list[Heading], name: str) -> str:
    missing = f"There is no section {_quoted(name)}."
    if nested := _matching(outline(text), name):
        return (
            f"{missing} The heading on line {nested[0].line} is inside a quote or a list; use line numbers."
        )
    if not headings:
        return f"{missing} The pad has no sections; use line numbers or exact text."
    return f"{missing} Name one of these: {_listed(headings)}."


def _listed(headings: list[Heading]) -> str:
    shown = ", ".join(
        f"{_quoted('#' * heading.level + ' ' + heading.text)} (line {heading.line})"
        for heading in headings[:_MAX_LISTED]
    )
    left_out = len(headings) - _MAX_LISTED
    return f"{shown} and {left_out} more in the outline" if left_out > 0 else shown


def _quoted(title: str) -> str:
    return f"'{title[:_MAX_TITLE_CHARS]}…'" if len(title) > _MAX_TITLE_CHARS else f"'{title}'"


def _split_margins(body: str) -> tuple[str, str, str]:
    """The blank lines before the content, the content, and the blank lines after it."""
    last_character = len(body.rstrip(_BLANK))
    if not last_character:
        return "", "", body[: body.rfind("\n") + 1]
    start = body.rfind("\n", 0, len(body) - len(body.lstrip(_BLANK))) + 1
    end = body.find("\n", last_character) + 1 or len(body)
    return body[:start], body[start:end], body[end:]


def _without_heading(new_text: str, heading: Heading) -> str:
    """What follows `heading` if the new text starts with it, else all of the new text."""
    for first, nested in scan_headings(new_text):
        repeated = not nested and first.level <= heading.level and _is_named(first, heading.text)
        if repeated and not new_text[: first.start].strip(_BLANK):
            return new_text[first.body_start :]
        break
    return new_text


def _makes_heading_of(body: str, added: str) -> bool:
    """Whether an underline in `added` would reach back and turn the body's last lines into a heading."""
    if "-" not in added and "=" not in added:
        return False
    above = _ANY_HEADING + without_line_end(body) + "\n"
    return any(heading.start < len(above) < heading.body_start for heading in outline(above + added))


def _keeping_next_heading(text: str, section: Section, change: Replacement, line_end: str) -> Replacement:
    """The change, with a blank line after it if the next heading needs one to stay a heading."""
    if section.end == len(text):
        return change
    for new_text in (change.text, change.text + line_end):
        body = text[section.heading.body_start : change.start] + new_text + text[change.end : section.end]
        if _starts_section(_ANY_HEADING + body + text[section.end :], len(_ANY_HEADING) + len(body)):
            return change._replace(text=new_text)
    raise InvalidInputError(
        "The new text would swallow the next heading. Close the code fence or HTML block that it leaves "
        "open; if that heading is indented, do not end with a list."
    )


def _starts_section(text: str, offset: int) -> bool:
    for heading, nested in scan_headings(text):
        if heading.start >= offset:
            return heading.start == offset and not nested
    return False


def _new_section(text: str, name: str, content: str) -> Replacement:
    title = name.strip(_BLANK)
    if not _MARKS.match(title):
        # A title's own last # would be read as a closing mark, unless a real one follows.
        title = f"## {title}" if outline(f"## {title}")[0].text == title else f"## {title} ##"
    heading = outline(title)[0]
    line_end = line_end_at(text, len(text))
    written = text.removeprefix(BOM)
    line_ends_after = written.count("\n", len(written.rstrip(_BLANK)))
    gap = line_end * max(2 - line_ends_after, not written.endswith("\n")) if written else ""
    added = gap + title + line_end + with_line_ends(_without_heading(content, heading), line_end)
    if written and not _starts_section(text + added, len(text) + len(gap)):
        raise InvalidInputError(
            f"The heading {_quoted(title)} cannot be added: the pad ends inside a code fence or an HTML "
            "block. Close that first, or append without a section."
        )
    return Replacement(len(text), len(text), added)
