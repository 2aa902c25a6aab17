import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from scratchpad import Limits, Scratchpad, StoreBusyError
from scratchpad.core.places.projects import project_of_folder
from scratchpad.store.tables import PROJECT_KEYS

URL = "https://example.invalid/team/app.git"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    subprocess.run(
        ["git", *identity, *arguments], cwd=folder, env=environment, check=True, capture_output=True
    )


def commit(folder):
    git(folder, "commit", "--allow-empty", "-m", f"in {folder}")


def init(name, *options, commits=1):
    folder = Path(name).absolute()
    folder.mkdir(parents=True)
    git(folder, "init", *options)
    for _ in range(commits):
        commit(folder)
    return folder


def clone(source, name, *options, url=None):
    """With `url`, the clone is left as if it had come from there."""
    git(".", "clone", *options, source.as_uri(), name)
    if url:
        git(name, "remote", "set-url", "origin", url)
    return Path(name).absolute()


def facts(pads):
    return {row.fact for row in pads.handle.read(lambda session: session.tx.scan(PROJECT_KEYS))}


@pytest.fixture
def project(pads):
    return lambda folder: project_of_folder(pads.handle, Path(folder))


def test_outside_a_repository_is_the_default_project(project, tmp_path):
    (tmp_path / "stray").mkdir()
    (tmp_path / "stray/.git").write_bytes(b"not a pointer \0\xff")
    assert [project(name) for name in (".", "stray", "missing")] == ["default"] * 3


def test_subfolders_links_worktrees_and_clones_are_one_project(any_pads):
    app = init("app", commits=2)
    (app / "src/deep").mkdir(parents=True)
    Path("link").symlink_to(app / "src")
    git(app, "worktree", "add", "../tree")
    folders = [
        Path("tree"),
        app / "src/deep",
        Path("link"),
        app / ".git/refs",
        app,
        clone(app, "copy", url=URL),
    ]
    folders.append(clone(app, "shallow", "--depth=1"))
    assert [project_of_folder(any_pads.handle, folder) for folder in folders] == ["app"] * 7


@pytest.mark.parametrize(
    "url",
    [
        "git@example.invalid:team/app",
        "ssh://git@example.invalid:2222/team/app.git/",
        "https://user:secret@Example.invalid/Team/app",
    ],
)
def test_a_shallow_clone_is_known_by_its_remote_however_it_is_spelt(project, pads, url):
    app = init("app", commits=2)
    assert project(app) == "app"
    git(app, "remote", "add", "origin", URL)
    assert project(clone(app, "shallow", "--depth=1", url=url)) == "app"
    assert not any("secret" in fact or "example" in fact for fact in facts(pads))


def test_a_project_survives_a_move_a_first_commit_and_changes_of_remote(project):
    app = init("app", commits=0)
    assert project(app) == "app"
    moved = app.rename("moved").absolute()
    assert project(moved) == "app"
    commit(moved)
    assert project(moved) == "app"
    for change in (["add", "origin", URL], ["set-url", "origin", URL + "2"]):
        git(moved, "remote", *change)
        assert project(moved) == "app"
    shutil.copytree(moved, "other-disk")
    shutil.rmtree(moved)
    assert project("other-disk") == "app"


@pytest.mark.parametrize("read_only", [False, True])
def test_a_clone_joins_a_repository_last_seen_without_commits(project, pads, read_only):
    app = init("app", commits=0)
    assert project(app) == "app"
    commit(app)
    assert project_of_folder(pads.view(read_only=read_only).handle, clone(app, "copy", url=URL)) == "app"


def test_unrelated_repositories_with_one_name_are_two(project):
    folders = [init("a/app"), init("b/app"), init("c/App", commits=0)]
    assert [project(folder) for folder in folders * 2] == ["app", "app-2", "App-3"] * 2


@pytest.mark.parametrize("options", [[], ["--template="]])
def test_a_new_repository_in_the_place_of_a_deleted_one_is_another(project, options):
    assert project(init("app", *options, commits=0)) == "app"
    shutil.rmtree("app")
    assert project(init("app", *options, commits=0)) == "app-2"


def test_merging_in_another_repository_does_not_join_the_two(project):
    library, app = init("library"), init("app")
    git(app, "remote", "add", "vendor", str(library))
    git(app, "fetch", "vendor", "HEAD")
    git(app, "merge", "--allow-unrelated-histories", "-m", "vendor", "FETCH_HEAD")
    assert [project(app), project(library), project(init("app/nested"))] == ["app", "library", "nested"]


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("default", "default-2"),
        (".dotfiles", "dotfiles"),
        ("~agent", "agent"),
        ("...", "project"),
        ("two\nlines: 100%", "two-lines: 100%"),
        ("cafe\u0301 筆記", "café 筆記"),
        ("x" * 200, "x" * 64),
    ],
)
def test_any_folder_gives_a_valid_name(project, pads, folder, name):
    app = init(folder)
    assert project(app) == project(app) == pads.in_project(name).caller.project == name


@pytest.mark.parametrize("commits", [0, 1])
def test_a_known_repository_needs_neither_git_nor_a_write(project, pads, monkeypatch, commits):
    app = init("app", commits=commits)
    assert project(app) == "app"
    monkeypatch.delattr(subprocess, "run")
    monkeypatch.setattr(pads.handle.store, "write", None)
    assert project(app) == "app"


def test_the_repository_is_left_as_it_was(project):
    app = init("app")
    before = {path: path.stat().st_mtime_ns for path in app.rglob("*")}
    project(app)
    assert {path: path.stat().st_mtime_ns for path in app.rglob("*")} == before


def test_without_git_a_repository_is_known_and_learnt_later(project, monkeypatch):
    app = init("app")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert project(app) == project(app) == "app"
    assert project(clone(app, "copy", url=URL)) == "app"


def test_a_git_hooks_variables_do_not_mislead(project, monkeypatch):
    first, second = init("first"), init("second")
    for name in ("GIT_DIR", "GIT_COMMON_DIR"):
        monkeypatch.setenv(name, str(first / ".git"))
    assert [project(first), project(second)] == ["first", "second"]


def test_a_read_only_caller_gets_the_same_answers_and_records_nothing(project, pads):
    app = init("app")
    project(app)
    before, reader = facts(pads), pads.view(read_only=True).handle
    assert project_of_folder(reader, clone(app, "copy")) == "app"
    assert project_of_folder(reader, init("other/app")) == "app-2"
    assert facts(pads) == before


def test_a_locked_store_stops_only_a_new_repository(project, db_path):
    app = init("app")
    project(app)
    git(app, "remote", "add", "origin", URL)
    with (
        Scratchpad.open(db_path, project="default", limits=Limits(lock_wait_seconds=0.05)) as pads,
        closing(sqlite3.connect(db_path)) as writer,
    ):
        writer.execute("BEGIN IMMEDIATE")
        assert project_of_folder(pads.handle, app) == "app"
        assert project_of_folder(pads.handle, clone(app, "copy")) == "app"
        with pytest.raises(StoreBusyError):
            project_of_folder(pads.handle, init("new"))


def test_processes_that_start_at_once_agree(db_path):
    first, second = init("a/app"), init("b/app")
    folders = [first, second, clone(first, "c/app", url=URL), second, first, second]
    code = "import sys, scratchpad; print(scratchpad.Scratchpad.open(sys.argv[1]).caller.project)"
    command = [sys.executable, "-c", code, db_path]
    processes = [
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) for folder in folders
    ]
    names = [process.communicate()[0].strip() for process in processes]
    assert names in (["app", "app-2"] * 3, ["app-2", "app"] * 3)


def test_another_machine_shares_only_the_root_and_the_remote(project, pads):
    app = init("app")
    git(app, "remote", "add", "origin", URL)
    project(app)
    with Scratchpad.open("elsewhere.db", project="default") as elsewhere:
        project_of_folder(elsewhere.handle, clone(app, "copy", url="git@example.invalid:team/app.git"))
        shared = facts(pads) & facts(elsewhere)
    assert sorted(fact.partition(":")[0] for fact in shared) == ["remote", "root"]
