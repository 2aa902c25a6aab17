"""Edits to JSON with comments and trailing commas, which leave all other text as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_GAP = re.compile(r"[\s:,]*")
_INDENT = re.compile(r"[ \t]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    """A text without any value is an empty object."""
    plain = _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))
    return json.loads(plain) if plain.strip() else {}


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value, making the containers on its way. An index past an array's end appends."""
    if not _blanked(_COMMENT, text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    code = _blanked(_COMMENT, text)
    plain = _blanked(_TRAILING_COMMA, code)
    at = len(plain) - len(plain.lstrip())
    for depth, key in enumerate(keys):
        if not (member := _find(plain, at, key)):
            for inner in reversed(keys[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _added(text, code, plain, at, key, value)
        at = member.value_start
    return text[:at] + _rendered(value, _indent_at(text, at), _step(code)) + text[_decode(plain, at)[1] :]


def remove(text: str, keys: Keys) -> str:
    """Remove a value that is there."""
    code = _blanked(_COMMENT, text)
    plain = _blanked(_TRAILING_COMMA, code)
    at = len(plain) - len(plain.lstrip())
    for key in keys:
        member = _find(plain, at, key)
        assert member
        at = member.value_start
    assert member
    # Its comma is the one after it, or else the one before it.
    next_at = len(code) - len(code[member.end :].lstrip())
    previous_at = len(code[: member.start].rstrip()) - 1
    before, after = text[: member.start], text[member.end :]
    if code[next_at] == ",":
        after = text[member.end : next_at] + text[next_at + 1 :]
    elif code[previous_at] == ",":
        before = text[:previous_at] + text[previous_at + 1 : member.start]
    if before.rstrip(" \t").endswith("\n") and (line_end := re.match(r"[ \t]*\r?\n", after)):
        before, after = before.rstrip(" \t"), after[line_end.end() :]
    if (
        plain[previous_at] in "[{"
        and not text[previous_at + 1 : member.start].strip()
        and after.lstrip()[0] in "]}"
    ):
        return before.rstrip() + after.lstrip()
    return before + after


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of the pattern's group, so that offsets and line numbers still hold."""
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0], text)


def _members(plain: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    at = _past(_GAP, plain, opening + 1)
    while plain[at] not in "]}":
        key, key_end = _decode(plain, at) if plain[opening] == "{" else (len(members), at)
        value_start = _past(_GAP, plain, key_end)
        members.append(_Member(key, at, value_start, _decode(plain, value_start)[1]))
        at = _past(_GAP, plain, members[-1].end)
    return members


def _find(plain: str, opening: int, key: str | int) -> _Member | None:
    """Of two members with one key, parsers keep the last."""
    return next((member for member in reversed(_members(plain, opening)) if member.key == key), None)


def _added(text: str, code: str, plain: str, opening: int, key: str | int, value: Any) -> str:
    members = _members(plain, opening)
    closing = _decode(plain, opening)[1] - 1
    outer, step = _indent_at(text, opening), _step(code)
    on_own_lines = members and "\n" in text[opening : members[-1].start]
    indent = _indent_at(text, members[-1].start) if on_own_lines else outer + step
    name = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
    head = text[:closing].rstrip(" \t\r\n")
    tail = text[len(head) :] if "\n" in text[len(head) : closing] else f"\n{outer}{text[closing:]}"
    trailing_comma = "," if code[:closing].rstrip().endswith(",") else ""
    if members and not trailing_comma:
        head = f"{head[: members[-1].end]},{head[members[-1].end :]}"
    return f"{head}\n{indent}{name}{_rendered(value, indent, step)}{trailing_comma}{tail}"


def _rendered(value: Any, indent: str, step: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", f"\n{indent}")


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _indent_at(text: str, at: int) -> str:
    line_start = text.rfind("\n", 0, at) + 1
    return text[line_start : _past(_INDENT, text, line_start)]


def _step(code: str) -> str:
    """One level of the file's own indentation."""
    first = re.search(r'^([ \t]++)"', code, re.MULTILINE)
    return first[1] if first else "  "
