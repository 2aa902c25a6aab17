"""Time and memory of import, export and sync, while a server keeps writing to the same store."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

from harness import SCRATCHPAD, StdioClient, parser_with_data, print_table, prose

PAD_BYTES = 10_000
PADS_A_WORKFLOW = 50
WRITE_EVERY_SECONDS = 0.02

# A child's peak memory starts from that of whoever started it, so a small process stands in between.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def make_workflows_database(path: Path, data: Path, pads: int) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE workflows (id, name, description, created_at, updated_at)")
        db.execute("CREATE TABLE scratchpads (id, workflow_id, title, content, created_at, updated_at)")
        db.execute("CREATE INDEX by_workflow ON scratchpads (workflow_id)")
        for number in range(pads):
            times = (int(time.time()),) * 2
            if number % PADS_A_WORKFLOW == 0:
                workflow = str(uuid.uuid4())
                db.execute(
                    "INSERT INTO workflows VALUES (?, ?, NULL, ?, ?)", (workflow, f"Task {number}", *times)
                )
            row = str(uuid.uuid4()), workflow, f"Note {number}", prose(data, PAD_BYTES, number), *times
            db.execute("INSERT INTO scratchpads VALUES (?, ?, ?, ?, ?, ?)", row)


def measure(store: Path, *arguments: str | Path) -> list[float | int]:
    """A failed write by the server ends the benchmark."""
    settings = {"SCRATCHPAD_DB_PATH": str(store), "SCRATCHPAD_PROJECT": "default"}
    with StdioClient([*SCRATCHPAD, "serve"], **settings) as server:
        started, waits = time.perf_counter(), []
        command = [sys.executable, "-c", MEASURED, *SCRATCHPAD, *arguments]
        with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE) as process:
            while process.poll() is None:
                server.call("pad_append", path=f"{store.stem}.md", content="still writing")
                waits.append(server.elapsed_ms)
                time.sleep(WRITE_EVERY_SECONDS)
            cpu_seconds, peak_mb = map(float, process.stdout.read().split())
        seconds = time.perf_counter() - started
        server.call("pad_search", query="how is the base fee burned")
        return [seconds, cpu_seconds, peak_mb, len(waits), max(waits), server.elapsed_ms]


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--pads", type=int, nargs="+", default=[1000, 10_000])
    options = parser.parse_args()
    for pads in options.pads:
        with tempfile.TemporaryDirectory() as scratch:
            source, a, b, out, cloud = (
                Path(scratch, n) for n in ("source.db", "a.db", "b.db", "out", "cloud")
            )
            make_workflows_database(source, options.data, pads)
            steps = {
                "import": (a, "import", source),
                "import again": (a, "import", source),
                "export": (a, "export", out),
                "sync": (a, "sync", "--cloud-dir", cloud),
                "first sync on a second machine": (b, "sync", "--cloud-dir", cloud),
                "sync of one change": (a, "sync", "--cloud-dir", cloud),
            }
            print_table(
                f"{pads:,} pads, {pads * PAD_BYTES // 10**6} MB",
                [
                    "Command",
                    "Seconds",
                    "CPU seconds",
                    "Peak MB",
                    "Server's writes",
                    "Slowest write, ms",
                    "Next search, ms",
                ],
                ([name, *measure(*step)] for name, step in steps.items()),
            )


if __name__ == "__main__":
    main()
