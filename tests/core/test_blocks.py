"""Blocks that follow a separator keep their bounds through every kind of edit."""

from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.core.pads.reading import Part
from scratchpad.text.lines import split_lines

SEP = "\n\n---\n<!--- block start --->\n"
LAST = "last\n\nblock"

paths = (f"pad-{number}" for number in count())
numbers = st.integers(0, 100)
texts = st.lists(st.sampled_from(["a", "", "", "---", "last", "b\r"]), max_size=4).map("\n".join)
ways = st.sampled_from(["insert", "replace_lines", "edit_lines", "quote", "write", "write_blocks", "section"])


def made(pads, first, *blocks):
    pads.write(path := next(paths), first)
    for block in blocks:
        pads.append(path, block, separator=SEP)
    return path


def tail(pads, path):
    return pads.parts.slice(path, Part(last_blocks=1)).text


def chopped(pads, path):
    pads.parts.chop(path, blocks=1)
    return pads.read(path).text


@pytest.mark.parametrize(
    ("old", "first", "last", "new", "left"),
    [
        ("a", 1, 2, "A", "A"),
        ("a", 1, 1, "", ""),
        ("a", 1, 2, "", ""),
        ("a", 2, 2, "A", "a\nA"),
        ("a", 1, 3, "a\n\n---\nA\n\n---", "a\n\n---\nA"),
        ("a\r\nb", 1, 6, f"a\nb\nc{SEP}z", "a\r\nb\r\nc"),
    ],
)
def test_an_edit_of_a_separators_blank_line_moves_no_text(pads, old, first, last, new, left):
    path = made(pads, old, "z")
    pads.parts.replace_lines(path, first, last, new)
    assert (tail(pads, path), chopped(pads, path)) == ("z", left)


@pytest.mark.parametrize(("line", "left"), [(3, "one\ntwo\nthree"), (4, "one\ntwo\n\nthree")])
def test_a_line_put_above_a_separator_survives_a_chop(pads, line, left):
    path = made(pads, "one\ntwo", "b")
    pads.parts.insert(path, line, "three")
    assert (tail(pads, path), chopped(pads, path)) == ("b", left)


@pytest.mark.parametrize(("first", "last"), [(2, 5), (3, 6)])
def test_deleting_a_blocks_lines_leaves_no_empty_block(pads, first, last):
    path = made(pads, "A", "B", "C")
    pads.parts.replace_lines(path, first, last, "")
    assert [block.first_line for block in pads.blocks(path)] == [1, 5]


def test_a_block_left_out_of_a_rewrite_takes_its_own_separator_along(pads):
    path = made(pads, "A", "B", "C")
    pads.write(path, f"A{SEP}C", overwrite=True)
    assert (tail(pads, path), chopped(pads, path)) == ("C", "A")


def change_above_the_last_block(pads, path, way, new, i, j):
    read = pads.read(path)
    lines = split_lines(read.text)
    rule = len(lines) - 4
    first, stop = sorted([i % rule + 1, j % rule + 1])
    above, old, below = (
        "".join(part) for part in (lines[: first - 1], lines[first - 1 : stop], lines[stop:])
    )
    keeping_last = new + "\n" + lines[stop - 1]
    if way == "insert":
        pads.parts.insert(path, stop, new)
    elif way == "replace_lines" and first < stop:
        pads.parts.replace_lines(path, first, stop - 1, new)
    elif way == "edit_lines":
        pads.edit(path, keeping_last, start_line=first, end_line=stop, if_version=read.version)
    elif way == "quote" and read.text.find(old + below) == len(above):
        pads.edit(path, keeping_last + below, old_text=old + below)
    elif way == "write":
        pads.write(path, above + keeping_last + below, overwrite=True)
    elif way == "write_blocks":
        pads.write(path, above + keeping_last + below, overwrite=True, separator=SEP)
    elif way == "section" and lines[0] == "# Top\n":
        pads.append(path, new, section="# Top")


@settings(max_examples=300)
@given(
    st.lists(texts, max_size=2), st.lists(st.tuples(ways, texts, numbers, numbers), min_size=1, max_size=4)
)
def test_text_above_the_last_rule_survives_a_chop_and_is_not_in_the_tail(pads, blocks, edits):
    path = made(pads, "# Top", *blocks, LAST)
    for edit in edits:
        change_above_the_last_block(pads, path, *edit)
        assert tail(pads, path).replace("\r", "") == LAST
    above = "".join(split_lines(pads.read(path).text)[:-5])
    assert chopped(pads, path).rstrip("\r\n") == above.rstrip("\r\n")
