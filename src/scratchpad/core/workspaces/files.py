"""A workspace's files: the pads of its space, named by paths that cannot lead out of it."""

from scratchpad.core import checks
from scratchpad.core.pads import lookup, managing, scopes, writing
from scratchpad.core.session import Session
from scratchpad.core.workspaces import activity
from scratchpad.core.workspaces.choosing import Which, choose
from scratchpad.core.workspaces.records import Workspace, describe
from scratchpad.errors import NotFoundError
from scratchpad.model import Pad, Receipt
from scratchpad.store.tables import PadRow


def write(
    session: Session, which: Which, path: str, content: str, if_version: int | None
) -> tuple[Workspace, Receipt]:
    row = choose(session, which)
    workspace = describe(session, row)
    receipt = writing.write(session, _pad_path(session, workspace, path), content, if_version, overwrite=True)
    row = activity.record(session, row, "write", f"Wrote {workspace.file_path(receipt.pad)}")
    return describe(session, row), receipt


def delete(session: Session, which: Which, path: str, if_version: int | None) -> tuple[Workspace, Receipt]:
    row = choose(session, which)
    workspace = describe(session, row)
    receipt = managing.delete(session, lookup.shown(session, _existing(session, workspace, path)), if_version)
    row = activity.record(session, row, "delete", f"Deleted {workspace.file_path(receipt.pad)}")
    return describe(session, row), receipt


def read(session: Session, which: Which, path: str) -> tuple[Workspace, Pad, str]:
    workspace = describe(session, choose(session, which))
    row = _existing(session, workspace, path)
    return workspace, lookup.describe(session, row), lookup.rope(session, row).text()


def listing(
    session: Session, which: Which, after: str | None, limit: int | None
) -> tuple[Workspace, list[Pad]]:
    workspace = describe(session, choose(session, which))
    return workspace, pads_of(session, workspace, after, limit)


def pads_of(session: Session, workspace: Workspace, after: str | None, limit: int | None) -> list[Pad]:
    start = after and _pad_path(session, workspace, after)
    return scopes.listing(session, f"{workspace.space.path}/", start, limit, all_projects=False)


def _pad_path(session: Session, workspace: Workspace, path: str) -> str:
    return f"{workspace.space.path}/{session.caller._replace(confined=True).address(path).path}"


def _existing(session: Session, workspace: Workspace, path: str) -> PadRow:
    if row := lookup.live(session, session.caller.address(_pad_path(session, workspace, path))):
        return row
    raise NotFoundError(
        f"The workspace {workspace.id} has no file {checks.quoted(path)}. List its files to find the path."
    )
