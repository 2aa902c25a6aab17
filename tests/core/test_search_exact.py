from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.core.search import exact
from scratchpad.text import matching
from scratchpad.text.tokens import Budget

_folders = count()


def every_line(pads, *args, cursor=None, **options):
    lines = []
    while True:
        page = pads.search(*args, **options, cursor=cursor)
        lines += [(hit.path, each.line, bool(each.matches)) for hit in page.items for each in hit.snippets]
        if not (cursor := page.cursor):
            return lines


@settings(max_examples=150)
@given(
    texts=st.lists(
        st.lists(st.sampled_from(["hit", "miss", "miss", "", "a hit\r"]), max_size=25), max_size=3
    ),
    around=st.integers(0, 3),
    limit=st.integers(1, 2),
    budget=st.sampled_from([None, Budget(1, 1), Budget(45, 100)]),
    seconds=st.sampled_from([-1, 60]),
    query=st.sampled_from([("hit", "literal"), ("t$", "regex"), (r"hit\n", "regex")]),
)
def test_pages_join_to_what_grep_would_print(pads, monkeypatch, texts, around, limit, budget, seconds, query):
    monkeypatch.setattr(exact, "_SCAN_SECONDS", seconds)
    monkeypatch.setattr(matching.Pattern, "window_chars", 12)
    folder, expected = f"f{next(_folders)}/", []
    for number, lines in enumerate(texts):
        pads.write(f"{folder}{number}", "".join(line + "\n" for line in lines))
        hits = [index for index, line in enumerate(lines, 1) if "hit" in line]
        shown = [line for line in range(1, len(lines) + 1) if any(abs(line - hit) <= around for hit in hits)]
        expected += [(f"{folder}{number}", line, line in hits) for line in shown]
    options = {"mode": query[1], "context_lines": around, "limit": limit, "budget": budget}
    assert every_line(pads, query[0], folder, **options) == expected


def test_literal_is_case_sensitive_and_a_regex_can_ask_not_to_be(any_pads):
    any_pads.write("a", "HIT\nhit\n")
    assert every_line(any_pads, "hit", mode="literal", context_lines=1) == [("a", 1, False), ("a", 2, True)]
    assert every_line(any_pads, "(?i)hit", mode="regex") == [("a", 1, True), ("a", 2, True)]


@pytest.mark.parametrize("mode", ["literal", "regex"])
def test_a_match_across_chunks_is_found(any_pads, mode):
    unbroken = "".join(f"{number:05}" for number in range(2000))
    any_pads.write("line", unbroken)
    any_pads.write("lines", "".join(f"row {number}\n" for number in range(2000)))
    for start in range(0, 9000, 900):
        assert every_line(any_pads, unbroken[start : start + 1000], mode=mode) == [("line", 1, True)]
    for start in range(0, 1800, 100):
        rows = "".join(f"row {number}\n" for number in range(start, start + 150))
        assert every_line(any_pads, rows, mode=mode) == [("lines", start + 1, True)]


def test_an_edit_between_pages_hides_no_match(pads):
    pads.write("a", "hit\n" * 25)
    pads.write("b", "hit\n")
    first = pads.search("hit", mode="literal", limit=1)
    assert len(first.items[0].snippets) == 10
    pads.edit("a", "", start_line=1, end_line=10, if_version=1)
    rest = every_line(pads, "hit", mode="literal", cursor=first.cursor)
    assert rest == [*(("a", line, True) for line in range(11, 26)), ("b", 1, True)]
    pads.delete("a")
    assert every_line(pads, "hit", mode="literal", cursor=first.cursor) == [("b", 1, True)]
