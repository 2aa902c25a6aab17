"""What holds for every command."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.clients import SCRATCHPAD

from scratchpad import Limits
from scratchpad.cli.app import COMMANDS, app

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes")
HEAVY = {"mcp", "pydantic", "asyncio"}
COLOUR = re.compile(r"\x1b\[\d+m")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(name):
    result = CliRunner().invoke(app, [name, "--help"])
    assert result.exit_code == 0
    assert f"scratchpad {name}" in result.output.partition("Example")[2]


def test_only_the_server_pays_for_the_sdk():
    modules = {entry.module for name, entry in COMMANDS.items() if name not in ("serve", "demo")}
    code = (
        "".join(f"import scratchpad.cli.{module}\n" for module in modules) + "import sys; print(*sys.modules)"
    )
    assert not HEAVY & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@pytest.mark.parametrize("args", [["--help"], ["cat", "a.md"], ["append", "a.md", "x"], ["search", "text"]])
def test_a_run_loads_no_heavy_library_and_no_other_command(cli, pads, monkeypatch, args):
    pads.write("a.md", "text")
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    loaded = set(re.findall(r"^import '(.+?)'", cli.run(*args).stderr.decode(), re.MULTILINE))
    assert not HEAVY & loaded
    commands = {entry.module for entry in COMMANDS.values() if f"scratchpad.cli.{entry.module}" in loaded}
    assert commands == {COMMANDS[name].module for name in args[:1] if name in COMMANDS}


def test_store_options_go_before_or_after_the_command(cli, pads):
    cli("--db-path", "other.db", "append", "a.md", "text", "--project", "app")
    assert cli("--project", "app", "cat", "a.md", "--db-path", "other.db") == "text"
    assert cli("--project", "loses", "cat", "a.md", "--db-path", "other.db", "--project", "app") == "text"
    assert "empty" in cli.error(2, "append", "a.md", "text", "--db-path", "")
    assert pads.list(all_projects=True) == []


def test_the_default_store_is_the_same_from_every_folder(cli, monkeypatch):
    monkeypatch.delenv("SCRATCHPAD_DB_PATH")
    cli("append", "a.md", "text")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cli("cat", "a.md") == "text"


def test_a_store_path_may_have_a_tilde_spaces_and_missing_parents(cli):
    cli("append", "a.md", "text", "--db-path", "~/my notes/new/store.db")
    assert (Path.home() / "my notes/new/store.db").is_file()


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        "search x",
        "claims",
        "rm a",
        "mv a b",
        "restore a",
        "log rm a",
        "keys list",
        "export out",
        "purge a",
    ],
)
@pytest.mark.parametrize("db_path", ["new/store.db", "~no-such-user/store.db"])
def test_a_misspelt_store_is_not_made_or_taken_for_an_empty_one(command, db_path):
    result = CliRunner().invoke(app, [*command.split(), "--db-path", db_path])
    assert result.exit_code == 4
    assert "There is no store at" in result.stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("store", [[], ["--db-path", "new/store.db"]])
@pytest.mark.parametrize(
    ("command", "report"), [("import notes", "pads: 1 (1 added)"), ("sync --cloud-dir cloud", "Left ")]
)
def test_a_dry_run_makes_no_store(command, report, store):
    Path("notes").mkdir()
    Path("notes/a.md").write_text("text")
    result = CliRunner().invoke(app, [*command.split(), "--dry-run", *store])
    assert report in result.stdout
    assert list(Path().iterdir()) == [Path("notes")]


@pytest.mark.parametrize(
    ("args", "exit_code", "code"),
    [
        (["cat", "absent.md"], 1, "not_found"),
        (["cat", "--nonsense"], 2, "usage"),
        (["cat", "../a.md"], 2, "invalid_input"),
        (["write", "a.md"], 3, "conflict"),
        (["ls", "--db-path", "foreign.db"], 4, "store"),
        (["cat", "x" * (Limits().path_chars + 1)], 5, "limit"),
    ],
)
def test_each_kind_of_failure_has_its_exit_code_and_json(cli, pads, args, exit_code, code):
    pads.write("a.md", "text")
    Path("foreign.db").write_text("not a database" * 100)
    error = json.loads(cli.error(exit_code, *args, "--json"))["error"]
    assert error["code"] == code
    assert error["message"] in cli.error(exit_code, *args)


def test_a_misspelt_command_gets_a_suggestion(cli):
    assert "Did you mean history?" in cli.error(2, "histroy")


def test_a_path_that_looks_like_an_argument_is_not_respelt(cli):
    assert "no pad if_version.md" in cli.error(1, "rm", "if_version.md")


@posix_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_quiet(cli, pads, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    pads.write("big.md", "line\n" * 200_000)
    with subprocess.Popen(
        [*cli.command, "cat", "big.md"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as cat:
        cat.stdout.readline()
        cat.stdout.close()
        assert (cat.stderr.read(), cat.wait()) == (b"", 141)


@posix_only
def test_ctrl_c_is_quiet_and_writes_nothing(cli, pads):
    with subprocess.Popen(
        [*cli.command, "write", "a.md"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as write:
        write.stdin.write(b"x" * 1_000_000)  # More than a pipe holds, so the command is reading.
        write.send_signal(signal.SIGINT)
        assert (write.communicate()[1], write.returncode) == (b"", 130)
    assert pads.list() == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_a_failure(cli, pads):
    pads.write("a.md", "text")
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*cli.command, "cat", "a.md"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 6
    assert done.stderr == "Error: No space left on device. Fix that, and run this again.\n"


@pytest.mark.parametrize("args", [["search", "needle"], ["diff", "a.md"], ["history", "a.md"]])
def test_a_terminal_gets_colour_and_none_of_a_pads_control_characters(cli, pads, monkeypatch, args):
    pads.append("a.md", "needle \x1b]0;title\x07 \x9b2J \u202e\rend\n")
    coloured = cli.on_terminal(*args)
    monkeypatch.setenv("NO_COLOR", "1")
    plain = cli.on_terminal(*args)
    assert coloured != plain
    assert COLOUR.sub("", coloured) == plain
    assert r"needle \x1b]0;title\x07 \x9b2J \u202e\rend" in plain


def test_columns_line_up_on_a_terminal(cli, pads, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    for path in ("abcdef", "筆記"):
        pads.write(path, "text")
    assert [line.partition("v1")[0] for line in cli.on_terminal("ls").splitlines()] == [
        "abcdef  ",
        "筆記    ",
    ]


def test_a_process_gives_its_output_and_exit_status_on_every_store(location):
    def run(*arguments):
        done = subprocess.run(
            [*SCRATCHPAD, *arguments, "--db-path", location], capture_output=True, text=True
        )
        return done.returncode, done.stdout, bool(done.stderr)

    assert run("append", "a", "kept") == (0, "a v1 +1 line\n", False)
    assert run("cat", "a") == (0, "kept", False)
    assert run("cat", "missing") == (1, "", True)
