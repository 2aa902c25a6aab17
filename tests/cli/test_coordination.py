import json
import signal
import subprocess
import sys

import pytest

from scratchpad import Scratchpad
from scratchpad.cli.demo_team import Write, count


@pytest.fixture
def ann(db_path):
    with Scratchpad.open(db_path, project="default", author="ann") as pads:
        yield pads


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_watch_follows_other_processes_until_ctrl_c(cli, ann):
    ann.append("team/a", "before")
    command = [*cli.command, "watch", "team", "--json", "--all-projects"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watch:
        try:
            assert json.loads(watch.stdout.readline())["detail"] == "before"
            ann.append("elsewhere", "not this")
            ann.append("@other/team/a", "after")
            assert json.loads(watch.stdout.readline())["path"] == "@other/team/a"
            watch.send_signal(signal.SIGINT)
            assert watch.communicate(timeout=20) == (b"", b"") and watch.returncode == 130
        finally:
            watch.kill()


def test_the_owner_lists_and_breaks_a_claim(cli, ann):
    ann.claims.take("a")
    assert cli("claims").startswith("a\tann\t")
    assert "claimed by ann" in cli.error(3, "write", "a", stdin=b"text")
    assert cli("claims", "--break", "a") == "a is no longer claimed by ann\n"
    assert cli("claims", "--json") == "[]\n"
    assert "Nobody holds a" in cli.error(1, "claims", "--break", "a")


def test_resume_prints_the_briefing(cli, ann):
    assert cli("resume").startswith("Nothing is stored yet")
    ann.write("plan.md", "- [ ] a \x1b[31mtask")
    assert "plan.md:1 a \\x1b[31mtask" in cli.on_terminal("resume")
    assert json.loads(cli("resume", "--json"))["open_items"][0]["line"] == 1


def test_the_demo_counts_every_write_and_leaves_the_users_store_alone(cli, db_path, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRATCHPAD_DATABASE_URL", f"sqlite://{db_path}")
    monkeypatch.setenv("SCRATCHPAD_DISABLED_TOOLS", "pad_claim")
    shown = cli("demo", "--keep", "kept.db")
    assert "99 writes acknowledged, 99 stored, 0 lost." in shown and "Conflict:" in shown
    assert not db_path.exists() and not (tmp_path / "home").exists()
    with Scratchpad.open(tmp_path / "kept.db", project="demo") as kept:
        assert kept.stat("auth/checks.md").lines == 90
    assert "exists" in cli.error(2, "demo", "--keep", "kept.db")


def test_the_demos_count_notices_a_lost_write(ann, db_path):
    pads = ann.in_project("demo")
    writes = [
        Write("a", pads.append("a", text).version, "ann", "pad_append", text) for text in ("one", "two")
    ]
    assert count(db_path, writes) == (2, [])
    pads.edit("a", "", old_text="one")
    never_stored = Write("b", 1, "ann", "pad_append", "three")
    assert count(db_path, [*writes, never_stored]) == (3, [writes[0], never_stored])
