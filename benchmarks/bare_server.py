"""The least that a server on the official SDK can be: the yardstick for start-up, memory and HTTP."""

import sys

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


async def list_tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="nothing", input_schema={"type": "object"})])


async def call_tool(context, params):
    return types.CallToolResult(content=[types.TextContent(text="ok")])


server = Server("bare", on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio():
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    if port := sys.argv[1:]:
        import uvicorn

        app = server.streamable_http_app(stateless_http=True, json_response=True)
        # The parser and the loop that Scratchpad serves with, whatever else is installed.
        uvicorn.run(app, host="127.0.0.1", port=int(port[0]), log_level="warning", http="h11", loop="asyncio")
    else:
        anyio.run(serve_stdio)
