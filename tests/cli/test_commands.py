import json
import subprocess
from pathlib import Path

import pytest

from scratchpad import Limits

PLAN = "# Plan\nintro\n## Tasks\n- one\n## Notes\nlast\n"


@pytest.mark.parametrize("text", ["", "\ufeff# 筆記\r\n\r\nlone\rreturn \x1b[31m\x1a é\u2028 no end"])
def test_text_comes_back_byte_for_byte_whatever_the_locale(cli, monkeypatch, text):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    Path("in.md").write_bytes(text.encode())
    cli("write", "file.md", "in.md")
    cli("write", "stdin.md", stdin=text.encode())
    assert cli("cat", "file.md") == cli("cat", "stdin.md") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("ok\ncafé".encode("cp1252"), "not UTF-8: line 2 holds the byte 0xE9"),
        ("notes".encode("utf-16"), "UTF-16"),
        ("notes".encode("utf-16-be"), "UTF-16"),
    ],
)
def test_other_encodings_are_refused_by_name(cli, pads, data, cause):
    assert cause in cli.error(2, "write", "a.md", stdin=data)
    assert pads.list() == []


def test_oversize_input_is_refused_before_it_ends(cli):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*cli.command, "append", "a.md"], **pipes) as process:
        process.stdin.write(b"x" * (Limits().pad_bytes + 1))
        process.stdin.flush()
        assert process.wait(60) == 5
        assert b"10,485,760 bytes" in process.stderr.read()


def test_a_file_that_cannot_be_read_is_named(cli):
    assert "absent.md cannot be read" in cli.error(2, "write", "a.md", "absent.md")


def test_replacing_takes_a_version_or_force(cli, pads):
    assert cli("write", "a.md", "--author", "ann", stdin=b"one\n") == "a.md v1 +1 line\n"
    refusal = cli.error(3, "write", "a.md", stdin=b"two\n")
    assert "--if-version 1" in refusal and "--force" in refusal and "if_version" not in refusal
    assert cli("write", "a.md", "--if-version", "v1", stdin=b"two\n") == "a.md v2 +1 -1 lines\n"
    cli.error(3, "write", "a.md", "--if-version", "1", stdin=b"three\n")
    cli.error(2, "write", "a.md", "--if-version", "1", "--force", stdin=b"three\n")
    assert cli("write", "a.md", "--force", stdin=b"two\n") == "a.md v2 unchanged\n"
    cli("write", "a.md", "--force", stdin=b"three\n")
    assert [change.author for change in pads.history("a.md")] == [None, None, "ann"]


def test_append_takes_list_items_as_text_but_not_misspelt_options(cli, pads):
    pads.write("plan.md", PLAN)
    cli("append", "plan.md", "- [ ] two", "--section", "Tasks")
    cli("append", "plan.md", stdin=b"piped\n")
    cli.error(2, "append", "plan.md", "--sectoin")
    assert pads.read("plan.md").text == PLAN.replace("one\n", "one\n- [ ] two\n") + "piped\n"


def test_the_bom_of_an_appended_file_stays_out_of_the_pad(cli, pads):
    pads.write("a.md", "# One\n")
    cli("append", "a.md", stdin=b"\xef\xbb\xbf# Two\r\n")
    assert cli("cat", "a.md", "--section", "Two") == "# Two\r\n"


def test_cat_prints_parts_and_earlier_versions(cli, pads):
    pads.write("plan.md", PLAN)
    pads.append("plan.md", "more\n")
    assert cli("cat", "plan.md", "--version", "1") == PLAN
    assert cli("cat", "plan.md", "--section", "Tasks") == "## Tasks\n- one\n"
    assert cli("cat", "plan.md", "--lines", "2-3") == "intro\n## Tasks\n"
    assert cli("cat", "plan.md", "--lines", "2") == "intro\n"
    assert cli("cat", "plan.md", "--lines", "6-") == cli("cat", "plan.md", "--tail", "2") == "last\nmore\n"
    assert "--lines and --tail" in cli.error(2, "cat", "plan.md", "--lines", "1", "--tail", "1")
    assert "10-20" in cli.error(2, "cat", "plan.md", "--lines", "3-2")


def test_cat_is_never_cut(cli, pads):
    pads.write("big.md", text := "a line of text\n" * 50_000)
    assert cli("cat", "big.md") == text


def test_ls_lists_a_folder_a_project_or_all(cli, pads):
    for path in ("auth/a b.md", "other.md", "@far/c.md"):
        pads.write(path, "text", author="ann")
    assert cli("ls", "auth").split("\t")[:5] == [
        "auth/a b.md",
        "v1",
        "1 token",
        "2027-01-15T08:00:00Z",
        "ann",
    ]
    assert [pad["path"] for pad in json.loads(cli("ls", "--json"))] == ["auth/a b.md", "other.md"]
    assert "@far/c.md\t" in cli("ls", "--all-projects")
    assert cli("ls", "--project", "empty") == ""
    cli.error(1, "ls", "absent/")


def test_search_prints_as_grep_does(cli, pads):
    pads.write("a.md", "first\nTokens expire hourly.\n")
    pads.write("b.md", "first of all\n")
    assert "a.md:2:Tokens expire hourly.\n" in cli("search", "when does a token expire")
    exact = cli("search", "exp.re", "--mode", "regex", "--context", "1")
    assert exact == "a.md-1-first\na.md:2:Tokens expire hourly.\n"
    assert cli.error(1, "search", "absent") == ""
    paged = ("search", "first", "--mode", "literal", "--limit", "1")
    page = cli.run(*paged)
    rest = cli.run(*paged, page.stderr.decode().split()[-1])
    assert sorted([page.stdout, rest.stdout]) == [b"a.md:1:first\n", b"b.md:1:first of all\n"]


def test_a_pad_is_moved_deleted_and_restored_with_its_history(cli, pads):
    pads.write("a.md", "one\n")
    pads.append("a.md", "two\n")
    assert cli("mv", "a.md", "done/").startswith("done/a.md v3")
    assert "moved to done/a.md" in cli.error(1, "cat", "a.md")
    cli.error(3, "rm", "done/a.md", "--if-version", "2")
    cli("rm", "done/a.md")
    cli("restore", "done/a.md")
    assert pads.read("done/a.md").text == "one\ntwo\n"
    assert json.loads(cli("restore", "done/a.md", "v1", "--json"))["version"] == 6
    assert pads.read("done/a.md").text == "one\n"
    actions = [line.split("\t")[3] for line in cli("history", "done/a.md").splitlines()]
    assert actions == ["restore", "restore", "delete", "move", "append", "write"]
