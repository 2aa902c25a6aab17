from concurrent.futures import ThreadPoolExecutor

import pytest

from scratchpad import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    LimitError,
    Limits,
    NotFoundError,
    Scratchpad,
    VersionGoneError,
)


def test_a_pad_lives_through_every_kind_of_change(any_pads):
    pads = any_pads
    pads.write("auth/plan.md", "# Plan\n\n- one\n\n# Notes\n", author="lead")
    pads.append("auth/plan.md", "- two", section="Plan")
    pads.edit("auth/plan.md", "- 1", old_text="- one")
    pads.move("auth/plan.md", "done/plan.md")
    pads.delete("done/plan.md")
    pads.restore("done/plan.md")
    assert pads.read("done/plan.md").text == "# Plan\n\n- 1\n- two\n\n# Notes\n"
    assert [(change.version, change.action) for change in pads.history("done/plan.md")] == [
        (6, "restore"),
        (5, "delete"),
        (4, "move"),
        (3, "edit"),
        (2, "append"),
        (1, "write"),
    ]
    assert [pad.path for pad in pads.list()] == ["done/plan.md"]


def test_replacing_needs_the_version_and_identical_text_makes_none(pads):
    pads.write("a", "one")
    assert not pads.write("a", "one").changed
    with pytest.raises(ConflictError, match="if_version=1") as refusal:
        pads.write("a", "two")
    assert refusal.value.current_version == 1
    assert pads.write("a", "two", if_version=1).version == 2


def test_replacing_a_pad_that_was_deleted_meanwhile_is_a_conflict(pads):
    pads.write("a", "one")
    pads.delete("a")
    with pytest.raises(ConflictError, match="deleted"):
        pads.write("a", "two", if_version=1)


def test_version_numbers_at_a_path_are_never_reused(pads):
    seen = [pads.write("a", "first").version, pads.delete("a").version, pads.write("a", "second").version]
    pads.move("a", "b")
    seen += [pads.write("a", "third").version, pads.delete("a").version]
    pads.write("c", "fourth")
    seen += [pads.move("c", "a").version]
    pads.move("a", "d")
    seen += [pads.restore("a").version]
    assert seen == sorted(set(seen))
    assert pads.read("a").text == "third"


def test_a_move_never_overwrites_and_leaves_a_signpost(pads):
    pads.write("a", "one")
    pads.write("b", "two")
    with pytest.raises(ConflictError, match="never overwrites"):
        pads.move("a", "b")
    pads.move("a", "@other/c")
    with pytest.raises(NotFoundError, match="moved to @other/c"):
        pads.read("a")
    assert {name: usage.text_bytes for name, usage in pads.projects().items()} == {"default": 3, "other": 3}


def test_one_append_is_one_block_whatever_it_holds(pads):
    pads.append("a", "first")
    pads.append("a", "part 1\n\n---\n<!--- block start --->\npart 2")
    assert pads.read("a", last_blocks=1).text == "part 1\n\n---\n<!--- block start --->\npart 2"
    assert pads.read("a", last_blocks=9).text.startswith("first\npart 1")


def test_a_section_append_keeps_the_blocks_after_it(pads):
    pads.append("a", "## A\na\n")
    pads.append("a", "## B\nb\n")
    pads.append("a", "X", section="A")
    assert pads.read("a", last_blocks=1).text == "## B\nb\n"
    pads.append("a", "Y", section="B")
    assert pads.read("a", last_blocks=1).text == "Y\n"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"new_text": "X", "start_line": 2, "end_line": 2, "if_version": 1}, "red\r\nX\r\nblue\r\n"),
        (
            {"new_text": "X\nY\n", "start_line": 3, "end_line": 3, "if_version": 1},
            "red\r\ngreen\r\nX\r\nY\r\n",
        ),
        ({"new_text": "pink\ngrey", "old_text": "red\ngreen"}, "pink\r\ngrey\r\nblue\r\n"),
        ({"new_text": "", "old_text": "\ngreen"}, "red\r\nblue\r\n"),
        ({"new_text": "a\nb", "old_text": "green"}, "red\r\na\r\nb\r\nblue\r\n"),
    ],
)
def test_edits_keep_crlf(pads, edit, expected):
    pads.write("a", "red\r\ngreen\r\nblue\r\n")
    pads.edit("a", **edit)
    assert pads.read("a").text == expected


def test_an_append_starts_its_line_in_the_pads_line_ends(pads):
    pads.write("a", "one\r\ntwo")
    pads.append("a", "three")
    assert pads.read("a").text == "one\r\ntwo\r\nthree"


def test_only_a_newline_ends_a_line(pads):
    pads.write("a", "a\rb\x0bc\u2028d\nlast\n")
    assert pads.read("a", last_lines=1)[2:6] == ("last\n", 2, 2, 2)


def test_a_stale_section_edit_lands_unless_that_section_changed(pads):
    pads.write("a", "# A\na\n\n# B\nb")
    pads.edit("a", "aa\naa", section="A", if_version=1)
    pads.append("a", "c", section="# C")
    pads.edit("a", "bb", section="B", if_version=1)
    with pytest.raises(ConflictError, match="v4"):
        pads.edit("a", "mine", section="A", if_version=1)
    assert pads.read("a", section="A").text == "# A\naa\naa\n\n"


def test_a_stale_line_edit_is_not_fooled_by_an_identical_line(pads):
    pads.write("a", "H\ntodo\n")
    pads.edit("a", "H\ntodo\nX\n", start_line=1, end_line=1, if_version=1)
    pads.edit("a", "done", start_line=2, end_line=2, if_version=1)
    assert pads.read("a").text == "H\ntodo\nX\ndone\n"


@pytest.mark.parametrize(
    "edit",
    [
        {},
        {"start_line": 2, "if_version": 1},
        {"end_line": 2, "if_version": 1},
        {"start_line": 3, "end_line": 1, "if_version": 1},
        {"start_line": 9, "end_line": 12, "if_version": 1},
        {"start_line": 2, "end_line": 99, "if_version": 1},
        {"start_line": 0, "end_line": 1, "if_version": 1},
        {"start_line": 1, "end_line": 1},
        {"start_line": 1, "end_line": 1, "if_version": 1, "old_text": "a"},
        {"start_line": 1, "end_line": 1, "if_version": 1, "replace_all": True},
        {"old_text": ""},
        {"old_text": "a", "if_version": 2**70},
    ],
)
def test_an_unclear_edit_is_refused_and_changes_nothing(pads, edit):
    pads.write("a", "a\nb\nc")
    with pytest.raises(InvalidInputError):
        pads.edit("a", "X", **edit)
    assert pads.read("a")[1:3] == (1, "a\nb\nc")


@pytest.mark.parametrize(
    ("text", "cause"), [("a\0b", "NUL character at offset 1"), ("ok\ud83d", "surrogate at offset 2")]
)
def test_only_nul_and_lone_surrogates_are_refused(pads, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        pads.write("a", text)
    odd = "\ufeff<script>$(x) `y` ..\x01\x7f\uffff\U0010ffff"
    pads.write("a", odd)
    assert pads.read("a").text == odd


def test_sizes_are_bytes(pads):
    assert pads.write("a", "中文😀").pad.size_bytes == 10


def test_no_kind_of_write_can_pass_the_size_limit(db_path):
    with Scratchpad.open(db_path, limits=Limits(pad_bytes=100)) as pads:
        pads.write("a", "# S\n" + "x" * 90)
        for change in (
            lambda: pads.write("a", "漢" * 34, overwrite=True),
            lambda: pads.append("a", "y" * 10),
            lambda: pads.append("a", "y" * 10, section="S"),
            lambda: pads.edit("a", "xx", old_text="x", replace_all=True),
            lambda: pads.edit("a", "y" * 20, start_line=1, end_line=1, if_version=1),
        ):
            with pytest.raises(LimitError, match="100"):
                change()
        assert pads.stat("a").version == 1


def test_a_replacement_that_would_take_terabytes_is_refused_before_it_is_built(pads):
    pads.write("a", "x" * 1_000_000)
    with pytest.raises(LimitError):
        pads.edit("a", "y" * 5_000_000, old_text="x", replace_all=True)


def test_a_transaction_lands_whole_or_not_at_all(any_pads):
    def both(pads):
        pads.write("a", "one")
        pads.edit("missing", "x", old_text="y")

    with pytest.raises(NotFoundError):
        any_pads.transaction(both)
    assert any_pads.list() == []
    assert any_pads.transaction(lambda pads: [pads.append("a", "x").version for _ in range(3)]) == [1, 2, 3]


def test_a_read_only_caller_cannot_write(pads, db_path):
    pads.write("a", "one")
    with Scratchpad.open(db_path, read_only=True) as reader:
        with pytest.raises(ForbiddenError, match="read-only"):
            reader.append("a", "two")
        assert reader.read("a").text == "one"


def test_tenants_share_nothing(any_pads):
    any_pads.write("a", "mine")
    other = any_pads.view(tenant="other")
    assert other.list(all_projects=True) == []
    assert other.write("a", "theirs").version == 1
    assert any_pads.read("a").text == "mine"


def test_threads_share_one_open_store(pads):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: (pads.append("a", f"line {n}"), pads.read("a", last_lines=1)), range(200)))
    assert sorted(pads.read("a").text.split("\n")) == sorted(f"line {n}" for n in range(200))


def test_a_version_of_the_pad_that_had_a_path_before_is_not_mistaken_for_the_one_moved_there(pads):
    pads.write("plan", "old 1\nold 2\n")
    pads.write("draft", "new 1\nnew 2\n")
    pads.delete("plan")
    assert "to restore the pad deleted here" in pads.move("draft", "plan").note
    with pytest.raises(ConflictError):
        pads.edit("plan", "mine", start_line=2, end_line=2, if_version=1)
    with pytest.raises(VersionGoneError):
        pads.since("plan", 1)
    assert pads.read("plan", version=1).text == "new 1\nnew 2\n"


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("a\r\nb\nc\r\n", "a\r\nb\nc", "A\r\nb\nc", "A\r\nb\nc\r\n"),
        ("k\r\nk\nk", "k", "1\n2", "1\r\n2\r\n1\n2\n1\n2"),
        ("a\r\nb\n", "a\r\n", "a\n", "a\nb\n"),
        ("a\r\nB\r\n", "a\nB\r", "x\ny", "x\r\ny\r\n"),
    ],
)
def test_a_replacement_takes_the_line_ends_of_its_place_unless_they_are_quoted(
    pads, text, old, new, expected
):
    pads.write("a", text)
    pads.edit("a", new, old_text=old, replace_all=True)
    assert pads.read("a").text == expected


def test_many_replacements_touch_only_their_lines(pads):
    text = "".join(f"line {n} {'todo' if n % 10 == 0 else 'fine'}\n" for n in range(40_000))
    pads.write("a", text)
    assert pads.edit("a", "done", old_text="todo", replace_all=True)[2:4] == (4000, 4000)
    pads.edit("a", "mine", start_line=20_005, end_line=20_005, if_version=1)
    assert pads.read("a").text == text.replace("todo", "done").replace("line 20004 fine", "mine")


def test_a_restore_touches_only_the_lines_that_it_changes(pads):
    pads.write("a", "a\nb\nc\n")
    pads.write("a", "A\nb\nC\n", if_version=1)
    pads.restore("a", 1)
    pads.edit("a", "mine", start_line=2, end_line=2, if_version=2)
    assert pads.read("a").text == "a\nmine\nc\n"


def test_a_section_is_not_doubled_by_its_heading_at_a_higher_level_or_in_another_form(pads):
    pads.write("a", "## Café\nold\n")
    pads.edit("a", "# Café\nnew", section="Cafe\u0301", if_version=1)
    assert pads.read("a").text == "## Café\nnew\n"
