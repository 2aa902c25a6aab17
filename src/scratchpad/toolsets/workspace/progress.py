"""The tools that report on a task, and show the widget."""

from scratchpad.core.workspaces import Workspace
from scratchpad.toolsets.kit import Call, Effect, Reply, compact_json, tool
from scratchpad.toolsets.workspace import sample, widget
from scratchpad.toolsets.workspace.requests import conversation, wants_embedded_widget, which, workspaces


@tool(Effect.ADDS, meta=widget.SHOWN)
def scratchpad_start(
    call: Call, task: str, total_steps: int = 0, conversation_id: str | None = None
) -> Reply:
    """Open a workspace for a task, and show its progress to the user. Later calls go to it by default."""
    workspace = workspaces(call).start(task, total_steps, conversation(call, conversation_id))
    return _with_widget(call, workspace, space=workspace.space.path)


@tool(Effect.ADDS)
def scratchpad_update(
    call: Call,
    working_on: str | None = None,
    current: int | None = None,
    total: int | None = None,
    if_version: int | None = None,
    workspace_id: str | None = None,
    conversation_id: str | None = None,
) -> str | Reply:
    """Record what you are working on, and the current step of the total. What you leave out stays."""
    meant = which(call, workspace_id, conversation_id)
    workspace = workspaces(call).update(
        meant, working_on=working_on, current=current, total=total, if_version=if_version
    )
    # An app that is open follows by itself. An embedded page cannot, so a new one is sent.
    return _with_widget(call, workspace) if wants_embedded_widget(call) else _standing(workspace)


@tool(Effect.ADDS, meta=widget.SHOWN)
def scratchpad_complete(
    call: Call,
    summary: str | None = None,
    if_version: int | None = None,
    workspace_id: str | None = None,
    conversation_id: str | None = None,
) -> Reply:
    """Mark the task complete, with a summary for the user. Its files are kept."""
    meant = which(call, workspace_id, conversation_id)
    return _with_widget(call, workspaces(call).complete(meant, summary=summary, if_version=if_version))


@tool(Effect.READS, meta=widget.SHOWN)
def scratchpad_demo(call: Call) -> Reply:
    """Show the progress widget with sample data. Stores nothing."""
    state = sample.state(call.pads.now_ms())
    told = ("demo", "task", "status", "progress", "working_on")
    return widget.reply(call, compact_json({name: state[name] for name in told}), state)


@tool(Effect.READS, meta=widget.FOR_THE_APP)
def scratchpad_widget(call: Call, workspace_id: str) -> Reply:
    """Only for the progress widget, which refreshes itself with this."""
    overview = workspaces(call).overview(workspace_id)
    return Reply(
        _standing(overview.workspace), {widget.STATE_KEY: widget.state(overview, call.pads.now_ms())}
    )


def _with_widget(call: Call, workspace: Workspace, **more: str) -> Reply:
    state = widget.state(workspaces(call).overview(workspace.id), call.pads.now_ms())
    return widget.reply(call, _standing(workspace, **more), state)


def _standing(workspace: Workspace, **more: str) -> str:
    return compact_json(widget.standing(workspace) | {"version": workspace.version} | more)
