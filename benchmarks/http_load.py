"""Calls a second over HTTP on each backend, beside an empty tool on a bare SDK server.

Each user is a tenant with one connection, who appends a line and reads the pad's end by turns. The client,
the server and the database share this machine's cores.
"""

import asyncio
import itertools
import json
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from harness import BARE_SERVER, parser_with_data, print_table, prose

from scratchpad import Scratchpad
from scratchpad.core.users.keys import Keys

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.databases import SERVERS, free_port
from support.http_servers import MODERN, as_user, bearer, http_server

USERS = (1, 10, 100)
SIZES = {"2 KB": 2_000, "1 MB": 1_000_000}
TAIL = "pad_read", {"path": "notes.md", "last_lines": 10}


class Client:
    """Speaks just enough HTTP, so that the times are the server's."""

    def __init__(self, streams, headers, options):
        self._reader, self._writer = streams
        self._modern = not options.handshake_era
        self._call_ids = options.call_ids
        version = MODERN if self._modern else "2025-11-25"
        headers = headers | {
            "Host": "127.0.0.1:{}".format(self._writer.get_extra_info("peername")[1]),
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": version,
            "Mcp-Method": "tools/call",
        }
        self._head = "POST /mcp HTTP/1.1\r\n" + "".join(
            f"{name}: {text}\r\n" for name, text in headers.items()
        )

    async def call(self, tool, arguments):
        """The milliseconds that it took. Any failure stops the benchmark."""
        meta = {"scratchpad/callId": str(time.time_ns())} if self._call_ids else {}
        if self._modern:
            meta["io.modelcontextprotocol/protocolVersion"] = MODERN
            meta["io.modelcontextprotocol/clientCapabilities"] = {}
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        started = time.perf_counter()
        self._writer.write(
            f"{self._head}Mcp-Name: {tool}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await self._reader.readuntil(b"\r\n\r\n")
        reply = json.loads(await self._reader.readexactly(int(head.split(b"content-length:")[1].split()[0])))
        if "result" not in reply or reply["result"].get("isError"):
            raise RuntimeError(reply)
        return (time.perf_counter() - started) * 1000


@asynccontextmanager
async def connected(url, each_users_headers, options):
    connections = [await asyncio.open_connection("127.0.0.1", urlsplit(url).port) for _ in each_users_headers]
    yield [Client(*pair, options) for pair in zip(connections, each_users_headers, strict=True)]
    for _, writer in connections:
        writer.close()


async def load(url, process, each_users_headers, calls, options):
    """Calls a second, p50 and p99, and the server's CPU time for one call."""

    async def keep_calling(client, seconds):
        deadline = time.perf_counter() + seconds
        in_time = itertools.takewhile(lambda call: time.perf_counter() < deadline, itertools.cycle(calls))
        return [await client.call(*call) for call in in_time]

    async with connected(url, each_users_headers, options) as clients:
        await asyncio.gather(*(keep_calling(client, 0.3) for client in clients))
        started, cpu_before = time.perf_counter(), cpu_seconds(process)
        each = await asyncio.gather(*(keep_calling(client, options.seconds) for client in clients))
        seconds, cpu = time.perf_counter() - started, cpu_seconds(process) - cpu_before
    times = [ms for times in each for ms in times]
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return len(times) / seconds, cuts[49], cuts[98], cpu * 1000 / len(times)


def cpu_seconds(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


async def cost_by_size(url, options):
    """Median append and tail at each size, taken by turns so that noise falls on both alike."""
    append = "pad_append", {"path": "notes.md", "content": "One more line."}
    async with connected(url, [as_user(size) for size in SIZES], options) as clients:
        for client, size in zip(clients, SIZES.values(), strict=True):
            await client.call("pad_write", {"path": "notes.md", "content": prose(options.data, size)})
        await asyncio.sleep(3)  # The server indexes what was written.
        pairs = list(itertools.product((append, TAIL), clients))
        rounds = [[await client.call(*call) for call, client in pairs] for _ in range(50)]
    small_append, large_append, small_tail, large_tail = map(statistics.median, zip(*rounds, strict=True))
    ratios = large_append / small_append, large_tail / small_tail
    return small_append, large_append, ratios[0], small_tail, large_tail, ratios[1]


@contextmanager
def bare_server():
    port = free_port()
    with subprocess.Popen([*BARE_SERVER, str(port)]) as process:
        try:
            while not any(link.status == "LISTEN" for link in psutil.Process(process.pid).net_connections()):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.terminate()


@contextmanager
def scratchpad_on(backend):
    with ExitStack() as stack:
        location = None if backend == "sqlite" else stack.enter_context(SERVERS[backend]()).new_store()
        yield stack.enter_context(http_server(location))


def credentials(server, users, options):
    names = [f"user {number} of {users}" for number in range(users)]
    if not options.user_keys:
        return [as_user(name) for name in names]
    with Scratchpad.open(server.location, project="default") as pads:
        return [bearer(Keys(pads.handle).add(name)[1]) for name in names]


def main():
    parser = parser_with_data(__doc__)
    parser.add_argument("--backends", nargs="+", choices=["sqlite", *SERVERS], default=["sqlite", *SERVERS])
    parser.add_argument("--seconds", type=float, default=5, help="for each row")
    parser.add_argument("--handshake-era", action="store_true", help="speak 2025-11-25")
    parser.add_argument("--user-keys", action="store_true", help="a key for each user, not the gateway's")
    parser.add_argument(
        "--call-ids", action="store_true", help="give each call an id, so writes are recorded"
    )
    options = parser.parse_args()
    lines = [line for line in prose(options.data, 50_000).splitlines() if line.strip()]
    mixed = [call for line in lines for call in (("pad_append", {"path": "notes.md", "content": line}), TAIL)]

    with bare_server() as (url, process):
        empty = [("nothing", {})]
        bare = {users: asyncio.run(load(url, process, [{}] * users, empty, options)) for users in USERS}
    rates, costs = [("bare SDK", users, *bare[users], "") for users in USERS], []
    for backend in options.backends:
        with scratchpad_on(backend) as server:
            costs.append((backend, *asyncio.run(cost_by_size(server.url, options))))
            for users in USERS:
                row = asyncio.run(
                    load(server.url, server.process, credentials(server, users, options), mixed, options)
                )
                rates.append((backend, users, *row, f"{row[0] / bare[users][0]:.0%}"))
    header = ("Server", "Users", "Calls a second", "p50 ms", "p99 ms", "Server CPU ms a call", "Of bare")
    print_table("Appends and reads by turns", header, rates)
    columns = [f"{call}, {size}" for call in ("Append", "Tail") for size in (*SIZES, "ratio")]
    print_table("Median ms by the pad's size", ("Store", *columns), costs)


if __name__ == "__main__":
    main()
