"""An export's manifest: a line of JSON for each record, holding all but the pads' texts."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from scratchpad.core import checks
from scratchpad.core.logs import Entry
from scratchpad.core.paths import Address
from scratchpad.errors import InvalidInputError
from scratchpad.text.passage import Mark
from scratchpad.transfer import records
from scratchpad.transfer.lineage import Head

NAME = "scratchpad-manifest.jsonl"


class Header(NamedTuple):
    format: int = 1


class PadLine(NamedTuple):
    file: str | None
    """Within the folder. None if the pad was deleted."""
    id: str
    address: Address
    title: str | None
    version: int
    author: str | None
    created_ms: int
    updated_ms: int
    marks: list[Mark]
    space_id: str | None
    summary: str | None
    text: Head
    place: Head | None


class LogLine(NamedTuple):
    """The log's entries follow."""

    address: Address
    head: Head


Line = (
    Header
    | PadLine
    | LogLine
    | Entry
    | records.Tenant
    | records.Project
    | records.Space
    | records.Operations
    | records.Purged
)

_KINDS: dict[str, type[Line]] = {
    "export": Header,
    "user": records.Tenant,
    "project": records.Project,
    "space": records.Space,
    "pad": PadLine,
    "log": LogLine,
    "entry": Entry,
    "operations": records.Operations,
    "purged": records.Purged,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def encoded(line: Line) -> bytes:
    return json.dumps({_NAMES[type(line)]: _plain(line)}, ensure_ascii=False).encode() + b"\n"


def read(root: Path, offset: int = 0) -> Iterator[tuple[Line, int]]:
    """Each line, with the offset of the next."""
    path = root / NAME
    with path.open("rb") as file:
        file.seek(offset)
        needs_header = not offset
        for number, data in enumerate(file, 1):
            offset += len(data)
            if not data.strip():
                continue
            try:
                ((name, fields),) = json.loads(data).items()
                line = _adapter(name).validate_python(fields)
                _check(line)
            except (ValueError, KeyError, AttributeError, RecursionError, InvalidInputError):
                raise InvalidInputError(
                    f"Line {number} of {path} is damaged. Restore that file, or move it away "
                    "to have the folder taken as plain files."
                ) from None
            if needs_header and line != Header():
                raise InvalidInputError(
                    f"{path} is not in a format that this release knows. Upgrade Scratchpad."
                )
            needs_header = False
            yield line, offset


def _check(value: object) -> None:
    """Refuse what no store could have held, so that an import does not stop halfway."""
    match value:
        case records.Tenant(name=""):
            raise ValueError
        case str():
            checks.storable(value, "text")
        case int():
            checks.at_least(0, number=value)
        case tuple() | list() | frozenset():
            for item in value:
                _check(item)


def entries(root: Path, offset: int) -> Iterator[Entry]:
    lines = takewhile(lambda line: isinstance(line, Entry), (line for line, _ in read(root, offset)))
    return (line for line in lines if isinstance(line, Entry))


@cache
def _adapter(name: str) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(_KINDS[name])


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    if isinstance(value, frozenset):
        return sorted(value)
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
