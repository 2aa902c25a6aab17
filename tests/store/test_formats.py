"""A store of each released format must open whole. For a new format, add one with the same contents."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from scratchpad import Scratchpad
from scratchpad.cli.app import app
from scratchpad.core import health
from scratchpad.core.workspaces import Workspaces
from scratchpad.store.sqlite.schema import current_format


def released(number):
    return lzma.decompress((Path(__file__).parent / f"formats/{number}.db.xz").read_bytes())


def columns_and_indexes(path):
    with closing(sqlite3.connect(path)) as db:
        columns = "SELECT s.name, c.name, c.type, c.pk FROM sqlite_schema s, pragma_table_info(s.name) c"
        indexes = "SELECT s.name, c.name, c.seqno FROM sqlite_schema s, pragma_index_info(s.name) c"
        return {*db.execute(columns), *db.execute(indexes)}


@pytest.mark.parametrize("number", range(1, current_format() + 1))
def test_a_released_store_opens_whole(number, pads, db_path, tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(released(number))
    with Scratchpad.open(old, project="shop", clock=lambda: 1_798_000_000_000) as opened:
        assert health.check(opened).problems == []
        plan = "# Tasks\r\n\r\n- [ ] Check the retry limits\r\n"
        assert opened.read("auth/plan.md", version=1).text == plan
        assert opened.read("auth/plan.md").text == plan.replace("[ ]", "[x]") + "明天檢查快取"
        assert [block.author for block in opened.blocks("auth/plan.md")] == ["lead", "scout"]
        assert opened.read("auth/long.md", start_line=1501, end_line=1501).text == "line 1500\n"
        for query in ("retries", "快取"):
            assert [hit.path for hit in opened.search(query).items] == ["auth/plan.md"]
        if number > 1:  # Its layout is in pages.
            assert opened.read("auth/pages.md").text == ("." * 999 + "\n") * 1000
        assert opened.read(opened.restore("auth/draft").path).text == "gone"
        assert [entry.text for entry in opened.logs.read("@~bob/events").items] == ["started"]
        assert [workspace.task for workspace in Workspaces(opened.handle).list()] == ["Fix login"]
    assert columns_and_indexes(old) == columns_and_indexes(db_path)


@pytest.mark.parametrize(
    "command", ["ls", "doctor", "import notes --dry-run", "sync --cloud-dir notes --dry-run"]
)
def test_a_command_that_changes_nothing_leaves_an_older_store_as_it_is(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    Path("notes/a.md").write_text("a line\n" * 100_000)
    Path("old.db").write_bytes(released(1))
    result = CliRunner().invoke(app, [*command.split(), "--db-path", "old.db"])
    assert result.exit_code == 0, result.output
    assert Path("old.db").read_bytes() == released(1) and not list(tmp_path.glob("*.backup"))
