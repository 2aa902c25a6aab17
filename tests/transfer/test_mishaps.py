"""Busy writers, sudden deaths and full disks."""

import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.stores import python
from support.transfer import audit, bring, command, files_in, results, texts

from scratchpad import Scratchpad
from scratchpad.transfer.exporting import export
from scratchpad.transfer.syncing import sync

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")

WRITER = """
import itertools, os, sys
from scratchpad import Scratchpad
pads = Scratchpad.open(sys.argv[1], project="default")
print(flush=True)
with open(sys.argv[2], "ab", buffering=0) as acknowledged:
    for number in itertools.count():
        pads.append("count.md", str(number))
        acknowledged.write(b".")
"""

KILLED = """
import os, signal, sys
from scratchpad.cli import main
calls_left, name = int(sys.argv.pop(1)), sys.argv.pop(1)
def count(frame, event, _):
    global calls_left
    if frame.f_code.co_name == name and not (calls_left := calls_left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
sys.settrace(count)
main()
"""


def killed_at(function, call, *arguments):
    with python(KILLED, call, function, *arguments) as process:
        assert process.wait(60) == -9


def is_sound(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def on_a_full_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for number in range(150):
        (folder / f"{number}.md").write_bytes(f"note {number}\n".encode() * 300)
    return folder


def test_snapshots_taken_under_a_flat_out_writer_hold_every_acknowledged_write(pads, db_path, tmp_path):
    cloud, acknowledged = tmp_path / "cloud", tmp_path / "acknowledged"
    acknowledged.touch()
    with python(WRITER, db_path, acknowledged) as writer:
        writer.stdout.readline()
        taken = []
        while len(taken) < 20:
            before = acknowledged.stat().st_size
            if name := sync(pads.handle, cloud, keep=20).published:
                taken.append((cloud / name, before))
            assert writer.poll() is None
    for path, before in taken:
        assert is_sound(path)
        with Scratchpad.open(path, project="default") as snapshot:
            lines = texts(snapshot).get("count.md", "").split()
        assert lines[:before] == list(map(str, range(before)))
    assert before


def test_exports_to_one_folder_take_turns(pads, folder, tmp_path):
    bring(pads, folder)
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(export, pads.handle, tmp_path / "out") for _ in range(2)]
    assert sorted(run.result().written for run in runs) == [0, 150]
    assert files_in(tmp_path / "out/default") == files_in(folder)


@posix_only
def test_a_killed_import_can_be_run_again(store, folder, tmp_path):
    killed_at("graft", 120, "import", folder, "--db-path", tmp_path / "a.db", "--project", "default")
    assert results(bring(a := store("a"), folder)) == {"unchanged": 100, "added": 50}
    assert {path: text.encode() for path, text in texts(a).items()} == files_in(folder)


@posix_only
def test_a_killed_export_can_be_run_again(pads, db_path, folder, tmp_path):
    bring(pads, folder)
    killed_at("_write", 50, "export", tmp_path / "out", "--db-path", db_path)
    assert export(pads.handle, tmp_path / "out").written == 101
    assert files_in(tmp_path / "out/default") == files_in(folder)


@posix_only
@pytest.mark.parametrize(("function", "call"), [("graft", 120), ("remember", 1), ("_checksum", 3)])
def test_a_killed_sync_harms_nothing(store, folder, tmp_path, function, call):
    a, b, cloud = store("a"), store("b"), tmp_path / "cloud"
    sync(b.handle, cloud)
    b.write("own.md", "text")
    bring(a, folder)
    sync(a.handle, cloud)
    before = files_in(cloud)
    killed_at(function, call, "sync", "--cloud-dir", cloud, "--keep", 1, "--db-path", tmp_path / "b.db")
    assert {name: data for name, data in files_in(cloud).items() if name.endswith(".db")} == before
    sync(b.handle, cloud, keep=1)
    sync(a.handle, cloud, keep=1)
    audit(b)
    assert texts(a) == texts(b) and len(texts(a)) == 151
    assert len(files_in(cloud)) == 2


@posix_only
def test_a_full_disk_harms_nothing(store, folder, tmp_path):
    path, cloud = tmp_path / "a.db", tmp_path / "cloud"
    with store("a") as a:
        a.write("own.md", "text")
        sync(a.handle, cloud)
    assert "disk" in command("import", folder, "--db-path", path, code=4, preexec_fn=on_a_full_disk)
    with store("a") as a:
        bring(a, folder)
        a.write("large.md", "x" * 400_000)
    before = files_in(cloud)
    arguments = "sync", "--cloud-dir", cloud, "--keep", 1, "--db-path", path
    assert "disk" in command(*arguments, code=4, preexec_fn=on_a_full_disk)
    refusal = command("export", tmp_path / "out", "--db-path", path, code=6, preexec_fn=on_a_full_disk)
    assert f"The export to {tmp_path / 'out'} stopped: File too large. Fix that" in refusal
    assert files_in(cloud) == before
    assert is_sound(path) and len(texts(store("a"))) == 152
