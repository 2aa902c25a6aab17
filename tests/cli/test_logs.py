import json


def test_a_log_is_added_to_listed_and_printed(cli, pads):
    pads.logs.append("@~ann/steps", "first")
    assert cli("log", "append", "@~ann/steps", "- second", "--author", "me") == "@~ann/steps entry 2\n"
    cli("log", "append", "@~ann/steps", stdin=b"third\nmore\n")
    assert cli("log", "ls", "--all-projects").split("\t")[:3] == ["@~ann/steps", "3 entries", "24 bytes"]
    rows = [line.split("\t") for line in cli("log", "cat", "@~ann/steps", "--since", "1").splitlines()]
    assert [(row[0], *row[2:]) for row in rows[:2]] == [("2", "me", "- second"), ("3", "", "third")]
    assert rows[2:] == [["", "more"]]
    (last,) = json.loads(cli("log", "cat", "@~ann/steps", "--tail", "1", "--json"))["items"]
    assert last["text"] == "third\nmore\n"


def test_a_log_is_deleted_and_restored(cli, pads):
    pads.logs.append("@p/steps", "first")
    assert cli("log", "--project", "p", "rm", "steps") == "steps 1 entry (deleted)\n"
    assert "was deleted" in cli.error(1, "log", "cat", "@p/steps")
    assert cli("log", "restore", "@p/steps") == "@p/steps 1 entry (restored)\n"


def test_an_entry_cannot_drive_the_terminal(cli, pads):
    pads.logs.append("@p/steps", "\x1b[2Jgone")
    assert "\\x1b[2Jgone" in cli.on_terminal("log", "cat", "@p/steps")


def test_an_entry_with_crlf_is_shown_as_any_other(cli, pads):
    pads.logs.append("@p/steps", "one\r\ntwo\r\n")
    assert cli.on_terminal("log", "cat", "@p/steps").endswith("one\n\ttwo\n")
