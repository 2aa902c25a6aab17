"""Edits to TOML that keep every comment where it is."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit

from scratchpad.cli.clients.jsonc import Keys

loads = tomllib.loads


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value, making the tables on its way."""
    if isinstance(value, dict):
        # tomlkit would put a new table between another table and the comment above it.
        nested: Any = value
        for key in reversed(keys):
            nested = {key: nested}
        gap = "" if not text.strip() else "\n" if text.endswith("\n") else "\n\n"
        with suppress(tomllib.TOMLDecodeError):  # The table is there already, or inside an inline one.
            loads(appended := text + gap + tomlkit.dumps(nested))
            return appended
        inline = tomlkit.inline_table()
        inline.update(value)
        value = inline
    document = tomlkit.parse(text)
    _parent(document, keys)[keys[-1]] = value
    return document.as_string()


def remove(text: str, keys: Keys) -> str:
    """Remove a value that is there."""
    document = tomlkit.parse(text)
    del _parent(document, keys)[keys[-1]]
    return "".join(_with_lost_comments(text.splitlines(True), document.as_string().splitlines(True)))


def _parent(table: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        table = table[key]
    return table


def _with_lost_comments(old: list[str], new: list[str]) -> Iterator[str]:
    """tomlkit counts the comments above a table as part of the table before, and removes them with it."""
    for kind, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        yield from new[start:end]
        if kind != "equal":
            yield from (
                line
                for line in old[old_start:old_end]
                if line.lstrip().startswith("#") and line not in new[start:end]
            )
