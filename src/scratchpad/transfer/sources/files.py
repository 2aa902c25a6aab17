"""A database of the `files` server. Each agent's files and logs go to its private area."""

import sqlite3
from collections.abc import Generator, Iterator
from functools import partial

from scratchpad.core import checks
from scratchpad.core.logs import Entry
from scratchpad.core.pads.grafting import Step
from scratchpad.core.paths import AREA_SIGN, Address
from scratchpad.errors import InvalidInputError
from scratchpad.text.passage import Passage
from scratchpad.transfer import heads, lineage, records, versions

TABLES = {"files", "file_versions"}

_FILES = """
    SELECT files.*, summary FROM files
    LEFT JOIN summaries ON file_id = id AND summarized_at_v = cur_version
    ORDER BY path LIKE './%' OR path LIKE '%/' OR path LIKE '%//%' OR path LIKE '%/./%', updated_at, id
"""
_LOGS = "SELECT agent_id, path, max(created_at) FROM log_entries GROUP BY agent_id, path ORDER BY min(id)"


def source(db: sqlite3.Connection, origin: str) -> records.Source:
    (size,) = db.execute(f"SELECT (SELECT count(*) FROM files) + count(*) FROM ({_LOGS})").fetchone()
    return records.Source("a files database", origin, size, _records(db))


def _records(db: sqlite3.Connection) -> Iterator[records.Record]:
    for file in db.execute(_FILES):
        address = yield from _address(file["agent_id"], file["path"])
        yield from _file(db, file, address)
    for agent, path, updated_ms in db.execute(_LOGS):
        address = yield from _address(agent, path)
        entries = partial(_entries, db, agent, path)
        head = lineage.after(None, heads.log_digest(entries()), updated_ms)
        yield records.Log(address, head, entries, only_grows=True)
    for agent, calls in db.execute("SELECT agent_id, total_operations FROM agent_usage"):
        yield records.Operations(AREA_SIGN + agent, calls)


def _address(agent: str, path: str) -> Generator[records.Remark, None, Address]:
    """To the original, `a`, `./a` and `a/` are three paths."""
    simplest = records.simplest(path) or "untitled"
    if simplest != path:
        yield records.Remark(f"@{AREA_SIGN}{agent}/{path}", f"Its path here is {simplest}.")
    return Address(AREA_SIGN + agent, simplest)


def _file(db: sqlite3.Connection, file: sqlite3.Row, address: Address) -> Iterator[records.Record]:
    name, passage, steps = f"@{address.project}/{file['path']}", Passage(), list[Step]()
    sql = "SELECT version, content, created_at FROM file_versions WHERE file_id = ? ORDER BY version"
    problem = "The database holds no text for it."
    for version, text, at_ms in db.execute(sql, (file["id"],)):
        try:
            checks.storable(text, f"v{version}")
        except InvalidInputError as error:
            problem = str(error)
            if version != file["cur_version"]:
                yield records.Remark(name, f"An earlier version was left out: {error}")
            continue
        passage, step = versions.revised(passage, text, Step(version, "write", address, None, at_ms))
        steps.append(step)
    if not steps or steps[-1].version != file["cur_version"]:
        yield records.Skipped("pad", name, problem)
        return
    yield records.Pad(
        records.derived_id("files", file["agent_id"], file["path"], file["created_at"]),
        address,
        None,
        file["created_at"],
        file["cur_version"],
        passage,
        [*steps[:-1], steps[-1]._replace(at_ms=file["updated_at"])],
        lineage.after(None, lineage.text_digest(passage.text), file["updated_at"]),
        found_by="path" if address.path == file["path"] else "id",
        has_blocks=False,
        summary=file["summary"],
    )


def _entries(db: sqlite3.Connection, agent: str, path: str) -> Iterator[Entry]:
    sql = "SELECT id, entry, NULL, created_at FROM log_entries WHERE agent_id = ? AND path = ? ORDER BY id"
    return map(Entry._make, db.execute(sql, (agent, path)))
