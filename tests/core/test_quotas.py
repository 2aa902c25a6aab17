import subprocess
import sys

import pytest

from scratchpad import LimitError, Limits, NotFoundError
from scratchpad.core.health import totals
from scratchpad.core.workspaces import Which, Workspaces
from scratchpad.store.sql import SqlRows
from scratchpad.store.tables import PadRow

_RACER = """
import sys
from scratchpad import LimitError, Limits, Scratchpad
location, name = sys.argv[1:]
limits = Limits(area_pads=20, area_entries=25, area_bytes=3000)
with Scratchpad.open(location, project="default", limits=limits) as pads:
    print("ready", flush=True)
    input()
    for n in range(15):
        for add, path, text in (
            (pads.write, f"@~files/{name}{n}", ""),
            (pads.logs.append, "@~entries/log", ""),
            (pads.logs.append, "@~bytes/log", "x" * 200),
        ):
            try:
                add(path, text)
                print("stored")
            except LimitError:
                pass
"""


def area(pads, **limits):
    return pads.in_project("~ann").view(limits=Limits(**limits))


def rewrite(pads, path, times, size=1000):
    for number in range(times):
        pads.write(path, chr(0x30 + number) * size, overwrite=True)


@pytest.fixture
def rows_read(monkeypatch):
    rows, scan = [], SqlRows.scan

    def recording(*args, **kwargs):
        rows.extend(found := scan(*args, **kwargs))
        return found

    monkeypatch.setattr(SqlRows, "scan", recording)
    return rows


def test_racing_processes_fill_each_quota_exactly(location, any_pads):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", _RACER, str(location), n], **pipes) for n in "abc"]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 3
    for racer in racers:
        print(file=racer.stdin, flush=True)
    assert sum(racer.communicate(timeout=60)[0].count("stored") for racer in racers) == 20 + 25 + 15
    held = any_pads.projects()
    assert (held["~files"].pads, held["~entries"].log_entries, held["~bytes"].log_bytes) == (20, 25, 3000)


def test_a_check_reads_nothing_of_the_rest_of_the_area(pads, rows_read):
    pads = area(pads, area_bytes=22_000)
    pads.transaction(lambda view: [view.write(f"other/{n}", "x" * 100) for n in range(100)])
    rows_read.clear()
    rewrite(pads, "busy", 30)
    pads.logs.append("log", "entry")
    with pytest.raises(LimitError):
        pads.write("large", "x" * 12_000)
    assert len(pads.history("busy")) < 30
    assert not [row for row in rows_read if isinstance(row, PadRow) and row.path.startswith("other/")]


def test_a_search_for_room_frees_enough_for_the_next_writes_too(pads, rows_read):
    pads = area(pads, area_bytes=64_000, history_versions=1)
    for number in range(100):
        rewrite(pads, f"old/{number}", 2, size=200)
    pads.logs.append("log", "x" * (64_001 - pads.projects()["~ann"].total_bytes))
    rows_read.clear()
    for _ in range(10):
        pads.logs.append("log", "x" * 190)
    assert not [row for row in rows_read if isinstance(row, PadRow) and row.path.startswith("old/")]
    assert len(pads.history("old/0")) == 1
    assert len(pads.history("old/99")) == 2


def test_old_versions_go_first_then_whatever_was_deleted_first(any_pads, clock):
    pads = area(any_pads, area_bytes=10_000, history_versions=1)
    pads.logs.append("first", "x" * 2000)
    pads.logs.delete("first")
    clock.advance(seconds=1)
    pads.write("second", "x" * 2000)
    pads.delete("second")
    rewrite(pads, "busy", 3)
    pads.write("a", "x" * 4000)
    assert len(pads.history("busy")) == 1
    assert pads.projects()["~ann"].history_bytes >= 4000
    pads.write("b", "x" * 2000)
    with pytest.raises(NotFoundError):
        pads.logs.restore("first")
    assert pads.read("second", version=1).text == "x" * 2000


def test_a_refusal_gives_up_no_history(pads):
    pads = area(pads, area_bytes=15_000)
    rewrite(pads, "a", 12)
    with pytest.raises(LimitError):
        pads.write("b", "x" * 9000)
    assert len(pads.history("a")) == 12


def test_deleting_a_file_makes_room_to_write_it_anew(any_pads):
    pads = area(any_pads, area_bytes=5000)
    rewrite(pads, "a", 4)
    with pytest.raises(LimitError):
        pads.write("a", "x" * 3000, overwrite=True)
    pads.delete("a")
    pads.write("a", "x" * 3000)
    assert pads.projects()["~ann"].total_bytes == 3000


def test_restoring_a_log_cannot_pass_the_quota(pads):
    logs = area(pads, area_entries=1).logs
    logs.append("a", "one")
    logs.delete("a")
    logs.append("b", "two")
    with pytest.raises(LimitError):
        logs.restore("a")
    logs.delete("b")
    assert logs.restore("a").entries == 1


@pytest.mark.parametrize(
    "add",
    [
        lambda pads, number: pads.spaces.create(f"n{number}", "d" * 3000),
        lambda pads, number: pads.spaces.create(f"n{number}"),
        lambda pads, number: pads.write(f"empty/{number}", ""),
        lambda pads, number: Workspaces(pads.handle).start("t" * 4000),
        lambda pads, number: Workspaces(pads.handle).update(working_on=f"step {number}"),
        lambda pads, number: Workspaces(pads.handle).complete(summary="s" * 8000),
    ],
)
def test_a_tenants_limit_covers_more_than_the_text_of_pads(pads, add):
    pads = pads.view(limits=Limits(tenant_bytes=8000))
    Workspaces(pads.handle).start("task")
    with pytest.raises(LimitError, match="Quota"):
        [add(pads, number) for number in range(40)]
    assert not list(totals.problems(pads.handle))


def test_the_total_of_spaces_follows_moves_and_shorter_text(any_pads):
    workspaces = Workspaces(any_pads.handle)
    workspace = workspaces.start("task")
    workspaces.write_file(Which(), "a.md", "text")
    workspaces.complete(summary="s" * 5000)
    workspaces.update(Which(workspace.id), working_on="again")
    any_pads.spaces.move("task", "elsewhere")
    any_pads.move("@elsewhere/task/a.md", "other/a.md")
    assert not list(totals.problems(any_pads.handle))
    any_pads.handle.write(lambda session: session.ledgers.set("", space_bytes=0))
    assert "space_bytes should be" in str(list(totals.problems(any_pads.handle)))
    any_pads.handle.write(totals.correct)
    assert not list(totals.problems(any_pads.handle))
