"""Times every core tool over stdio, the Python API and the CLI, by the size of the pad and of the store."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from harness import (
    BARE_SERVER,
    SCRATCHPAD,
    StdioClient,
    elapsed_ms,
    median_ms,
    parser_with_data,
    print_table,
    prose,
    xquad,
)

from scratchpad import Scratchpad

PAD_SIZES = {"2 KB": 2000, "100 KB": 100_000, "1 MB": 1_000_000, "10 MB": 10_000_000}
STORE_SIZES = (100, 10_000)
NOTE = "The retry limit is five, and the queue drains in order."
MARKER = "\n# Marker\n\nstate 0\n"


class Job(NamedTuple):
    """One piece of work as each interface asks for it. None where an interface has no such call."""

    tool: tuple[str, dict[str, Any]]
    api: Callable[[], object]
    cli: list[str] | None
    stdin: str = ""


def pad_jobs(pads: Scratchpad, path: str, text: str) -> dict[str, Callable[[], Job]]:
    """Each is called anew for every sample, untimed, to prepare that sample."""
    numbers = count(1)

    def read(cli: list[str] | None, **part: Any) -> Callable[[], Job]:
        command = cli and ["cat", path, *cli]
        return lambda: Job(("pad_read", {"path": path, **part}), lambda: pads.read(path, **part), command)

    def create() -> Job:
        new = f"new/{path}-{next(numbers)}"
        return Job(
            ("pad_write", {"path": new, "content": text}), lambda: pads.write(new, text), ["write", new], text
        )

    def replace() -> Job:
        pad = pads.read(path)
        given = {
            "path": path,
            "content": f"take {next(numbers)}\n{pad.text.partition(chr(10))[2]}",
            "if_version": pad.version,
        }
        return Job(
            ("pad_write", given), lambda: pads.write(**given), ["write", path, "--force"], given["content"]
        )

    def append(**where: str) -> Callable[[], Job]:
        given, options = (
            {"path": path, "content": NOTE, **where},
            [f"--section={name}" for name in where.values()],
        )
        return lambda: Job(
            ("pad_append", given), lambda: pads.append(**given), ["append", path, NOTE, *options]
        )

    def edit(**target: Any) -> Job:
        given = {"path": path, "new_text": f"state {next(numbers)}\n", **target}
        return Job(("pad_edit", given), lambda: pads.edit(**given), None)

    def edit_line() -> Job:
        pad = pads.stat(path)
        return edit(start_line=pad.lines // 2, end_line=pad.lines // 2, if_version=pad.version)

    def since() -> Job:
        edit_line().api()
        version = pads.stat(path).version - 1
        given = {"path": path, "since_version": version}
        return Job(("pad_read", given), lambda: pads.diff(path, version), ["diff", path])

    def search(query: str, mode: str) -> Callable[[], Job]:
        given = {"query": query, "path": path, "mode": mode}
        return lambda: Job(
            ("pad_search", given), lambda: pads.search(**given), ["search", query, path, "--mode", mode]
        )

    def move() -> Job:
        source, target = f"{path}-aside", f"{path}-moved"
        pads.move(target, source) if pads.list(target) else pads.write(source, text)
        given = {"action": "move", "path": source, "to": target}
        return Job(("pad_manage", given), lambda: pads.move(source, target), ["mv", source, target])

    def restore() -> Job:
        edit_line().api()
        version = pads.stat(path).version - 1
        given = {"action": "restore", "path": path, "version": version}
        return Job(
            ("pad_manage", given), lambda: pads.restore(path, version), ["restore", path, str(version)]
        )

    middle = text.count("\n") // 2
    outline = Job(("pad_read", {"path": path, "outline": True}), lambda: pads.outline(path), None)
    history = Job(("pad_history", {"path": path}), lambda: pads.history(path, limit=50), ["history", path])
    return {
        "read (MCP: first page)": lambda: read([])()._replace(cli=["cat", path]),
        "tail": read(["--tail", "20"], last_lines=20),
        "range read": read(["--lines", f"{middle}-{middle + 19}"], start_line=middle, end_line=middle + 19),
        "section read": read(["--section", "Marker"], section="Marker"),
        "outline": lambda: outline,
        "ranked search": search("gas limit of a block", "ranked"),
        "literal search": search("Marker", "literal"),
        "regex search": search(r"Mark\w+$", "regex"),
        "edit by text": lambda: edit(old_text=pads.read(path, section="Marker").text.rpartition("\n\n")[2]),
        "section edit": lambda: edit(section="Marker", if_version=pads.stat(path).version),
        "section append": append(section="Marker"),
        "append": append(),
        "line edit": edit_line,
        "since_version": since,
        "restore": restore,
        "history": lambda: history,
        "replace, one line changed": replace,
        "move": move,
        "create": create,
    }


def store_jobs(pads: Scratchpad, data: Path) -> dict[str, Callable[[], Job]]:
    def search(queries: list[str], mode: str = "ranked", after_append: bool = False) -> Callable[[], Job]:
        numbers = count()

        def prepare() -> Job:
            if after_append:
                pads.append("space-0/pad-0", NOTE)
            given = {"query": queries[next(numbers) * 37 % len(queries)], "mode": mode}
            return Job(
                ("pad_search", given),
                lambda: pads.search(**given),
                ["search", given["query"], "--mode", mode],
            )

        return prepare

    english, chinese = (
        [
            pair["question"]
            for article in xquad(data)[language]
            for passage in article
            for pair in passage["qas"]
        ]
        for language in ("en", "zh")
    )
    pad = {"path": "space-0/pad-0"}
    return {
        "ranked search, English": search(english),
        "ranked search, Chinese": search(chinese),
        "ranked search, common words": search(["the gas of a transaction", "contract address", "的"]),
        "ranked search after an append": search(english, after_append=True),
        "literal search, no match": search(["no such text"], "literal"),
        "regex search, no match": search([r"\bq{3}\d"], "regex"),
        "list, first page": lambda: Job(("pad_list", {}), lambda: pads.list(limit=200), None),
        "read": lambda: Job(("pad_read", pad), lambda: pads.read(**pad), ["cat", *pad.values()]),
        "append": lambda: Job(
            ("pad_append", {**pad, "content": NOTE}),
            lambda: pads.append(**pad, content=NOTE),
            ["append", *pad.values(), NOTE],
        ),
    }


def fill(pads: Scratchpad, data: Path, size: int) -> None:
    """Pads of 2 to 10 KB; every fourth is Chinese."""
    chinese = [passage["context"] for article in xquad(data)["zh"] for passage in article]

    def text(number: int) -> str:
        if number % 4 == 3:
            return "\n".join(
                chinese[(number * 7 + part * (number % 13 + 1)) % len(chinese)]
                for part in range(2 + number % 9)
            )
        return prose(data, 2000 + number % 9 * 1000, number)

    for first in range(0, size, 100):
        batch = {f"space-{n // 50}/pad-{n}": text(n) for n in range(first, first + 100)}
        pads.transaction(lambda pads, batch=batch: [pads.write(*pad) for pad in batch.items()])


def measure(
    interface: str, store: Path, make_jobs: Callable[[Scratchpad], dict[str, Callable[[], Job]]]
) -> dict[str, object]:
    options = ["--db-path", str(store), "--project", "bench"]
    with (
        Scratchpad.open(store, project="bench") as pads,
        StdioClient([*SCRATCHPAD, "serve", *options]) as client,
    ):
        jobs = make_jobs(pads)
        while pads.maintain():
            pass

        def sample(job: Job) -> float:
            if interface == "MCP":
                client.call(job.tool[0], **job.tool[1])
                return client.elapsed_ms
            if interface == "Python":
                return elapsed_ms(job.api)
            return elapsed_ms(lambda: run_command([*job.cli, *options], job.stdin))

        most = 5 if interface == "CLI" else 40
        return {
            name: ""
            if interface == "CLI" and not prepare().cli
            else median_ms(lambda p=prepare: sample(p()), most=most)
            for name, prepare in jobs.items()
        }


def run_command(arguments: list[str], stdin: str) -> None:
    done = subprocess.run([*SCRATCHPAD, *arguments], input=stdin.encode(), capture_output=True)
    if done.returncode > (arguments[0] == "search"):  # A search that finds nothing exits with 1.
        raise RuntimeError(done.stderr.decode())


def by_pad_size(data: Path, folder: Path, interface: str) -> None:
    columns = {}
    for label, size in PAD_SIZES.items():
        # Cutting can leave a fence open, which would hide the marker's heading.
        text = prose(data, size).replace("```", "'''") + MARKER

        def make_jobs(pads: Scratchpad, text: str = text) -> dict[str, Callable[[], Job]]:
            pads.write("pad", text)
            return pad_jobs(pads, "pad", text)

        columns[label] = measure(interface, folder / f"{interface}-{size}.db", make_jobs)
    print_columns(f"{interface}, by the size of the pad (ms)", columns)


def by_store_size(data: Path, folder: Path, interfaces: list[str]) -> None:
    for size in STORE_SIZES:
        with Scratchpad.open(folder / f"store-{size}.db", project="bench") as pads:
            fill(pads, data, size)
    columns = {
        f"{interface}, {size:,}": measure(
            interface, folder / f"store-{size}.db", lambda pads: store_jobs(pads, data)
        )
        for interface in interfaces
        for size in STORE_SIZES
    }
    print_columns("By the number of pads in the store (ms)", columns)


def print_columns(title: str, columns: dict[str, dict[str, object]]) -> None:
    rows = [[name, *(column[name] for column in columns.values())] for name in next(iter(columns.values()))]
    print_table(title, ["", *columns], [row for row in rows if row[1:] != [""] * len(columns)])


def start_up(folder: Path) -> None:
    commands = {
        "Bare SDK server": BARE_SERVER,
        "Scratchpad": [*SCRATCHPAD, "serve", "--db-path", str(folder / "idle.db")],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    memory = {}
    for _ in range(9):
        for name, command in commands.items():
            started = time.perf_counter()
            with StdioClient(command) as client:
                client.request("tools/list")
                times[name].append((time.perf_counter() - started) * 1000)
                time.sleep(0.3)
                memory[name] = psutil.Process(client.process.pid).memory_info().rss / 1e6
    rows = [[name, sorted(times[name])[4], memory[name]] for name in commands]
    print_table("Starting up", ["", "To the tool list (ms)", "Idle memory (MB)"], rows)


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument(
        "--interfaces", nargs="+", default=["MCP", "Python", "CLI"], choices=["MCP", "Python", "CLI"]
    )
    parser.add_argument(
        "--parts", nargs="+", default=["start", "pad", "store"], choices=["start", "pad", "store"]
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if "start" in options.parts:
            start_up(Path(name))
        for interface in options.interfaces if "pad" in options.parts else ():
            by_pad_size(options.data, Path(name), interface)
        if "store" in options.parts:
            by_store_size(options.data, Path(name), options.interfaces)


if __name__ == "__main__":
    main()
