"""The tools that make, list and close workflows."""

from typing import Annotated

from pydantic import Field

from scratchpad import Scratchpad
from scratchpad.model import Space
from scratchpad.toolsets.kit import Call, Effect, compact_json, tool
from scratchpad.toolsets.workflows.content import CUT_SIGN
from scratchpad.toolsets.workflows.fitting import continuation, listing, position, room_beside, share
from scratchpad.toolsets.workflows.records import (
    ContentChars,
    Json,
    Natural,
    summarised_json,
    true_workflow_named,
    workflow_json,
    workflow_named,
)

_PREVIEW_CHARS = 200


@tool(Effect.ADDS, "create-workflow")
def create_workflow(
    call: Call, name: str, description: str | None = None, project_scope: str | None = None
) -> str:
    """Start a workflow: one task's group of scratchpads. project_scope names its project."""
    space = call.pads.spaces.create(name, description, project_scope)
    workflow = workflow_json(space, share(call.budget(), 2))
    return compact_json({"id": space.id, "workflow": workflow, "message": f"Created {space.path}"})


@tool(Effect.READS, "list-workflows")
def list_workflows(
    call: Call,
    project_scope: str | None = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 20,
    offset: Natural = 0,
    include_scratchpads_summary: bool = True,
    include_content: bool = True,
    preview_mode: bool = False,
    max_content_chars: ContentChars | None = None,
    cursor: str | None = None,
) -> str:
    """List workflows, the latest first. The content options shorten descriptions."""
    budget, purpose = call.budget(), f"workflows {project_scope or ''}"
    start = position(purpose, cursor, offset)
    most_chars = max_content_chars or (_PREVIEW_CHARS if preview_mode else None)

    def shown(pads: Scratchpad, space: Space) -> Json:
        if not include_content:
            space = space._replace(description=None)
        elif most_chars and space.description and len(space.description) > most_chars:
            space = space._replace(description=space.description[:most_chars] + CUT_SIGN)
        if include_scratchpads_summary:
            return summarised_json(pads, space, budget)
        return workflow_json(space, share(budget, 3))

    def read(pads: Scratchpad) -> str:
        found = pads.spaces.list(
            project=pads.spaces.project_for(project_scope), offset=start, limit=limit + 1
        )
        return listing(
            "workflows",
            (shown(pads, space) for space in found[:limit]),
            budget,
            lambda count: {"count": count, **continuation(purpose, count < len(found), start + count)},
        )

    return call.pads.snapshot(read)


@tool(Effect.READS, "get-latest-active-workflow")
def get_latest_active_workflow(call: Call, project_scope: str = "") -> str:
    """The active workflow that changed last, with its scratchpads. Without project_scope, in any project."""

    def read(pads: Scratchpad) -> Json:
        for space in pads.spaces.list(project=pads.spaces.project_for(project_scope), active=True, limit=1):
            return {"workflow": summarised_json(pads, space, call.budget()), "message": f"Found {space.path}"}
        return {"workflow": None, "message": "No workflow is active. Start one with create-workflow."}

    return compact_json(call.pads.snapshot(read))


@tool(Effect.READS, "get-workflow")
def get_workflow(call: Call, workflow_id: str, include_scratchpads_summary: bool = True) -> str:
    """A workflow and its 20 latest scratchpads."""

    def read(pads: Scratchpad) -> Json:
        space = workflow_named(pads, workflow_id)
        if include_scratchpads_summary:
            workflow = summarised_json(pads, space, call.budget())
        else:
            workflow = workflow_json(
                space, room_beside(call.budget(), space._asdict() | {"description": None})
            )
        return {"workflow": workflow, "message": f"Found {space.path}"}

    return compact_json(call.pads.snapshot(read))


@tool(Effect.REPLACES, "update-workflow-status", idempotent=True)
def update_workflow_status(call: Call, workflow_id: str, is_active: bool) -> str:
    """Deactivate a workflow, which makes its scratchpads read-only, or reactivate it."""

    def change(pads: Scratchpad) -> Json:
        before = true_workflow_named(pads, workflow_id)
        space = pads.spaces.set_active(before.path, is_active)
        return {
            "workflow": summarised_json(pads, space, call.budget()),
            "message": f"{'Activated' if is_active else 'Deactivated'} {space.path}",
            "previous_status": before.active,
        }

    return compact_json(call.pads.transaction(change))


TOOLS = [create_workflow, list_workflows, get_latest_active_workflow, get_workflow, update_workflow_status]
