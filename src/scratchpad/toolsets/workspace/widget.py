"""The progress widget: one page that needs no network, as an MCP App or embedded in a reply."""

from functools import cache
from importlib.resources import files
from typing import Any

from scratchpad.core.workspaces import Overview, Workspace
from scratchpad.toolsets.kit import Call, Embedded, Reply, Resource, compact_json
from scratchpad.toolsets.workspace.requests import wants_embedded_widget

URI = "ui://scratchpad/workspace.html"
STATE_KEY = "scratchpad/workspace"
"""Where a result's `_meta` holds what the widget draws. Clients keep that from the model."""

SHOWN = {"ui": {"resourceUri": URI}}
FOR_THE_APP = {"ui": {"visibility": ["app"]}}

RESOURCE = Resource(
    URI,
    "workspace-progress",
    "A widget that shows a task's progress, files and activity.",
    "text/html;profile=mcp-app",
    lambda call: page(None),
    {"ui": {"prefersBorder": False}},
)


def standing(workspace: Workspace) -> dict[str, Any]:
    progress = {"current": workspace.current_step, "total": workspace.total_steps}
    return {"workspace_id": workspace.id, "status": workspace.status, "progress": progress}


def state(overview: Overview, now_ms: int) -> dict[str, Any]:
    workspace = overview.workspace
    return standing(workspace) | {
        "task": workspace.task,
        "working_on": workspace.working_on,
        "summary": workspace.summary,
        "file_count": workspace.space.pads,
        "files": [{"path": workspace.file_path(pad), "bytes": pad.size_bytes} for pad in overview.files],
        "activity": [activity._asdict() for activity in overview.activity],
        "now_ms": now_ms,
    }


def reply(call: Call, text: str, state: dict[str, Any]) -> Reply:
    """Most clients would pass an embedded page to the model, so it goes only to those that ask."""
    if not wants_embedded_widget(call):
        return Reply(text, {STATE_KEY: state})
    uri = f"ui://scratchpad/workspace/{state.get('workspace_id', 'demo')}"
    return Reply(text, {STATE_KEY: state}, Embedded(uri, "text/html", page(state)))


def page(state: dict[str, Any] | None) -> str:
    # Without `<`, no text can end the script element that holds it, or open a comment there.
    return _template().replace("/*state*/", compact_json(state).replace("<", "\\u003c"))


@cache
def _template() -> str:
    def asset(name: str) -> str:
        return (files(__package__) / "assets" / name).read_text(encoding="utf-8")

    script = asset("view.js") + asset("host.js")
    return asset("widget.html").replace("/*style*/", asset("widget.css")).replace("/*script*/", script)
