import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.text import matching
from scratchpad.text.lines import split_lines, without_line_end
from scratchpad.text.matching import Literal, Regex
from scratchpad.text.snippets import WIDTH, snippet

texts = st.lists(st.sampled_from(["a", "b", "快", "🚀", " ", "\n", "\r\n"]), max_size=30).map("".join)


def line_by_line(expression, text):
    lines = enumerate(map(without_line_end, split_lines(text)), 1)
    found = [(number, line, [m.span() for m in re.finditer(expression, line)]) for number, line in lines]
    return [each for each in found if each[2]]


@given(texts, st.text("ab快🚀 ", min_size=1, max_size=3))
def test_a_literal_gives_every_match_with_its_line_and_column(text, string):
    assert list(Literal(string).lines(text)) == line_by_line(re.escape(string), text)


@given(texts, st.sampled_from(["a+", "^a", "b$", "^$", "a*", r"a\s*b", "[^a]+", "快.", "(?i)A|B", "$"]))
def test_a_regex_agrees_with_matching_each_line_alone(text, expression):
    assert list(Regex(expression).lines(text)) == line_by_line(expression, text)


@pytest.mark.parametrize("pattern", [Literal("b\nc"), Regex(r"b\nc"), Regex("(?s)b.c"), Regex(r"b[\s\S]c")])
@pytest.mark.parametrize("text", ["a\nab\nc\n", "a\r\nab\r\nc\r\n"])
def test_a_match_over_several_lines_is_given_where_it_starts(pattern, text):
    assert list(pattern.lines(text)) == [(2, "ab", [(1, 2)])]
    assert not list(pattern.lines(text, start_line=3))


@pytest.mark.parametrize("pattern", [Literal("\r"), Regex(r"\r$")])
def test_carriage_returns_are_found_when_asked_for(pattern):
    assert [found.line for found in pattern.lines("a\nb\r\nc")] == [2]


@pytest.mark.parametrize("expression", ["(", "a(?=b)", r"(a)\1", "*", "a{2000}"])
def test_a_bad_regex_is_explained_and_prints_nothing(expression, capfd):
    with pytest.raises(InvalidInputError, match="RE2"):
        Regex(expression)
    assert capfd.readouterr() == ("", "")


def test_a_regex_that_would_backtrack_for_ever_ends():
    assert not list(Regex("(a+)+$").lines("a" * 100_000 + "!"))


def test_a_regex_too_slow_for_a_long_line_is_refused(monkeypatch):
    monkeypatch.setattr(matching, "MOST_SECONDS", 0.01)
    line = "".join(random.Random(0).choices("ab", k=1_000_000))
    with pytest.raises(LimitError, match="Simplify"):
        list(Regex("a[ab]{900}c").lines(line))


@given(st.text("ab 快", max_size=40), st.integers(0, 30), st.integers(0, 30))
def test_a_long_line_is_cut_around_its_match(filler, before, after):
    start = len(filler) * before
    shown = snippet(1, filler * before + "needle" + filler * after, [(start, start + 6)])
    assert [shown.text[left:right] for left, right in shown.matches] == ["needle"]
    assert len(shown.text) <= WIDTH + 2


@pytest.mark.parametrize(
    ("expression", "span"),
    [
        (r"[\u4e00-\u9fa5]+", (0, 2)),
        (r"\uD83D\ude00", (2, 3)),
        (r"[\ud83d\ude00-\ud83d\ude4f]", (2, 3)),
        (r"\u{1F600}", (2, 3)),
        (r"\\u0041", (3, 9)),
        (r"\Q\u0041\E", (3, 9)),
        (r"1\u000az", (8, 9)),
    ],
)
def test_a_regex_takes_javascripts_unicode_escapes(expression, span):
    assert [found.spans for found in Regex(expression).lines("中文😀\\u0041\nz")] == [[span]]


@pytest.mark.parametrize("expression", [r"\ud83d[\ude00-\ude4f]", r"\u12", r"\u{110000}"])
def test_an_escape_that_is_no_character_is_refused(expression):
    with pytest.raises(InvalidInputError) as refusal:
        Regex(expression)
    assert "literal mode" not in str(refusal.value)
