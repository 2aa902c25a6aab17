from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.text.lines import split_lines
from scratchpad.text.outline import Heading, front_matter_end, outline, scan_headings


def titles(text):
    return [(heading.level, heading.text) for heading in outline(text)]


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("```sh\n# comment\n```\n## Real", [(2, "Real")]),
        ("---\n# comment\ntitle: x\n---\n# Real\n", [(1, "Real")]),
        ("<!--\n# hidden\n-->\n    # code\n#123 fixed\n", []),
        ("One\n===\nTwo\n  lines \n---\n", [(1, "One"), (2, "Two lines")]),
        ("   ### Indented\n", [(3, "Indented")]),
        ("## Closed ##\n# C#\n# a \\#\n## ##\n", [(2, "Closed"), (1, "C#"), (1, "a \\#"), (2, "")]),
        ("#\nbody\n", [(1, "")]),
        ("# *Source* `text` &amp;\n", [(1, "*Source* `text` &amp;")]),
        ("> a\n> b\n> ===\n- ## c\n", [(1, "a b"), (2, "c")]),
        ("[link]: /url\nTitle\n===\n", [(1, "Title")]),
        ("50%\r# not a line\n", []),
        ("Long\n" + "-" * 300 + "\ntext\n" + " " * 300 + "\nNext\n=", [(2, "Long"), (1, "Next")]),
    ],
)
def test_headings_are_those_of_commonmark(text, expected, start, line_end):
    assert titles(start + text.replace("\n", line_end)) == expected


def test_places_are_in_characters_and_lines():
    assert outline("😀\r\n\r\n # 計画\r\nชื่อ\r\n--") == [
        Heading(1, "計画", 3, 5, 12),
        Heading(2, "ชื่อ", 4, 12, 20),
    ]


def test_headings_in_quotes_and_lists_are_marked_as_nested():
    text = "# a\n> # b\n# c\n- x\n\n  # d\n\n # e\n"
    assert [nested for _, nested in scan_headings(text)] == [False, True, False, True, False]


@pytest.mark.parametrize(
    "block",
    [
        "---\na: 1\n---\n",
        "\ufeff--- \r\na:\r\n  - b\r\n...\r\n",
        "---\n{a: 1}\n---\n",
        "---\na: !!python/name:no.such.thing\n---\n",
        "---\n" + "key: value\n" * 5_000 + "---\n",
    ],
    ids=["plain", "windows", "flow", "tag", "long"],
)
def test_a_yaml_mapping_is_front_matter(block):
    assert front_matter_end(block + "# Title\n") == len(block)


@pytest.mark.parametrize(
    "text",
    [
        "---\nTitle\n---\n",
        "---\n---\n",
        "---\n- a\n---\n",
        "---\na: [\n---\n",
        "---\na: 1\n",
        "\n---\na: 1\n---\n",
    ],
)
def test_other_leading_blocks_are_markdown(text):
    assert front_matter_end(text) == 0


@pytest.mark.parametrize(
    "text",
    [
        ">" * 200_000 + "a\n" + "b\n" * 100_000,
        "+ " * 100_000 + "a" + "\n" * 100_000,
        "---\na: " + "[" * 500_000 + "\n---\n",
    ],
    ids=["quotes", "lists", "yaml"],
)
def test_the_heading_after_absurd_nesting_is_found(text):
    assert titles(text + "\n# End\n")[-1] == (1, "End")


PIECES = [
    "# ",
    "## ",
    "a",
    "語",
    "😀",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "===",
    "---",
    "```",
    "> ",
    "- ",
    " ",
    "\t",
    "\\",
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_each_heading_covers_its_own_whole_lines(text):
    lines = split_lines(text)
    previous_end = 0
    for heading in outline(text):
        assert previous_end <= heading.start == len("".join(lines[: heading.line - 1])) < heading.body_start
        assert heading.body_start == len(text) or text[heading.body_start - 1] == "\n"
        assert all(word in text[heading.start : heading.body_start] for word in heading.text.split())
        previous_end = heading.body_start


PIECES = [
    "# a\n",
    "## 漢\r\n",
    "```\n",
    "~~~\n",
    "<!--\n",
    "-->\n",
    "<pre>\n",
    "> ",
    "- ",
    "  ",
    "\n",
    "b\n",
    "===\n",
    "[c]: /u '\n",
    "'\n",
]


@settings(max_examples=500)
@given(st.sampled_from(["", "\ufeff", "---\na: 1\n---\n"]), st.lists(st.sampled_from(PIECES), max_size=30))
def test_parsing_in_stretches_gives_what_parsing_whole_does(opening, pieces):
    text = opening + "".join(pieces)
    whole = list(scan_headings(text))
    with mock.patch("scratchpad.text.outline._STRETCH_CHARS", 1):
        assert list(scan_headings(text)) == whole
