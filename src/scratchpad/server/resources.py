"""Resources: a toolset's own, and each pad as `pad:///PATH`."""

import asyncio
import re
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

import mcp_types as types

from scratchpad import Scratchpad
from scratchpad.core import cursors
from scratchpad.core.checks import quoted
from scratchpad.core.pads import scopes
from scratchpad.core.session import Session
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.server.requests import Context, Identify, NoUserError, open_call, protocol_errors
from scratchpad.toolsets.kit import Call, Resource, Toolset

_SCHEME = "pad:///"
_PAD_URI = re.compile(rf"{_SCHEME}(.*?)(?:\?cursor=(\w+))?", re.DOTALL)
_TEMPLATE = types.ResourceTemplate(
    uri_template=_SCHEME + "{+path}",
    name="pad",
    description="A pad's text. A long pad comes in pages, each with the URI of the next.",
)
_PAGE_PADS = 100
# Clients fetch every page as they start. The template reaches the pads beyond these.
_LISTED_PADS = 500


def offers_pads(toolset: Toolset) -> bool:
    """Resources open nothing that the chosen tools keep shut."""
    return any(tool.name == "pad_read" for tool in toolset.tools)


def pad_uri(path: str) -> str:
    return _SCHEME + quote(path, safe="/@")


def parse_uri(uri: str) -> tuple[str, str | None]:
    """The path, and the cursor of a later page."""
    if not (match := _PAD_URI.fullmatch(uri)):
        raise NotFoundError(f"There is no resource {quoted(uri)}. A pad's URI is {_SCHEME}PATH.")
    return unquote(match[1]), match[2]


class Resources:
    def __init__(self, toolset: Toolset, identify: Identify) -> None:
        self._fixed = {resource.uri: resource for resource in toolset.resources}
        self._with_pads = offers_pads(toolset)
        self._identify = identify

    def handlers(self) -> dict[str, Any]:
        """Arguments for the SDK's `Server`."""
        if not self._fixed and not self._with_pads:
            return {}
        return {
            "on_list_resources": self._list,
            "on_list_resource_templates": self._list_templates,
            "on_read_resource": self._read,
            "on_completion": self._complete if self._with_pads else None,
        }

    async def _list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        cursor = params.cursor if params else None
        fixed = [] if cursor else [_describe(resource) for resource in self._fixed.values()]
        if not self._with_pads:
            return types.ListResourcesResult(resources=fixed)
        with protocol_errors(context):
            try:
                pads = await self._identify(context)
            except NoUserError:  # A gateway lists what there is before any user has come.
                return types.ListResourcesResult(resources=fixed)
            page, cursor = await asyncio.to_thread(_list_pads, pads, cursor)
        return types.ListResourcesResult(resources=fixed + page, next_cursor=cursor)

    async def _list_templates(self, context: Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[_TEMPLATE] if self._with_pads else [])

    async def _read(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        with protocol_errors(context, params.uri):
            call = await open_call(context, self._identify)
            if resource := self._fixed.get(params.uri):
                return await asyncio.to_thread(_read_fixed, call, resource)
            if self._with_pads:
                return await asyncio.to_thread(_read_pad, call, params.uri)
            raise NotFoundError(
                f"There is no resource {quoted(params.uri)}. Use one of: {', '.join(self._fixed)}."
            )

    async def _complete(self, context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        paths: list[str] = []
        if isinstance(params.ref, types.ResourceTemplateReference) and params.argument.name == "path":
            with protocol_errors(context):
                pads = await self._identify(context)
                paths = await asyncio.to_thread(pads.handle.read, _paths_from, params.argument.value)
        completion = types.Completion(values=paths[:_PAGE_PADS], has_more=len(paths) > _PAGE_PADS)
        return types.CompleteResult(completion=completion)


def _describe(resource: Resource) -> types.Resource:
    return types.Resource(
        uri=resource.uri,
        name=resource.name,
        description=resource.description,
        mime_type=resource.mime_type,
        _meta=resource.meta,
    )


def _read_fixed(call: Call, resource: Resource) -> types.ReadResourceResult:
    contents = types.TextResourceContents(
        uri=resource.uri, mime_type=resource.mime_type, text=resource.read(call), _meta=resource.meta
    )
    return types.ReadResourceResult(contents=[contents])


def _list_pads(pads: Scratchpad, cursor: str | None) -> tuple[list[types.Resource], str | None]:
    listed, after = 0, None
    if cursor:
        count, _, after = cursors.unseal_text("resources", cursor).partition(" ")
        if not count.isdecimal():
            raise InvalidInputError("That cursor is not from this list. Start without it.")
        listed = int(count)
    found = pads.list(after=after, limit=_PAGE_PADS + 1)
    page = [
        types.Resource(uri=pad_uri(pad.path), name=pad.path, mime_type=_mime(pad.path), size=pad.size_bytes)
        for pad in found[:_PAGE_PADS]
    ]
    listed += len(page)
    more = len(found) > len(page) and listed < _LISTED_PADS
    return page, cursors.seal_text("resources", f"{listed} {page[-1].name}") if more else None


def _read_pad(call: Call, uri: str) -> types.ReadResourceResult:
    """One page of exact text. If there is more, a second item says where."""
    path, cursor = parse_uri(uri)
    excerpt = call.pads.read(path, budget=call.budget(), cursor=cursor)
    page = types.TextResourceContents(
        uri=uri, mime_type=_mime(path), text=excerpt.text, _meta={"version": excerpt.version}
    )
    if not excerpt.cursor:
        return types.ReadResourceResult(contents=[page])
    following = f"{pad_uri(excerpt.path)}?cursor={excerpt.cursor}"
    extent = f"lines {excerpt.first_line}-{excerpt.last_line} of {excerpt.total_lines}"
    pointer = types.TextResourceContents(
        uri=following, mime_type="text/plain", text=f"[{extent}; more: {following}]"
    )
    return types.ReadResourceResult(contents=[page, pointer])


def _paths_from(session: Session, typed: str) -> list[str]:
    project, prefix = session.caller.prefix(typed)
    rows = scopes.rows(session, scopes.Scope(frozenset([project]), prefix), batch=_PAGE_PADS + 1)
    return [session.caller.show(project, row.path) for row in islice(rows, _PAGE_PADS + 1)]


def _mime(path: str) -> str:
    return "text/markdown" if path.endswith(".md") else "text/plain"
