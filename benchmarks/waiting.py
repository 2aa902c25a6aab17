"""How soon a waiting agent hears of another process's write, and what idle waiters cost. Linux only."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from scratchpad import Scratchpad

WAITERS = 200


class Server:
    """A stdio server, to which calls can be sent without waiting for their answers."""

    def __init__(self, store: str, project: str) -> None:
        setting = "SCRATCHPAD_DATABASE_URL" if "://" in store else "SCRATCHPAD_DB_PATH"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SCRATCHPAD_")}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "scratchpad", "serve", "--project", project],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**inherited, setting: store},
        )
        self._last_id = 0
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.process.stdout.readline()
        self._send(method="notifications/initialized")

    def _send(self, **message: object) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _ask(self, method: str, **params: object) -> None:
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)

    def start(self, tool: str, **arguments: object) -> None:
        self._ask("tools/call", name=tool, arguments=arguments)

    def answer(self) -> str:
        result = json.loads(self.process.stdout.readline())["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result["content"][0]["text"]

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def threads(self) -> int:
        return len(list(Path(f"/proc/{self.process.pid}/task").iterdir()))


def wake_ms(server: Server, writer: Scratchpad, number: int) -> float:
    """From the start of the write to the waiter's answer."""
    server.start("pad_changes", path="news", cursor=writer.feed.cursor_now(), wait_seconds=30)
    time.sleep(random.uniform(0.03, 0.06))  # Out of step with any polling.
    started = time.perf_counter()
    writer.append("news", f"item {number}")
    if f"item {number}\n" not in server.answer():
        raise RuntimeError("The waiter missed the write.")
    return (time.perf_counter() - started) * 1000


def append_ms(server: Server) -> float:
    samples = []
    for _ in range(200):
        started = time.perf_counter()
        server.start("pad_append", path="notes", content="A line.")
        server.answer()
        samples.append((time.perf_counter() - started) * 1000)
    return statistics.median(samples)


def measure(server: Server, writer: Scratchpad, idle_seconds: float) -> None:
    alone = append_ms(server)
    wakes = sorted(wake_ms(server, writer, number) for number in range(40))
    print(f"Wake after a write elsewhere: median {statistics.median(wakes):.1f} ms, worst {wakes[-1]:.1f} ms")
    for number in range(WAITERS):
        server.start("pad_changes", path=f"quiet/{number}", wait_seconds=600)
    time.sleep(2)
    before = server.cpu_seconds()
    time.sleep(idle_seconds)
    share = (server.cpu_seconds() - before) / idle_seconds
    print(f"{WAITERS} idle waiters: {share:.1%} of a core, {server.threads()} threads in the server")
    print(f"An append: {alone:.2f} ms alone, {append_ms(server):.2f} ms beside the waiters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--store", metavar="URL", help="a database to write to; default: a temporary SQLite file"
    )
    parser.add_argument("--idle-seconds", type=float, default=5)
    options = parser.parse_args()
    project = f"waiting-{uuid.uuid4().hex[:8]}"
    with tempfile.TemporaryDirectory() as folder:
        store = options.store or f"{folder}/store.db"
        with Scratchpad.open(store, project=project) as writer:
            server = Server(store, project)
            try:
                measure(server, writer, options.idle_seconds)
            finally:
                server.process.communicate()


if __name__ == "__main__":
    main()
