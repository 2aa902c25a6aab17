"""The tools for a workspace's files."""

from scratchpad.core import cursors
from scratchpad.core.checks import quoted
from scratchpad.errors import InvalidInputError
from scratchpad.toolsets.json_replies import largest_page, reply
from scratchpad.toolsets.kit import Call, Effect, tool
from scratchpad.toolsets.workspace.requests import which, workspaces

_LEAST_ITEM_CHARS = 32
_CURSOR_PURPOSE = "workspace files"


@tool(Effect.REPLACES, idempotent=True)
def scratchpad_write_file(
    call: Call,
    content: str,
    path: str | None = None,
    name: str | None = None,
    if_version: int | None = None,
    workspace_id: str | None = None,
    conversation_id: str | None = None,
) -> str:
    """Create or replace the workspace's file at path, such as notes/plan.md. Earlier versions are kept.

    With if_version, refuses if the file has changed since.
    """
    workspace, (pad, *_) = workspaces(call).write_file(
        which(call, workspace_id, conversation_id), _path(path, name), content, if_version=if_version
    )
    return reply(
        workspace_id=workspace.id, path=workspace.file_path(pad), version=pad.version, bytes=pad.size_bytes
    )


@tool(Effect.READS)
def scratchpad_read_file(
    call: Call,
    path: str | None = None,
    name: str | None = None,
    workspace_id: str | None = None,
    conversation_id: str | None = None,
) -> str:
    """Read the whole of the workspace's file at path."""
    meant = which(call, workspace_id, conversation_id)
    workspace, pad, text = workspaces(call).read_file(meant, _path(path, name))
    return reply(workspace_id=workspace.id, path=workspace.file_path(pad), version=pad.version, content=text)


@tool(Effect.REPLACES, idempotent=True)
def scratchpad_delete_file(
    call: Call,
    path: str | None = None,
    name: str | None = None,
    if_version: int | None = None,
    workspace_id: str | None = None,
    conversation_id: str | None = None,
) -> str:
    """Delete the workspace's file at path."""
    meant = which(call, workspace_id, conversation_id)
    workspace, receipt = workspaces(call).delete_file(meant, _path(path, name), if_version=if_version)
    return reply(workspace_id=workspace.id, path=workspace.file_path(receipt.pad), deleted=True)


@tool(Effect.READS)
def scratchpad_list_files(
    call: Call, cursor: str | None = None, workspace_id: str | None = None, conversation_id: str | None = None
) -> str:
    """List the workspace's files. If has_more, pass cursor."""
    after = None
    if cursor:
        # The cursor names its workspace, since the latest may be another one by now.
        listed, _, after = cursors.unseal_text(_CURSOR_PURPOSE, cursor).partition("/")
        if workspace_id and workspace_id.strip() != listed:
            raise InvalidInputError("That cursor is from another workspace. Start without it.")
        workspace_id = listed
    budget = call.budget()
    most = budget.chars // _LEAST_ITEM_CHARS
    meant = which(call, workspace_id, conversation_id)
    workspace, pads = workspaces(call).list_files(meant, after=after, limit=most + 1)
    files = [
        {"path": workspace.file_path(pad), "version": pad.version, "bytes": pad.size_bytes} for pad in pads
    ]

    def page(count: int) -> str:
        if count == len(files):
            return reply(workspace_id=workspace.id, files=files)
        following = cursors.seal_text(_CURSOR_PURPOSE, f"{workspace.id}/{files[count - 1]['path']}")
        return reply(workspace_id=workspace.id, files=files[:count], has_more=True, cursor=following)

    return largest_page(page, min(len(files), most), budget)


def _path(path: str | None, name: str | None) -> str:
    """`name` may stand for the path, repeat its last segment, or follow a folder that ends in a slash."""
    if not path or not name:
        if not (either := path or name):
            raise InvalidInputError("path is required. Give one such as notes/plan.md.")
        return either
    if path.endswith("/"):
        return path + name
    if name not in (path, path.rpartition("/")[2]):
        raise InvalidInputError(
            f"path is {quoted(path)} but name is {quoted(name)}. Give only path, with the file's name in it."
        )
    return path
