import shlex
import sys
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad.cli.merging import save

TEXT = "one\ntwo\nthree\nfour\n"
EDITOR = """
import sys, pathlib, scratchpad
draft = pathlib.Path(sys.argv[1])
text = draft.read_bytes()
pads = scratchpad.Scratchpad.open()
"""
numbers = count()


@pytest.fixture
def editor(monkeypatch):
    """Set an editor that saves the expression `saved`, and then runs `meanwhile`."""

    def use(saved, meanwhile=""):
        Path("my editor.py").write_text(f"{EDITOR}draft.write_bytes({saved})\n{meanwhile}\n")
        monkeypatch.setenv("VISUAL", f'"{sys.executable}" "my editor.py"')
        monkeypatch.setenv("EDITOR", "not-this-one")

    return use


def drafts():
    return list(Path.home().rglob("drafts/*"))


def test_edit_creates_a_pad_and_then_changes_it(cli, pads, editor):
    editor("text + b'line\\n'")
    path = "a/it's $HOME; *.md"
    assert cli("edit", path) == f"{path} v1 +1 line\n"
    cli("edit", path, "--author", "ann")
    assert (pads.read(path).text, pads.stat(path).author, drafts()) == ("line\nline\n", "ann", [])


def test_leaving_the_text_alone_changes_nothing(cli, pads, editor):
    pads.write("a.md", TEXT)
    editor("text")
    assert cli("edit", "a.md") == "a.md v1 unchanged\n"
    assert "not created" in cli.error(1, "edit", "new.md")
    assert (len(pads.list()), drafts()) == (1, [])


@pytest.mark.parametrize(
    ("original", "saved", "stored"),
    [
        ("a\r\nb\r\n", b"a\nb\nc\n", "a\r\nb\r\nc\r\n"),
        ("a\nb\n", b"a\r\nb\r\nc\r\n", "a\nb\nc\n"),
        ("a\r\nb\n", b"a\r\nb\nc\n", "a\r\nb\nc\n"),
        ("a\n", b"\xef\xbb\xbfa\r\nb\r\n", "a\nb\n"),
        ("\ufeffa\n", b"a\nb\n", "\ufeffa\nb\n"),
    ],
)
def test_line_ends_and_a_bom_stay_as_they_were(cli, pads, editor, original, saved, stored):
    pads.write("a.md", original)
    editor(repr(saved))
    cli("edit", "a.md")
    assert pads.read("a.md").text == stored


def test_changes_to_other_lines_land_too(cli, pads, editor):
    pads.write("a.md", TEXT)
    editor(
        "b'zero\\n' + text + b'mine\\n'",
        "pads.edit('a.md', 'TWO', old_text='two'); pads.append('a.md', 'theirs\\n')",
    )
    assert "merged" in cli("edit", "a.md")
    assert (pads.read("a.md").text, drafts()) == ("zero\none\nTWO\nthree\nfour\nmine\ntheirs\n", [])


@pytest.mark.parametrize(
    ("meanwhile", "exit_code", "left"),
    [
        ("pads.edit('a.md', 'theirs', old_text='one')", 3, [TEXT.replace("one", "theirs")]),
        ("pads.delete('a.md')", 3, []),
        ("sys.exit(1)", 6, [TEXT]),
    ],
)
def test_a_failure_keeps_the_text_and_gives_the_command_that_saves_it(
    cli, pads, editor, meanwhile, exit_code, left
):
    pads.write("a.md", TEXT)
    editor("b'ONE\\ntwo\\nthree\\nFOUR\\n'", meanwhile)
    message = cli.error(exit_code, "edit", "a.md", "--project", "default")
    assert [pads.read(pad.path).text for pad in pads.list()] == left
    (draft,) = drafts()
    assert str(draft) in message
    assert sys.platform == "win32" or draft.stat().st_mode & 0o077 == 0
    cli(*shlex.split(message.splitlines()[-1])[1:])
    assert pads.read("a.md").text == "ONE\ntwo\nthree\nFOUR\n"


def test_a_store_that_fails_does_not_cost_the_text(cli, editor, db_path):
    editor("b'typed'", f"import sqlite3; sqlite3.connect({str(db_path)!r}).execute('DROP TABLE chunks')")
    message = cli.error(4, "edit", "a.md")
    assert [draft.read_bytes() for draft in drafts() if str(draft) in message] == [b"typed"]


def test_text_saved_in_another_encoding_is_kept(cli, editor):
    editor("b'caf\\xe9'")
    assert "not UTF-8" in cli.error(2, "edit", "a.md")
    assert [draft.read_bytes() for draft in drafts()] == [b"caf\xe9"]


def test_a_missing_editor_is_named(cli, monkeypatch):
    monkeypatch.setenv("EDITOR", "no-such-editor")
    assert "VISUAL or EDITOR" in cli.error(6, "edit", "a.md")
    assert drafts() == []


lines = st.lists(st.sampled_from(["a\n", "b\n", "ab\n", "\n"]), max_size=12).map("".join)


@given(original=lines.filter(bool), edited=lines, line_end=st.sampled_from(["\n", "\r\n"]))
def test_any_edit_merges_with_an_append(pads, original, edited, line_end):
    original, edited, theirs = (text.replace("\n", line_end) for text in (original, edited, "theirs\n"))
    if edited == original:
        return
    path = f"{next(numbers)}.md"
    pads.write(path, original)
    pads.append(path, theirs)
    save(pads, path, 1, original, edited)
    assert pads.read(path).text == edited + theirs
