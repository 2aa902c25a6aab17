"""The slow path of scripts/install: bring .venv up to date, one process at a time.

Takes the set's name as its argument and, on stdin, the fingerprint to record once all is installed.
"""

import fcntl
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
HOME = VENV / "checkout"
"""Names the checkout that the environment was made in: its scripts hold absolute paths."""

SETS = ["base", "all", "dev"]
"""Each holds those before it."""


def stamp(name: str) -> Path:
    return VENV / f"installed-{name}"


def holds(file: Path, content: bytes) -> bool:
    return file.exists() and file.read_bytes() == content


def pip_install(lock: int, *arguments: str) -> None:
    quiet = ["--quiet", "--no-input", "--disable-pip-version-check"]
    # Compiling all of it would double the wait, and Python compiles what it imports anyway.
    command = [str(PYTHON), "-I", "-m", "pip", "install", *quiet, "--no-compile", "--no-deps", *arguments]
    # pip shares the lock, since it can outlive this process.
    if subprocess.call(command, pass_fds=[lock]):
        sys.exit("Scratchpad could not be installed. Fix what pip reports above, and run this again.")


def install(wanted: str, fingerprint: bytes, lock: int) -> None:
    if PYTHON.exists() and holds(stamp(wanted), fingerprint):
        return  # Another process did it while this one waited.
    included = SETS[: max(i for i, name in enumerate(SETS) if name == wanted or stamp(name).exists()) + 1]
    print(f"Installing Scratchpad ({included[-1]}) into {VENV} ...", flush=True)
    if not (PYTHON.exists() and holds(HOME, bytes(ROOT))):
        shutil.rmtree(VENV, ignore_errors=True)
        venv.create(VENV, symlinks=True, with_pip=True)
        HOME.write_bytes(bytes(ROOT))
    pip_install(lock, "--requirement", str(ROOT / "requirements" / f"{included[-1]}.txt"))
    pip_install(lock, "--no-build-isolation", "--editable", str(ROOT))
    for name in included:
        stamp(name).write_bytes(fingerprint)


if __name__ == "__main__":
    with Path(__file__).open("rb") as this_file:
        fcntl.flock(this_file, fcntl.LOCK_EX)
        install(sys.argv[1], sys.stdin.buffer.read(), this_file.fileno())
