"""The time to the tool list, and idle memory, beside a bare SDK server."""

import tempfile
import time
from pathlib import Path

import psutil
from harness import BARE_SERVER, SCRATCHPAD, StdioClient, print_table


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start_up(Path(folder))
