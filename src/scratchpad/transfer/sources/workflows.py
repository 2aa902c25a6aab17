"""A database of the `workflows` server, in any of its four formats.

Only its two plain tables are read: its search tables may name a tokenizer that is not here.
"""

import sqlite3
from collections.abc import Iterator

from scratchpad.core.paths import Address, Caller
from scratchpad.core.places import spaces
from scratchpad.errors import InvalidInputError
from scratchpad.store.tables import SpaceRow
from scratchpad.text.names import segment
from scratchpad.transfer import lineage, records

TABLES = {"workflows", "scratchpads"}

_ORIGIN = "workflows"
"""Its ids are unique, so it is the same source wherever the file lies."""

_ORDER = "ORDER BY updated_at, rowid DESC"
"""The reverse of the original's lists, since the last to come in is listed first."""

_PAD = "SELECT *, CAST(content AS TEXT) AS text FROM scratchpads WHERE rowid = ?"


def source(db: sqlite3.Connection, caller: Caller) -> records.Source:
    (size,) = db.execute("SELECT (SELECT count(*) FROM workflows) + count(*) FROM scratchpads").fetchone()
    return records.Source("a workflows database", _ORIGIN, size, _records(db, caller))


def _records(db: sqlite3.Connection, caller: Caller) -> Iterator[records.Record]:
    for workflow in map(dict, db.execute(f"SELECT * FROM workflows {_ORDER}")):
        scope = workflow.get("project_scope")
        try:
            project = spaces.project_for(scope, caller.limits) if scope else caller.project
        except InvalidInputError as error:
            project, scope = caller.project, None
            yield records.Remark(workflow["name"], f"It is in the current project. {error}")
        details = workflow["name"], workflow["description"], scope, int(bool(workflow.get("is_active", 1)))
        created_ms, updated_ms = _ms(workflow["created_at"]), _ms(workflow["updated_at"])
        row = SpaceRow(
            project, segment(workflow["name"]), workflow["id"], *details, 0, created_ms, updated_ms, 0
        )
        yield records.Space(row, lineage.after(None, lineage.digest_of(*details), updated_ms), by_title=True)
        yield from _pads(db, "workflow_id = ?", (row.id,), Address(project, row.name))
    yield from _pads(
        db, "workflow_id NOT IN (SELECT id FROM workflows)", (), Address(caller.project, "orphans")
    )


def _pads(
    db: sqlite3.Connection, where: str, values: tuple[str, ...], space: Address
) -> Iterator[records.Pad]:
    for (rowid,) in db.execute(f"SELECT rowid FROM scratchpads WHERE {where} {_ORDER}", values):
        pad = db.execute(_PAD, (rowid,)).fetchone()
        address = Address(space.project, f"{space.path}/{segment(pad['title'])}")
        record = records.plain_pad(
            pad["id"],
            address,
            pad["text"],
            created_ms=_ms(pad["created_at"]),
            updated_ms=_ms(pad["updated_at"]),
        )
        yield record._replace(title=pad["title"], space_id=pad["workflow_id"], found_by="title")


def _ms(seconds: float) -> int:
    return int(seconds * 1000)
