import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.text.lines import (
    count_lines,
    line_end_at,
    line_offset,
    split_lines,
    with_line_ends,
    without_line_end,
)

texts = st.text("a語 \n\r\f\x85\u2028", max_size=20)
seeded = settings(derandomize=True, deadline=None)


@seeded
@given(texts)
def test_lines_end_at_newlines_only_and_join_to_the_text(text):
    lines = split_lines(text)
    assert "".join(lines) == text
    assert all(line.endswith("\n") for line in lines[:-1])
    assert all(line and "\n" not in line[:-1] for line in lines)
    assert count_lines(text) == len(lines)


@seeded
@given(texts)
def test_line_offsets_are_where_the_lines_start(text):
    for newlines in range(text.count("\n") + 1):
        assert line_offset(text, newlines) == len("".join(split_lines(text)[:newlines]))


@pytest.mark.parametrize(("text", "bare"), [("a\n", "a"), ("a\r\n", "a"), ("a\r", "a\r"), ("\n\n", "\n")])
def test_only_one_line_end_is_taken_off(text, bare):
    assert without_line_end(text) == bare


@pytest.mark.parametrize(
    ("text", "offset", "line_end"),
    [
        ("", 0, "\n"),
        ("a\r\nb\n", 0, "\r\n"),
        ("a\r\nb\n", 3, "\n"),
        ("a\r\nb", 4, "\r\n"),
        ("\na\r", 0, "\n"),
    ],
)
def test_the_line_end_is_that_of_the_line_or_the_one_above(text, offset, line_end):
    assert line_end_at(text, offset) == line_end


@seeded
@given(texts)
def test_fitting_line_ends_drops_nothing_and_doubles_nothing(text):
    assert with_line_ends(text, "\n") == text
    assert with_line_ends(text, "\r\n") == text.replace("\r\n", "\n").replace("\n", "\r\n")
