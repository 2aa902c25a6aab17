"""The MongoDB collections of the `workspace` server. Each user's go to that user's tenant."""

import math
import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from scratchpad.core import checks
from scratchpad.core.paths import Address
from scratchpad.core.users import keys
from scratchpad.core.workspaces.records import one_line
from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.model import DEFAULT_PROJECT, Limits
from scratchpad.store.tables import KEPT_ACTIVITY, ActivityRow, SpaceRow, WorkspaceRow
from scratchpad.text.names import segment
from scratchpad.transfer import heads, lineage, records

if TYPE_CHECKING:
    from pymongo.database import Database

COLLECTION = "workspaces"

Document = dict[str, Any]


def source(db: "Database[Document]", limits: Limits) -> records.Source:
    size = db[COLLECTION].estimated_document_count() + db.files.estimated_document_count()
    return records.Source("a workspace database", "workspace", size, _records(db, limits))


def _records(db: "Database[Document]", limits: Limits) -> Iterator[records.Record]:
    tenant, files_seen = None, 0
    order = [("user_id", 1), ("updated_at", 1), ("_id", 1)]
    for found in db[COLLECTION].find(sort=order, allow_disk_use=True, batch_size=20):
        # Whoever wrote the reference may have kept the id as an ObjectId or as its text.
        own = {"workspace_id": {"$in": [found["_id"], str(found["_id"])]}, "user_id": found.get("user_id")}
        try:
            user = keys.user_name(str(found.get("user_id") or ""), limits, "Its user_id")
            space = _space(
                found, db.activity_logs.find(own, sort=[("timestamp", -1), ("_id", -1)], limit=KEPT_ACTIVITY)
            )
        except (InvalidInputError, LimitError) as error:
            yield records.Skipped("space", f"workspace {found['_id']}", str(error))
            continue
        if user != tenant:
            yield records.Tenant(tenant := user)
        yield space
        for file in db.files.find(own, sort=order[1:], allow_disk_use=True):
            files_seen += 1
            if file.get("type") != "folder":  # A folder is only the start of its files' paths.
                yield _pad(file, space.row)
    if (left := db.files.count_documents({}) - files_seen) > 0:
        yield records.Remark("files", f"Left out, as belonging to no workspace that came in: {left:,}.")


def _space(found: Document, latest_first: Iterator[Document]) -> records.Space:
    space_id, task, progress = str(found["_id"]), str(found.get("task") or ""), found.get("progress") or {}
    created_ms = _ms(found.get("created_at"))
    updated_ms = _ms(found.get("updated_at")) or created_ms
    log = [
        ActivityRow(
            space_id,
            number,
            str(e.get("icon") or "progress"),
            str(e.get("action") or ""),
            None,
            _ms(e.get("timestamp")),
        )
        for number, e in enumerate(reversed(list(latest_first)), 1)
    ]
    workspace = WorkspaceRow(
        id=space_id,
        task=task,
        conversation=str(found.get("conversation_id") or ""),
        complete=int(found.get("status") == "complete"),
        current_step=_count(progress.get("current")),
        total_steps=_count(progress.get("total")),
        working_on=str(found.get("working_on") or "") or None,
        summary=None,
        version=1,
        created_ms=created_ms,
        updated_ms=updated_ms,
        used_ms=max([updated_ms, *(entry.at_ms for entry in log)]),
        seq=0,
        last_activity=len(log),
    )
    title = one_line(task.strip())
    row = SpaceRow(
        DEFAULT_PROJECT, segment(title), space_id, title, None, None, 1, 0, created_ms, updated_ms, 0
    )
    head = lineage.after(None, lineage.digest_of(*heads.progress_of(workspace)), updated_ms)
    return records.Space(row, head, workspace, log, by_title=True)


def _pad(file: Document, space: SpaceRow) -> records.Pad | records.Skipped:
    path = unicodedata.normalize("NFC", str(file.get("path") or ""))
    if not path or path.endswith("/"):
        path += unicodedata.normalize("NFC", str(file.get("name") or "untitled"))
    address = Address(space.project, records.simplest(f"{space.name}/{path}"))
    if not isinstance(text := file.get("content") or "", str):
        return records.Skipped("pad", address.path, "Its content is not text.")
    try:
        created_ms = _ms(file.get("created_at"))
        updated_ms = _ms(file.get("updated_at")) or created_ms
    except InvalidInputError as error:
        return records.Skipped("pad", address.path, str(error))
    pad = records.plain_pad(str(file["_id"]), address, text, created_ms=created_ms, updated_ms=updated_ms)
    return pad._replace(space_id=space.id)


def _count(value: object) -> int:
    return max(int(value), 0) if isinstance(value, int | float) and math.isfinite(value) else 0


def _ms(value: object) -> int:
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            raise InvalidInputError(f"{checks.quoted(str(value))} is not a time.") from None
    if not isinstance(value, datetime):
        return 0
    return round(value.replace(tzinfo=value.tzinfo or UTC).timestamp() * 1000)
