"""What the benchmarks share: public text, a bare MCP client, timing and tables."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

SCRATCHPAD = [str(Path(sys.executable).with_name("scratchpad"))]
BARE_SERVER = [sys.executable, str(Path(__file__).with_name("bare_server.py"))]


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, required=True, help="the folder of public data; see docs/performance.md"
    )
    return parser


def add_backend_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", default="sqlite", choices=["sqlite", "postgres", "mongo"])


@contextmanager
def new_stores(backend: str) -> Iterator[Callable[[], str]]:
    """Gives a function that makes empty stores. A database server is started as the tests start theirs."""
    if backend == "sqlite":
        with tempfile.TemporaryDirectory() as folder:
            yield lambda: f"{tempfile.mkdtemp(dir=folder)}/store.db"
        return
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.databases import SERVERS

    with SERVERS[backend]() as server:
        yield server.new_store


def _members(archive: Path) -> dict[str, str]:
    with tarfile.open(archive) as files:
        found = ((member.name, files.extractfile(member)) for member in files)
        return {name: file.read().decode() for name, file in found if file}


@cache
def documents(data: Path) -> dict[str, str]:
    """English Markdown by its path: the EIPs."""
    members = _members(data / "markdown-en.tar.xz")
    return {name: text for name, text in sorted(members.items()) if "/EIPS/" in name}


@cache
def xquad(data: Path) -> dict[str, list[list[dict[str, Any]]]]:
    """By language, XQuAD's articles, each a list of passages with their `context` and `qas`."""
    members = _members(data / "xquad.tar.xz")
    return {
        name.split(".")[-2]: [article["paragraphs"] for article in json.loads(text)["data"]]
        for name, text in sorted(members.items())
        if name.endswith(".json")
    }


@cache
def _all_prose(data: Path) -> bytes:
    return "".join(documents(data).values()).encode()


def prose(data: Path, size_bytes: int, seed: int = 0) -> str:
    """Whole lines of real Markdown, of about that size. Each seed starts somewhere else."""
    corpus = _all_prose(data)
    start = corpus.index(b"\n", seed * 104_729 % (len(corpus) - 100_000)) + 1
    text = corpus[start : start + size_bytes]
    while len(text) < size_bytes:
        text += corpus[: size_bytes - len(text)]
    return text[: text.rfind(b"\n") + 1 or None].decode(errors="ignore")


class StdioClient:
    """Speaks MCP with next to no cost of its own, so that the times are the server's."""

    def __init__(self, command: Sequence[str], **environment: str | Path) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SCRATCHPAD_")}
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**inherited, **environment},
        )
        self._last_id = 0
        client = {"name": "benchmark", "version": "1"}
        self.greeting = self.request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client
        )
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def _send(self, message: Mapping[str, Any]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode() + b"\n"
        self._sent = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def start(self, method: str, **params: Any) -> None:
        """Send a request without waiting for its reply."""
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})

    def reply(self) -> Any:
        """The last request's result.

        `elapsed_ms` is left as the time from its first byte to the reply's last.
        """
        for line in self.process.stdout:
            self.elapsed_ms = (time.perf_counter() - self._sent) * 1000
            # Some servers also log to stdout.
            if line.startswith(b"{") and (reply := json.loads(line)).get("id") == self._last_id:
                if "error" in reply or reply["result"].get("isError"):
                    raise RuntimeError(reply)
                return reply["result"]
        raise RuntimeError(f"{self.process.args} exited")

    def request(self, method: str, **params: Any) -> Any:
        self.start(method, **params)
        return self.reply()

    def call(self, tool: str, /, **arguments: Any) -> str:
        return self.request("tools/call", name=tool, arguments=arguments)["content"][0]["text"]


def elapsed_ms(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def median_ms(sample: Callable[[], float], *, most: int = 60, seconds: float = 1.5) -> float:
    """The median of up to `most` samples, and at least five, after one to warm up."""
    sample()
    deadline, samples = time.monotonic() + seconds, []
    while len(samples) < 5 or (len(samples) < most and time.monotonic() < deadline):
        samples.append(sample())
    return statistics.median(samples)


def figure(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.2f}" if value < 10 else f"{value:.0f}"


def print_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(map(str, header))} |\n|---{'|---:' * (len(header) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(map(figure, row))} |", flush=True)
