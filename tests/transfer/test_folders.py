"""Plain folders in, and exports out and in again."""

import os
import re
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.transfer import bring, command, entries, files_in, notes, results, texts

from scratchpad import ConflictError, InvalidInputError
from scratchpad.core.upkeep import purging
from scratchpad.core.users import removal
from scratchpad.core.workspaces import Workspaces
from scratchpad.transfer import manifest
from scratchpad.transfer.exporting import export
from scratchpad.transfer.file_names import FileNames


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def test_text_files_come_exactly_and_the_others_are_named(pads, out):
    good = {"a/crlf.md": b"\xef\xbb\xbfone\r\n", "@b.txt": b"", "e\u0301.md": b"x"}
    put(out, {**good, "latin.txt": b"\ncaf\xe9", "photo.png": b"\0", ".git/config": b"secret"})
    report = bring(pads, out)
    assert texts(pads) == {"a/crlf.md": "\ufeffone\r\n", "@default/@b.txt": "", "é.md": "x"}
    assert results(report) == {"added": 3, "skipped": 3}
    assert "latin.txt: Skipped: It is not UTF-8: line 2" in notes(report)


@pytest.mark.skipif(os.name != "posix", reason="needs links and odd names")
def test_links_pipes_and_impossible_names_are_skipped(pads, out, tmp_path):
    put(tmp_path, {"outside/secret": b"x", "out/line\nbreak": b"x"})
    (out / "link").symlink_to(tmp_path / "outside")
    os.mkfifo(out / "pipe")
    assert results(bring(pads, out)) == {"skipped": 3}


def test_the_store_in_an_imported_folder_is_not_opened(pads, tmp_path):
    pads.handle.store.compact()  # An empty WAL would pass for an empty text.
    assert "store.db: Skipped: It is part of a database" in notes(bring(pads, tmp_path))
    assert texts(pads) == {}


def test_a_database_in_a_folder_is_named_as_one(pads, samples):
    assert "files.db: Skipped: It is a database. Import it by" in notes(bring(pads, samples))


def test_a_pad_follows_its_file_there_and_back(pads, out):
    pads.write("plan.md", "one")
    for number, text in enumerate(["one", "two", "one", "two"]):
        put(out, {"plan.md": text.encode()})
        assert results(bring(pads, out)) == {"updated" if number else "unchanged": 1}
        assert texts(pads) == {"plan.md": text}
    pads.delete("plan.md")
    (out / "plan.md").touch()
    bring(pads, out)
    assert texts(pads) == {}


def test_an_export_gives_the_same_pads(store, out):
    a, b = store("a"), store("b")
    for path in "a", "a/b", "A/B", "CON.md", "what?:", "@shop/.git/config", "@~bot/x", "長" * 400:
        a.write(path, f"{path}\r\n", author="ana")
    a.append("a", "a block", author="bo")
    a.logs.append("run", "started")
    a.view(tenant="ana").write("hers.md", "private")
    Workspaces(a.handle).start("Fix the tide", 3)
    export(a.handle, out)
    assert (out / "default/_CON.md").read_bytes() == b"CON.md\r\n"
    bring(b, out)
    assert (b.list(all_projects=True), texts(b), b.blocks("a")) == (
        a.list(all_projects=True),
        texts(a),
        a.blocks("a"),
    )
    assert (b.logs.read("run"), Workspaces(b.handle).list()) == (
        a.logs.read("run"),
        Workspaces(a.handle).list(),
    )
    assert texts(b.view(tenant="ana")) == {"hers.md": "private"}
    assert set(results(bring(a, out))) == {"unchanged"}


def test_a_file_edited_by_hand_is_the_next_version(pads, out):
    pads.append("plan.md", "one", author="ana")
    pads.append("plan.md", "two", author="bo")
    export(pads.handle, out)
    for version, text in (3, "one!\ntwo"), (4, "one!!\ntwo"):
        put(out, {"default/plan.md": text.encode(), "default/new.md": b"added"})
        bring(pads, out)
        assert texts(pads) == {"plan.md": text, "new.md": "added"}
        assert pads.stat("plan.md").version == version
    assert [block.author for block in pads.blocks("plan.md")] == ["ana", "bo"]
    assert export(pads.handle, out).written == 0


def test_an_old_export_revives_nothing(pads, clock, out):
    pads.write("gone.md", "old")
    pads.logs.append("run", "old")
    export(pads.handle, out)
    pads.delete("gone.md")
    pads.logs.delete("run")
    clock.advance(days=90)
    for number in range(64):
        pads.write("other.md", str(number), overwrite=True)
    bring(pads, out)
    assert (list(texts(pads)), entries(pads)) == (["other.md"], {})


def test_exporting_again_touches_only_its_own_files(pads, out):
    for name in "edited", "changed", "theirs", "old/deleted":
        pads.write(name, "first")
    put(out, {"default/theirs": b"not ours"})
    export(pads.handle, out)
    put(out, {"default/edited": b"by hand"})
    pads.write("changed", "second", overwrite=True)
    pads.delete("old/deleted")
    export(pads.handle, out)
    assert files_in(out / "default") == {
        "changed": b"second",
        "edited": b"by hand",
        "edited (2)": b"first",
        "theirs": b"not ours",
        "theirs (2)": b"first",
    }


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_nothing_leads_out_of_the_folder(store, out, tmp_path):
    a, b = store("a"), store("b")
    a.write("plan.md", "text")
    put(tmp_path, {"outside/plan.md": b"text", "out/keep": b""})
    (out / "default").symlink_to(tmp_path / "outside")
    export(a.handle, out)
    listing = out / manifest.NAME
    listing.write_bytes(listing.read_bytes().replace(b"default (2)/plan.md", b"../outside/plan.md"))
    assert "outside the folder" in notes(bring(b, out))
    export(a.handle, out)
    assert files_in(tmp_path / "outside") == {"plan.md": b"text"}


def test_a_damaged_manifest_changes_nothing(store, out):
    a, b = store("a"), store("b")
    a.write("plan.md", "text")
    export(a.handle, out)
    listing = out / manifest.NAME
    whole = listing.read_bytes()
    listing.write_bytes(whole + b'{"pad": {"fi')
    with pytest.raises(InvalidInputError, match=r"Line \d+ .* is damaged"):
        bring(b, out)
    assert texts(b) == {}
    listing.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n"))
    bring(b, out)
    assert texts(b) == texts(a)


@pytest.mark.parametrize("start", [b"", b"\r\n"])
def test_a_manifest_of_a_newer_format_is_refused(pads, out, start):
    put(out, {manifest.NAME: start + b'{"export": {"format": 2}}\n'})
    with pytest.raises(InvalidInputError, match="Upgrade"):
        bring(pads, out)


def test_a_folder_that_cannot_be_made_is_explained(pads, db_path, out):
    out.write_text("a file")
    refusal = command("export", out / "inside", "--db-path", db_path, code=6)
    assert f"The export to {out / 'inside'} stopped" in refusal and "Errno" not in refusal


def test_numbering_many_files_of_one_name_does_not_start_over_for_each(monkeypatch):
    names, asked = FileNames(lambda _: True), []
    given_as = names.given_as
    monkeypatch.setattr(names, "given_as", lambda path: asked.append(path) or given_as(path))
    paths = [names.take(["p", f"{number:0100}", "a.md"], lambda _: True) for number in range(200)]
    assert paths == ["p/a.md", *(f"p/a ({number}).md" for number in range(2, 201))]
    assert len(asked) < 3 * len(paths)


_AWKWARD = [
    "a",
    "A",
    "a.",
    "a ",
    "é",
    "e\u0301",
    "nul",
    "COM1.txt",
    "a:b",
    "a\\..",
    "ß",
    "ss",
    "x" * 300,
    ".git",
]


@settings(max_examples=100)
@given(
    st.lists(st.lists(st.sampled_from(_AWKWARD) | st.text(min_size=1), min_size=1, max_size=5), max_size=12)
)
@example([[".."], ["..", "x"], ["ı"], ["I"]])
def test_file_names_are_safe_and_distinct_everywhere(paths):
    names = FileNames(lambda _: True)
    given_out = [names.take(segments, lambda _: True) for segments in paths]
    folded = [unicodedata.normalize("NFC", name).upper() for name in given_out]
    assert len(set(folded)) == len(folded)
    for name in folded:
        assert not any(other.startswith(name + "/") for other in folded)
    for name in given_out:
        assert len(name) < 260
        for part in name.split("/"):
            assert not re.search(r'[<>:"\\|?*\0-\x1f]|[. ]$|^(nul|com1)(\.|$)|^\.git$', part, re.IGNORECASE)


def test_the_command_exports(pads, db_path, out):
    pads.write("plan.md", "text")
    assert "pads: 1 (1 written, 0 unchanged)" in command("export", out, "--db-path", db_path)
    assert "not a folder" in command("export", out / "default/plan.md", "--db-path", db_path, code=2)


@pytest.mark.parametrize("add", [lambda a: a.append("plan.md", "two"), lambda a: a.logs.append("run", "two")])
def test_an_export_is_not_replaced_by_a_store_that_lacks_its_text(store, out, add):
    a, behind, empty = store("a"), store("behind"), store("empty")
    a.write("plan.md", "one")
    export(a.handle, out)
    bring(behind, out)
    add(a)
    export(a.handle, out)
    before = files_in(out)
    for pads in empty, behind:
        with pytest.raises(ConflictError, match="Import that folder first"):
            export(pads.handle, out)
        assert files_in(out) == before
    bring(behind, out)
    behind.write("plan.md", "three", overwrite=True)
    export(behind.handle, out)
    assert files_in(out / "default") == {"plan.md": b"three"}


def test_exporting_again_removes_what_was_purged(pads, out):
    for each in pads, pads.view(tenant="ana"):
        each.write("secret.md", "hunter2")
        each.logs.append("secret.md", "hunter2")
    export(pads.handle, out)
    purging.purge_path(pads, "secret.md")
    removal.purge_user(pads, "ana")
    export(pads.handle, out)
    assert b"hunter2" not in b"".join(files_in(out).values())


def test_a_persons_copy_of_a_pad_never_becomes_the_exports(pads, out):
    put(out, {"default/plan.md": b"one"})
    for text in "one", "one", "two":
        pads.write("plan.md", text, overwrite=True)
        export(pads.handle, out)
    assert files_in(out / "default") == {"plan.md": b"one", "plan (2).md": b"two"}


def test_a_new_file_that_differs_only_in_case_comes_in(pads, out):
    pads.write("plan.md", "one")
    export(pads.handle, out)
    if (out / "default/PLAN.md").exists():
        pytest.skip("needs a disk that tells case apart")
    put(out, {"default/PLAN.md": b"two"})
    bring(pads, out / manifest.NAME)
    assert texts(pads) == {"plan.md": "one", "PLAN.md": "two"}


def test_an_edited_file_outlives_its_pad(pads, out):
    pads.write("plan.md", "one")
    export(pads.handle, out)
    put(out, {"default/plan.md": b"by hand"})
    pads.delete("plan.md")
    export(pads.handle, out)
    bring(pads, out)
    assert texts(pads) == {"plan.md": "by hand"}
