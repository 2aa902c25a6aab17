"""The wheel and the set-up scripts, without the network."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX shell")


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, so that what that leaves out is missed here."""
    folder = tmp_path_factory.mktemp("dist")
    output(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_package_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    metadata = {name for name in names if ".dist-info/" in name}
    sources = (path for path in (ROOT / "src").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert names - metadata == {path.relative_to(ROOT / "src").as_posix() for path in sources}
    assert any(name.endswith("/LICENSE") for name in metadata)


@posix_only
def test_the_wheel_runs_outside_the_checkout(wheel, tmp_path):
    venv.create("env", symlinks=True)
    python, scratchpad, server = (
        tmp_path / "env/bin" / name for name in ("python", "scratchpad", "scratchpad-mcp")
    )
    output(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        "--no-deps",
        "--no-compile",
        wheel,
    )
    # The dependencies are borrowed. A folder named in a .pth file has its own .pth files ignored.
    (next(Path("env").glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert output(python, "-c", "import scratchpad; print(scratchpad.__file__)").startswith(str(tmp_path))
    output(scratchpad, "append", "a.md", "Tokens expire.")
    assert output(scratchpad, "search", "token") == "a.md:1:Tokens expire.\n"
    assert output(server, "--help").startswith("Usage: scratchpad serve")


def pins(name):
    lines = (ROOT / "requirements" / f"{name}.txt").read_text().splitlines()
    return {Requirement(line) for line in lines if not line.startswith("#")}


def test_the_pins_satisfy_pyproject_and_each_set_holds_the_one_before():
    config = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras, groups = config["project"]["optional-dependencies"], config["dependency-groups"]
    wanted = {
        "base": config["project"]["dependencies"] + groups["build"],
        "all": [item for name, items in extras.items() if name != "all" for item in items],
        "dev": [item for item in groups["dev"] if isinstance(item, str)],
    }
    earlier = set()
    for name, requirements in wanted.items():
        versions = {(pin.name, exact.version) for pin in pins(name) for exact in pin.specifier}
        assert earlier <= versions
        for requirement in map(Requirement, requirements):
            assert dict(versions)[canonicalize_name(requirement.name)] in requirement.specifier
        earlier = versions


# A checkout whose package only reports how it was run, and whose build backend needs nothing installed.
REPORTER = "import os, sys; print(os.getpid(), os.getcwd(), sys.argv[1:], sys.stdin.read(), sep='|')"
BACKEND = """
import zipfile

def build_editable(folder, *args, **kwargs):
    name = "reporter-1-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.write("reporter.py", "scratchpad.py")
        wheel.writestr("reporter-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: reporter\\nVersion: 1")
        wheel.writestr("reporter-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr("reporter-1.dist-info/RECORD", "")
    return name
"""


@posix_only
def test_run_installs_once_and_then_is_the_command_itself(tmp_path, monkeypatch):
    checkout = tmp_path / "my checkout"
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    (checkout / "requirements").mkdir()
    for name, text in {
        "requirements/base.txt": "",
        "pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']",
        "backend.py": BACKEND,
        "reporter.py": REPORTER,
    }.items():
        (checkout / name).write_text(text)
    Path("link").symlink_to("my checkout/scripts/run")
    Path("scratchpad.py").write_text("raise SystemExit('a module of the working folder was run')")
    monkeypatch.setenv("PYTHON", sys.executable)
    monkeypatch.setenv("PIP_NO_INDEX", "1")

    def installs(processes):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started = [subprocess.Popen(["./link", "a b"], text=True, **pipes) for _ in range(processes)]
        results = [process.communicate("input") for process in started]
        for process, (stdout, stderr) in zip(started, results, strict=True):
            assert stdout == f"{process.pid}|{tmp_path}|['a b']|input\n", stderr
        return sum(stderr.count("Installing") for _, stderr in results)

    assert installs(processes=3) == 1
    assert installs(processes=1) == 0
    (checkout / "requirements/base.txt").write_text("# changed")
    assert installs(processes=1) == 1
