"""Starting a task, moving it on and completing it."""

from scratchpad.core import checks
from scratchpad.core.paths import Address
from scratchpad.core.places import organizing, spaces
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import quotas
from scratchpad.core.workspaces import activity
from scratchpad.core.workspaces.choosing import Which, choose, conversation_key
from scratchpad.core.workspaces.records import Workspace, describe, one_line
from scratchpad.errors import ConflictError, InvalidInputError
from scratchpad.store.tables import WorkspaceRow

_MOST_CHARS = {"task": 4000, "working_on": 1000, "summary": 8000}


def start(session: Session, task: str, total_steps: int, conversation: str | None) -> Workspace:
    _check_words(task=task)
    checks.at_least(0, total_steps=total_steps)
    if not task.strip():
        raise InvalidInputError("task is empty. Say in a line what is to be done.")
    row = WorkspaceRow(
        id=organizing.create(session, one_line(task), None, None).id,
        task=task,
        conversation=conversation_key(session, conversation),
        complete=0,
        current_step=0,
        total_steps=total_steps,
        working_on=None,
        summary=None,
        version=1,
        created_ms=session.now_ms,
        updated_ms=session.now_ms,
        used_ms=session.now_ms,
        seq=0,
        last_activity=0,
    )
    return _recorded(session, row, "start", "Started")


def update(
    session: Session,
    which: Which,
    working_on: str | None,
    current: int | None,
    total: int | None,
    if_version: int | None,
) -> Workspace:
    _check_words(working_on=working_on)
    checks.at_least(0, current=current, total=total)
    if working_on is None and current is None and total is None:
        raise InvalidInputError("There is nothing to update. Give working_on, current or total.")
    row = _at_version(session, which, if_version)
    if row.complete and not which.id:
        raise InvalidInputError(
            f"The workspace {row.id} is complete. Start another, or reopen it by giving its workspace_id."
        )
    current = row.current_step if current is None else current
    total = row.total_steps if total is None else total
    if 0 < total < current:
        raise InvalidInputError(
            f"The workspace {row.id} would be at step {current} of {total}. Give a larger total."
        )
    step = f"Step {current} of {total}" if total else f"Step {current}" if current else ""
    text = ": ".join(filter(None, [step, one_line(working_on or "")])) or "Updated"
    row = row._replace(
        complete=0,
        summary=None,
        current_step=current,
        total_steps=total,
        working_on=row.working_on if working_on is None else working_on or None,
    )
    return _save(session, row, "progress", text, text)


def complete(session: Session, which: Which, summary: str | None, if_version: int | None) -> Workspace:
    _check_words(summary=summary)
    row = _at_version(session, which, if_version)
    row = row._replace(
        complete=1,
        current_step=row.total_steps or row.current_step,
        working_on=None,
        summary=summary or row.summary,
    )
    return _save(session, row, "complete", "Completed", one_line(summary or "") or None)


def _at_version(session: Session, which: Which, if_version: int | None) -> WorkspaceRow:
    row = choose(session, which)
    if if_version not in (None, row.version):
        raise ConflictError(
            f"Conflict: the workspace {row.id} is at v{row.version}, not v{if_version}. "
            f"Nothing was changed. To overrule that, retry with if_version={row.version}.",
            row.version,
        )
    return row


def _save(session: Session, row: WorkspaceRow, kind: str, text: str, feed_detail: str | None) -> Workspace:
    space = spaces.with_id(session, row.id)
    seq = session.announce(kind, Address(space.project, space.name), feed_detail)
    spaces.touch(session, Address(space.project, f"{space.name}/"), seq)
    row = row._replace(version=row.version + 1, updated_ms=session.now_ms)
    return _recorded(session, row, kind, text)


def _recorded(session: Session, row: WorkspaceRow, kind: str, text: str) -> Workspace:
    row = activity.record(session, row, kind, text)
    quotas.enforce(session, TENANT)
    return describe(session, row)


def _check_words(**texts: str | None) -> None:
    for name, text in texts.items():
        checks.length(text or "", name, _MOST_CHARS[name], "Shorten it, and put the rest in a file.")
        checks.storable(text or "", name)
