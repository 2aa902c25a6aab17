"""Workflows and scratchpads as this toolset's callers name them and see them."""

from contextlib import suppress
from functools import cache, lru_cache
from typing import Annotated, Any

from pydantic import Field

from scratchpad import Scratchpad
from scratchpad.core.checks import quoted
from scratchpad.errors import InvalidInputError, LimitError, NotFoundError
from scratchpad.model import Limits, Pad, Space
from scratchpad.text.times import iso_time
from scratchpad.text.tokens import Budget
from scratchpad.toolsets.kit import Call
from scratchpad.toolsets.workflows.fitting import fitting_items, fitting_text, share

Json = dict[str, Any]
Positive = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
ContentChars = Annotated[int, Field(ge=10)]

_SUMMARY_PADS = 20


def limited(call: Call) -> Scratchpad:
    """The caller's pads under this toolset's limits, unless their own are lower."""
    return call.pads.view(limits=_lowered(call.pads.caller.limits))


@cache
def _lowered(limits: Limits) -> Limits:
    return limits._replace(
        pad_bytes=min(limits.pad_bytes, limits.workflow_pad_bytes),
        space_pads=min(limits.space_pads or limits.workflow_pads, limits.workflow_pads),
    )


def workflow_named(pads: Scratchpad, id_or_path: str) -> Space:
    with suppress(NotFoundError):
        return pads.spaces.by_id(id_or_path)
    with suppress(NotFoundError, InvalidInputError):
        if (space := pads.spaces.get(id_or_path)).name:
            return space
    raise NotFoundError(f"There is no workflow {quoted(id_or_path)}. Find its id with list-workflows.")


def true_workflow_named(pads: Scratchpad, id_or_path: str) -> Space:
    """Not the nameless one that stands for the pads whose paths have no slash."""
    if not (space := workflow_named(pads, id_or_path)).name:
        raise InvalidInputError(
            "That id stands for the scratchpads that are in no workflow, and cannot be changed or added to. "
            "Start a workflow with create-workflow."
        )
    return space


def pad_named(pads: Scratchpad, id_or_path: str) -> tuple[Pad, Space]:
    pad = pads.stat(id_or_path) if "/" in id_or_path else _by_id_or_name(pads, id_or_path)
    return pad, pads.spaces.holding(pad)


def _by_id_or_name(pads: Scratchpad, name: str) -> Pad:
    try:
        return pads.by_id(name)
    except NotFoundError:
        with suppress(NotFoundError, InvalidInputError, LimitError):
            return pads.stat(name)
        raise


def title_of(pad: Pad, space: Space) -> str:
    """A pad that was made by its path goes by the rest of that path."""
    if pad.title is not None:
        return pad.title
    return pad.path.removeprefix(space.path).removeprefix("/")


def pad_json(pad: Pad, space: Space) -> Json:
    return {
        "id": pad.id,
        "workflow_id": space.id,
        "title": title_of(pad, space),
        "created_at": _time(pad.created_ms // 1000),
        "updated_at": _time(pad.updated_ms // 1000),
        "size_bytes": pad.size_bytes,
        "path": pad.path,
        "version": pad.version,
    }


def workflow_json(space: Space, room: Budget) -> Json:
    """`room` is for the description."""
    description = space.description and fitting_text(space.description, room)
    workflow = {
        "id": space.id,
        "name": space.title,
        "description": description,
        "created_at": _time(space.created_ms // 1000),
        "updated_at": _time(space.updated_ms // 1000),
        "scratchpad_count": space.pads,
        "is_active": space.active,
        "project_scope": space.scope,
    }
    if description != space.description:
        workflow["description_truncated"] = True
    return workflow


def summarised_json(pads: Scratchpad, space: Space, budget: Budget) -> Json:
    """A workflow with its latest scratchpads."""
    room = share(budget, 3)
    summary = [
        {
            "id": pad.id,
            "title": title_of(pad, space),
            "size_bytes": pad.size_bytes,
            "updated_at": _time(pad.updated_ms // 1000),
        }
        for pad in pads.spaces.pads(space, limit=_SUMMARY_PADS)
    ]
    workflow = workflow_json(space, room)
    workflow["scratchpads_summary"] = summary = fitting_items(summary, room)
    if len(summary) < space.pads:
        workflow["has_more_scratchpads"] = True
    return workflow


@lru_cache(maxsize=1024)
def _time(seconds: int) -> str:
    return iso_time(seconds * 1000).replace("Z", ".000Z")
