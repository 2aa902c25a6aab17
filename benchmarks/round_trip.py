"""Writes public Markdown files through the official MCP client, "
"and checks that paged reads give the same bytes."""

import asyncio
import re
import sys
import tempfile
from pathlib import Path

import mcp
from harness import SCRATCHPAD, documents, parser_with_data

MORE = re.compile(r"\n\[more: cursor=(\w+)\]\Z")


async def call(client: mcp.Client, tool: str, **arguments: object) -> str:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.content[0].text


async def pages(client: mcp.Client, path: str) -> list[str]:
    found, cursor = [], None
    while True:
        text = (await call(client, "pad_read", path=path, cursor=cursor)).partition("\n")[2]
        if not (more := MORE.search(text)):
            return [*found, text]
        found.append(text[: more.start()])
        cursor = more[1]


async def main(files: dict[str, str], store: Path) -> bool:
    server = mcp.StdioServerParameters(command=SCRATCHPAD[0], args=["serve", "--db-path", str(store)])
    async with mcp.Client(server) as client:
        for path, text in files.items():
            await call(client, "pad_write", path=path, content=text)
        read = {path: await pages(client, path) for path in files}
    different = [path for path, text in files.items() if "".join(read[path]) != text]
    print(f"{len(files) - len(different)} of {len(files)} files came back the same,", end=" ")
    print(f"in {sum(map(len, read.values()))} pages.", *different)
    return not different


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(
            not asyncio.run(
                main(documents(parser_with_data(__doc__).parse_args().data), Path(folder, "store.db"))
            )
        )
