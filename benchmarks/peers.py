"""Sends the same calls to Scratchpad and to the servers that it replaces, interleaved in one run."""

import json
import shlex
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from harness import SCRATCHPAD, StdioClient, parser_with_data, print_table, prose

SIZES = {"2 KB": 2000, "100 KB": 100_000, "900 KB": 900_000}
STORE_PADS = 500
NOTE = "The retry limit is five, and the queue drains in order."

Step = Callable[[int], object]
"""Given a sample's number, makes the calls for it. Only the last of them is timed."""


def workflow_cases(client: StdioClient, data: Path) -> Iterator[tuple[str, Step]]:
    def ask(tool: str, **arguments: object) -> dict:
        return json.loads(client.call(tool, **arguments))

    def new_workflow(name: str = "Benchmark", **fields: str) -> str:
        return ask("create-workflow", name=name, **fields)["workflow"]["id"]

    def new_pad(text: str, workflow: str | None = None, title: str = "Notes") -> str:
        return ask("create-scratchpad", workflow_id=workflow or new_workflow(), title=title, content=text)[
            "scratchpad"
        ]["id"]

    def sized(label: str, size: int) -> Iterator[tuple[str, Step]]:
        text = prose(data, size, seed=11)
        pad, middle = new_pad(text), text.count("\n") // 2
        word = max(text.split("\n")[middle - 5 :][:10], key=len).split()[0]
        line = {"mode": "replace_lines", "start_line": middle, "end_line": middle, "include_content": False}

        def outline_after_edit(number: int) -> None:
            ask("update-scratchpad", id=pad, content=f"{word} {-number}", **line)
            ask("get-scratchpad-outline", id=pad)

        span = {"start": middle, "end": middle + 9}
        yield f"tail, {label}", lambda n: ask("tail-scratchpad", id=pad, tail_size={"lines": 20})
        yield f"range, {label}", lambda n: ask("get-scratchpad", id=pad, line_range=span)
        yield f"outline, {label}", outline_after_edit
        rare = max(text.split(), key=lambda word: (word.isalpha(), len(word)))
        yield f"in-pad search, {label}", lambda n: ask("search-scratchpad-content", id=pad, query=rare)
        yield f"line edit, {label}", lambda n: ask("update-scratchpad", id=pad, content=f"{word} {n}", **line)
        yield f"append, {label}", lambda n: ask("append-scratchpad", id=pad, content=NOTE)
        yield f"create, {label}", lambda n: new_pad(prose(data, size, seed=n))

    def in_store() -> Iterator[tuple[str, Step]]:
        topics = ["gas pricing", "token standard", "validator rewards", "wallet interface", "state expiry"]
        for number in range(STORE_PADS):
            if number % 10 == 0:
                topic = topics[number // 10 % len(topics)]
                workflow = new_workflow(f"Review {number}: {topic}", description=f"Notes on {topic}")
            pad = new_pad(prose(data, 2000 + number % 9 * 1000, number), workflow, f"Part {number}")

        def search_after_append(number: int) -> None:
            ask("append-scratchpad", id=pad, content=NOTE)
            ask("search-workflows", query=topics[number % len(topics)])

        yield "list-workflows", lambda n: ask("list-workflows")
        yield "list-scratchpads", lambda n: ask("list-scratchpads", workflow_id=workflow)
        yield "search-workflows", lambda n: ask("search-workflows", query=topics[n % len(topics)])
        yield "search after an append", search_after_append

    yield from in_store()
    for label, size in SIZES.items():
        yield from sized(label, size)


def file_cases(client: StdioClient, data: Path) -> Iterator[tuple[str, Step]]:
    def ask(tool: str, **arguments: object) -> dict:
        return json.loads(client.call(tool, agent_id="bench", **arguments))

    def sized(label: str, size: int) -> Iterator[tuple[str, Step]]:
        path, lines = f"notes-{size}.md", prose(data, size, seed=11).split("\n")

        def write(number: int) -> int:
            lines[number * 7919 % len(lines)] = f"{NOTE} {time.monotonic_ns()}"
            return ask("write_file", path=path, content="\n".join(lines))["version"]

        yield f"write_file, {label}", write
        yield f"read_file, {label}", lambda n: ask("read_file", path=path)
        yield f"diff, {label}", lambda n: ask("read_file", path=path, since_version=write(n) - 1)

    for label, size in SIZES.items():
        yield from sized(label, size)
    for _ in range(100):
        ask("append_log", path="events", entry=NOTE)
    yield "append_log", lambda n: ask("append_log", path="events", entry=NOTE)
    yield "read_log", lambda n: ask("read_log", path="events")


def race(
    toolset: str, peer: str, data: Path, folder: Path, samples: int
) -> Iterator[tuple[str, float, float]]:
    commands = {
        "peer": shlex.split(peer),
        "ours": [*SCRATCHPAD, "serve", "--toolsets", toolset, "--project", "bench"],
    }
    cases = {"workflows": workflow_cases, "files": file_cases}[toolset]
    with ExitStack() as stack:
        clients = [
            stack.enter_context(StdioClient(command, SCRATCHPAD_DB_PATH=folder / f"{toolset}-{name}.db"))
            for name, command in commands.items()
        ]
        for pair in zip(*(cases(client, data) for client in clients), strict=True):
            time.sleep(1)  # What the last case left for a quiet moment is not this one's cost.
            times: list[list[float]] = [[], []]
            for number in range(-3, samples):
                for side in (0, 1) if number % 2 else (1, 0):
                    pair[side][1](number + 3)
                    if number >= 0:
                        times[side].append(clients[side].elapsed_ms)
            yield pair[0][0], statistics.median(times[0]), statistics.median(times[1])


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--workflows", metavar="COMMAND", help="what starts the original workflows server")
    parser.add_argument("--files", metavar="COMMAND", help="what starts the original files server")
    parser.add_argument("--samples", type=int, default=41)
    options = parser.parse_args()
    peers = {name: command for name in ("workflows", "files") if (command := getattr(options, name))}
    if not peers:
        parser.error("give --workflows, --files or both")
    with tempfile.TemporaryDirectory() as folder:
        results = [
            (name, theirs, ours, theirs / ours)
            for toolset, command in peers.items()
            for name, theirs, ours in race(toolset, command, options.data, Path(folder), options.samples)
        ]
    print_table("Median times", ["", "Original (ms)", "Scratchpad (ms)", "Ratio"], results)
    ratios = [ratio for *_, ratio in results]
    print(
        f"\nGeometric mean of {len(ratios)} cases: {statistics.geometric_mean(ratios):.2f}. "
        f"Worst: {min(ratios):.2f}."
    )


if __name__ == "__main__":
    main()
