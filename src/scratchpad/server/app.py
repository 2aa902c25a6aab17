"""The MCP server for a toolset, whatever the transport."""

import logging
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import Server

from scratchpad.core.checks import quoted
from scratchpad.errors import ForbiddenError, ScratchpadError
from scratchpad.server import prompts
from scratchpad.server.requests import Context, Identify, Rules, explain, open_call
from scratchpad.server.resources import Resources, offers_pads
from scratchpad.server.subscriptions import listen_handler
from scratchpad.server.upkeep import Upkeep
from scratchpad.toolsets.kit import Effect, Reply, Tool, Toolset

logger = logging.getLogger(__name__)

_APPS_EXTENSION = "io.modelcontextprotocol/ui"

_Result = types.CallToolResult | dict[str, Any]


def build_server(
    toolset: Toolset, identify: Identify, upkeep: Upkeep, rules: Rules | None = None
) -> Server[Any]:
    rules = rules or Rules()
    tools = {tool.name: tool for tool in toolset.tools}

    def offered(context: Context) -> list[Tool]:
        return [tool for tool in tools.values() if rules.may_write(context) or not tool.writes]

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[describe(tool) for tool in offered(context)])

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> _Result:
        tool = tools.get(params.name)
        if tool is None:
            names = ", ".join(tool.name for tool in offered(context))
            return _failure(f"Error: there is no tool {quoted(params.name)} here. Use one of: {names}.")
        try:
            call = await open_call(context, identify)
            logger.info("%r calls %s", call.pads.caller.tenant, tool.name)
            if tool.writes and not rules.may_write(context):
                raise ForbiddenError("This key is read-only. Nothing was changed. Use one that may write.")
            arguments = tool.parameters.check(params.arguments or {})
            upkeep.note_call()
            if tool.is_async:
                async with rules.waiting(context, call.pads):
                    reply = await tool.invoke(call, arguments)
            else:
                reply = await rules.invoke(context, tool, call, arguments)
            if tool.writes:
                upkeep.request(call.pads)
            return _result(reply)
        except ScratchpadError as error:
            return _failure(f"{tool.error_prefix}{explain(context, error)}")
        except Exception:
            logger.exception("%s failed", params.name)
            return _failure(
                f"{params.name} failed unexpectedly. The server's log has the details; please report it."
            )

    server: Server[Any] = Server(
        "scratchpad",
        version=version("scratchpad-mcp"),
        instructions=toolset.instructions or None,
        on_list_tools=list_tools,
        # No parameter travels in a header. Left to find that out, the SDK would list the tools for each call.
        get_tool_input_schema=lambda name: None,
        on_subscriptions_listen=listen_handler(identify, rules) if offers_pads(toolset) else None,
        **Resources(toolset, identify).handlers(),
        **prompts.handlers(toolset.prompts, identify),
    )
    server.add_request_handler("tools/call", types.CallToolRequestParams, call_tool)
    if any("ui" in (tool.meta or {}) for tool in tools.values()):
        server.extensions[_APPS_EXTENSION] = {}
    # The SDK's tracing costs each call time even though nothing collects it.
    server.middleware.clear()
    return server


def describe(tool: Tool) -> types.Tool:
    annotations = types.ToolAnnotations(
        read_only_hint=not tool.writes,
        destructive_hint=tool.effect is Effect.REPLACES,
        idempotent_hint=tool.idempotent or not tool.writes,
        open_world_hint=tool.open_world,
    )
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters.schema,
        annotations=annotations,
        _meta=tool.meta,
    )


def _result(reply: str | Reply) -> _Result:
    if isinstance(reply, str):  # The SDK checks either form, and would first turn a model into this one.
        return {"content": [{"type": "text", "text": reply}], "resultType": "complete"}
    content: list[types.ContentBlock] = [types.TextContent(text=reply.text)]
    if reply.embedded:
        uri, mime_type, text = reply.embedded
        content.append(
            types.EmbeddedResource(
                resource=types.TextResourceContents(uri=uri, mime_type=mime_type, text=text)
            )
        )
    return types.CallToolResult(content=content, _meta=reply.meta)


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
