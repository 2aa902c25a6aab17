import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from scratchpad.cli.app import app
from scratchpad.cli.clients import setup
from scratchpad.cli.clients.catalog import CLIENTS
from scratchpad.cli.clients.files import ConfigFile

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh, modes or symbolic links")

COMMENTED = {
    "vscode": '// mine\n{\n\t"servers": {\n\t\t"o": {"url": "http://o/*"}, // why\n\t},\n\t/* end */\n}\n',
    "gemini": '{\n    "theme": "夜" // dark\n    ,"mcpServers": {}\n}',
    "codex": '# mine\nmodel = "m" # why\n\n[mcp_servers.o]\ncommand = "o"\n\n# the screen\n[tui]\na = 1\n',
}
SECRET_URL = "postgresql://me:hunter2@db.example/pads"


@pytest.fixture(autouse=True)
def no_clients(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME", "VSCODE_PORTABLE", "VSCODE_APPDATA", "UV"):
        monkeypatch.delenv(name, raising=False)


def install(*args, code=0):
    done = CliRunner().invoke(app, ["install", *map(str, args)])
    assert done.exit_code == code, done.output
    return done.output


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def config(client):
    return CLIENTS[client].config_path()


def entry(client):
    return ConfigFile(config(client)).get([CLIENTS[client].servers_key, "scratchpad"])


def claude_settings():
    return CLIENTS["claude-code"].hooks_path()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_is_set_up_once_and_taken_down(client):
    assert f"Added scratchpad to {config(client)}" in install(client)
    first = config(client).read_bytes()
    assert "Already up to date" in install(client)
    assert config(client).read_bytes() == first
    assert [(each.client, each.problem) for each in setup.survey() if each.is_set_up] == [(client, None)]
    assert "Removed" in install(client, "--uninstall")
    assert "There is no" in install(client, "--uninstall")
    assert not any(each.is_set_up or each.hooks for each in setup.survey())


@pytest.mark.anyio
async def test_the_entry_works_from_any_folder_with_no_environment(tmp_path, monkeypatch, pads):
    monkeypatch.setenv("SCRATCHPAD_AUTHOR", "me")
    install("codex", "--db-path", "store.db", "--project", "shop")
    saved(tmp_path / "elsewhere/click.py", "raise SystemExit('a module of the project was imported')")
    launch = {key: entry("codex")[key] for key in ("command", "args", "env")}
    async with Client(StdioServerParameters(**launch, cwd=tmp_path / "elsewhere")) as client:
        await client.call_tool("pad_write", {"path": "a.md", "content": "text"})
    assert [change.author for change in pads.history("@shop/a.md")] == ["me"]


@pytest.mark.parametrize("client", COMMENTED)
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_everything_else_in_the_file_is_kept(client, bom, newline):
    original = (bom + COMMENTED[client].replace("\n", newline)).encode()
    path = saved(config(client), original)
    install(client)
    assert "Updated" in install(client, "--toolsets", "core, think", "--read-only")
    assert entry(client)["args"][-4:] == ["serve", "--toolsets", "core,think", "--read-only"]
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(newline.encode())
    install(client, "--uninstall")
    assert path.read_bytes().rstrip() == original.rstrip()


@pytest.mark.parametrize("text", ["", " \n", "\ufeff", "// nothing yet"])
def test_a_file_without_a_value_is_filled(text):
    path = saved(config("cursor"), text)
    install("cursor")
    assert entry("cursor")["args"][-1] == "serve"
    assert path.read_text(encoding="utf-8").startswith(text.strip())


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", b'{"a": 1\n"b": 2}', "line 2"),
        ("cursor", b"[]", "top level"),
        ("cursor", b'{"mcpServers": []}', "mcpServers must be"),
        ("cursor", "{}".encode("utf-16"), "UTF-8"),
        ("cursor", b"[" * 100_000, "recursion"),
        ("codex", b"model = ", "Invalid value"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_parsed_is_untouched(client, content, cause):
    path = saved(config(client), content)
    assert cause in install(client, code=2)
    assert cause in install(client, "--uninstall", code=2)
    assert path.read_bytes() == content
    assert any(cause in (each.problem or "") for each in setup.survey())


def test_broken_settings_stop_the_server_being_added_too():
    saved(claude_settings(), '{"hooks": {"PreToolUse": {}}}')
    assert "hooks.PreToolUse must be a list" in install("claude-code", code=2)
    assert not config("claude-code").exists()


def test_another_server_of_the_same_name_is_replaced_only_by_force():
    other = {"command": "npx", "args": ["scratchpad-mcp"], "env": {"THEIRS": "1"}}
    saved(config("cursor"), json.dumps({"mcpServers": {"scratchpad": other}}))
    assert "--force" in install("cursor", code=3)
    assert "Left the other" in install("cursor", "--uninstall")
    assert entry("cursor") == other
    assert "Replaced the other" in install("cursor", "--force")
    assert "THEIRS" not in config("cursor").read_text()


def test_an_update_keeps_what_the_user_added_to_the_entry(monkeypatch, db_path):
    path = saved(
        config("codex"),
        '[mcp_servers.scratchpad]\ncommand = "scratchpad"\nargs = ["serve"]\ntool_timeout_sec = 5 # short\n'
        'env = { MINE = "1", SCRATCHPAD_DATABASE_URL = "postgresql://old/db" }\n',
    )
    monkeypatch.setenv("SCRATCHPAD_DB_PATH", str(db_path))
    install("codex")
    assert "tool_timeout_sec = 5 # short" in path.read_text()
    assert entry("codex")["env"] == {"MINE": "1", "SCRATCHPAD_DB_PATH": str(db_path)}


@posix_only
def test_a_linked_file_keeps_its_link_and_mode(tmp_path):
    real = saved(tmp_path / "dotfiles/mcp.json", "{}")
    real.chmod(0o640)
    config("cursor").parent.mkdir(parents=True)
    config("cursor").symlink_to(real)
    install("cursor")
    assert config("cursor").is_symlink()
    assert (real.stat().st_mode & 0o777, list(real.parent.iterdir())) == (0o640, [real])
    assert "scratchpad" in real.read_text()


def test_print_changes_nothing(tmp_path):
    printed = CliRunner().invoke(app, ["install", "codex", "--print"]).stdout
    assert tomllib.loads(printed)["mcp_servers"]["scratchpad"]["args"][-1] == "serve"
    assert "SubagentStart" in install("claude-code", "--print")
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    "options",
    [["--toolsets", "cor"], ["--db-path", SECRET_URL], ["--project", "a/b"], ["--print", "--uninstall"]],
)
def test_a_bad_option_changes_nothing(tmp_path, options):
    assert "hunter2" not in install("claude-code", *options, code=2)
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("url", [SECRET_URL, "postgresql://db.example/pads?sslmode=require&password=hunter2"])
def test_secrets_are_neither_shown_nor_saved(client, url, monkeypatch, tmp_path):
    monkeypatch.setenv("SCRATCHPAD_DATABASE_URL", url)
    monkeypatch.setenv("SCRATCHPAD_MODEL", "openai:small")
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    said = install(client, "--print") + install(client)
    assert "SCRATCHPAD_DATABASE_URL holds a secret" in said
    assert "SCRATCHPAD_DATABASE_URL" in config(client).read_text()
    assert "hunter2" not in said + "".join(file.read_text() for file in tmp_path.rglob("*") if file.is_file())


def test_hooks_of_others_are_kept():
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint 'scratchpad hook"}]}
    original = json.dumps({"hooks": {"PreToolUse": [theirs], "Stop": [theirs]}, "model": "m"}, indent=2)
    path = saved(claude_settings(), original)
    assert "PreToolUse: signs" in install("claude-code")
    install("claude-code", "--project", "shop")
    hooks = json.loads(path.read_text())["hooks"]
    assert {event: len(groups) for event, groups in hooks.items()} == {
        "PreToolUse": 2,
        "Stop": 1,
        "SessionStart": 1,
        "SubagentStart": 1,
    }
    install("claude-code", "--uninstall")
    assert path.read_text() == original


def test_our_hook_leaves_a_group_that_it_shares():
    theirs = {"type": "command", "command": "date"}
    group = {"hooks": [{"type": "command", "command": "scratchpad hook"}, theirs]}
    path = saved(claude_settings(), json.dumps({"hooks": {"SessionStart": [group]}}))
    install("claude-code", "--uninstall")
    assert json.loads(path.read_text()) == {"hooks": {"SessionStart": [{"hooks": [theirs]}]}}


@posix_only
def test_the_hook_command_survives_the_shell_and_a_removed_installation(cli, tmp_path, monkeypatch):
    odd = tmp_path / """it's "a" $HOME `folder`"""
    monkeypatch.setenv("SCRATCHPAD_DB_PATH", str(odd / "store.db"))
    cli("write", "plan.md", stdin=b"- [ ] ship\n")
    odd.joinpath("venv").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(odd / "venv" / Path(sys.executable).relative_to(sys.prefix)))
    install("claude-code")
    command = json.loads(claude_settings().read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    def run():
        event = b'{"hook_event_name": "SessionStart"}'
        return subprocess.run(
            command, shell=True, env={}, input=event, capture_output=True, check=True
        ).stdout

    assert b"plan.md:1 ship" in run()
    odd.joinpath("venv").unlink()
    assert run() == b""


def test_a_survey_notices_a_command_that_is_gone(tmp_path):
    gone = {"command": str(tmp_path / "scratchpad"), "args": ["serve"]}
    saved(config("cursor"), json.dumps({"mcpServers": {"scratchpad": gone}}))
    assert ["is gone" in each.problem for each in setup.survey() if each.is_set_up] == [True]


@posix_only
def test_the_clients_own_command_is_used_and_its_refusal_stands(tmp_path):
    program = saved(tmp_path / "bin/claude", "#!/bin/sh\necho blocked by policy >&2; exit 1")
    program.chmod(0o755)
    assert "`claude mcp add-json` failed: blocked by policy" in install("claude-code", code=6)
    assert not config("claude-code").exists()
    assert not claude_settings().exists()


@pytest.mark.parametrize(
    ("client", "platform", "variable", "expected"),
    [
        ("claude-code", "linux", None, "home/.claude.json"),
        ("claude-code", "linux", "CLAUDE_CONFIG_DIR", "set/.claude.json"),
        ("codex", "linux", "CODEX_HOME", "set/config.toml"),
        ("gemini", "linux", "GEMINI_CLI_HOME", "set/.gemini/settings.json"),
        ("vscode", "linux", "XDG_CONFIG_HOME", "set/Code/User/mcp.json"),
        ("vscode", "darwin", None, "home/Library/Application Support/Code/User/mcp.json"),
        ("vscode", "win32", "APPDATA", "set/Code/User/mcp.json"),
        ("claude-desktop", "win32", "APPDATA", "set/Claude/claude_desktop_config.json"),
        (
            "claude-desktop",
            "win32",
            "LOCALAPPDATA",
            "set/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
    ],
)
def test_each_file_is_where_its_client_looks(client, platform, variable, expected, monkeypatch, tmp_path):
    (tmp_path / expected).parent.mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        if variable:
            patch.setenv(variable, str(tmp_path / "set"))
        assert config(client) == tmp_path / expected


def test_a_checkout_is_started_through_its_script(tmp_path, monkeypatch):
    script = saved(tmp_path / "scripts/run", "")
    monkeypatch.setattr(sys, "prefix", str(saved(tmp_path / ".venv/checkout", "").parent))
    install("cursor")
    assert (entry("cursor")["command"], entry("cursor")["args"]) == (str(script), ["serve"])
    assert "Already" in install("cursor")


@posix_only
def test_an_environment_in_a_cache_is_not_relied_on(tmp_path, monkeypatch):
    saved(tmp_path / "cache/CACHEDIR.TAG", "")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "cache/archive-v0/abc"))
    assert "pipx install" in install("cursor", code=2)
    saved(tmp_path / "bin/uv", "").chmod(0o755)
    install("cursor")
    assert entry("cursor")["command"] == str(tmp_path / "bin/uv")
    assert entry("cursor")["args"][-2:] == ["scratchpad", "serve"]
    install("claude-code")
    hook = json.loads(claude_settings().read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    quick, lasting, _ = hook["command"].split(" || ")
    assert sys.executable in quick
    assert "uv tool run" in lasting


def test_an_older_servers_database_in_the_shell_is_refused_before_it_is_saved(monkeypatch):
    sample = Path(__file__).parents[1] / "transfer/samples/files.db"
    monkeypatch.setenv("SCRATCHPAD_DB_PATH", str(saved(Path("old.db").absolute(), sample.read_bytes())))
    assert "scratchpad import" in install("cursor", code=4)
    assert not config("cursor").exists()


def test_a_toolsets_model_key_is_passed_on_by_name_and_what_is_dropped_is_said(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    saved(
        config("cursor"), json.dumps({"mcpServers": {"scratchpad": {"command": "node", "env": {"OLD": "1"}}}})
    )
    assert "No longer set: OLD" in install("cursor", "--toolsets", "workflows", "--force")
    assert "OPENAI_API_KEY" in entry("cursor")["env"] and "secret" not in config("cursor").read_text()


def test_a_file_that_cannot_be_read_is_named():
    (path := CLIENTS["cursor"].config_path()).mkdir(parents=True)
    assert f"{path} cannot be used: it cannot be read" in install("cursor", code=2)
    assert [status.client for status in setup.survey() if status.problem] == ["cursor"]


def test_forwarded_names_that_are_no_list_are_not_spelt_out():
    text = '[mcp_servers.scratchpad]\ncommand = "scratchpad"\nargs = ["serve"]\nenv_vars = "TOKEN"\n'
    path = saved(CLIENTS["codex"].config_path(), text)
    assert "env_vars must be a list" in install("codex", code=2)
    assert path.read_text() == text
