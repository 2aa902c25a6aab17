import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.text.outline import outline
from scratchpad.text.sections import append_to_section, find_section, replace_body

both_line_ends = pytest.mark.parametrize("line_end", ["\n", "\r\n"])


def applied(text, change):
    return text[: change.start] + change.text + text[change.end :]


def body(text, name):
    heading, end = find_section(text, name)
    return text[heading.body_start : end]


def replaced(text, name, new_text):
    return applied(text, replace_body(text, find_section(text, name), new_text))


def appended(text, name, content, stop=None):
    change, note = append_to_section(text, name, content, stop)
    return applied(text, change), note == f"made section '{name}'"


@pytest.mark.parametrize("name", ["API", "## API", " ##  API ##\n"])
def test_a_section_is_the_heading_that_equals_its_name(name):
    assert body("### API v1\nsee ## API\n## API\nnew\n### Sub\nx\n# Up\n", name) == "new\n### Sub\nx\n"


def test_an_ambiguous_name_lists_the_candidates_and_marks_settle_it():
    text = "# A\n## A\nsecond\n"
    with pytest.raises(InvalidInputError, match=r"'# A' \(line 1\), '## A' \(line 2\).*# marks"):
        find_section(text, "A")
    assert body(text, "## A") == "second\n"
    with pytest.raises(InvalidInputError, match="Use line numbers"):
        append_to_section("# A\n# A\n", "# A", "x")


def test_a_missing_section_lists_a_bounded_number_of_headings():
    with pytest.raises(NotFoundError, match=r"'# 0 x+…' \(line 1\).*480 more") as error:
        find_section("".join(f"# {number} {'x' * 500}\n" for number in range(500)), "Z")
    assert len(str(error.value)) < 2_500


@pytest.mark.parametrize("name", ["", " ", "A\nB"])
def test_a_name_is_one_line(name):
    with pytest.raises(InvalidInputError, match="one line"):
        append_to_section("# A\n", name, "x")


def test_a_quoted_heading_neither_starts_nor_ends_a_section():
    text = "## A\n> # Quoted\n> ## A\nmore\n"
    assert body(text, "A") == "> # Quoted\n> ## A\nmore\n"
    with pytest.raises(NotFoundError, match="line 2 is inside a quote"):
        find_section(text, "Quoted")


@both_line_ends
@pytest.mark.parametrize(
    ("text", "new_text", "expected"),
    [
        ("## A\n\nold\n\n## B\n", "new\nlines", "## A\n\nnew\nlines\n\n## B\n"),
        ("## A\n\nold\n\n## B\n", "\n## A\nnew\n\n", "## A\nnew\n\n## B\n"),
        ("## A\n\nold\n\n## B\n", "", "## A\n\n## B\n"),
        ("## A\nold\n", "### A\nnew", "## A\n### A\nnew\n"),
        ("A\n---\nold\n", "## A\nnew", "A\n---\nnew\n"),
        ("## A\nB\n---\n", "new", "## A\nnew\n\nB\n---\n"),
        ("## A\n## B\n", "<div>", "## A\n<div>\n\n## B\n"),
        ("x\n## A", "new", "x\n## A\nnew"),
    ],
)
def test_replacing_a_body_keeps_the_layout(text, new_text, expected, line_end):
    assert replaced(text.replace("\n", line_end), "A", new_text) == expected.replace("\n", line_end)


@both_line_ends
@pytest.mark.parametrize(
    ("text", "content", "expected"),
    [
        ("## A\n```sh\n# install\n```\n\n## B\n", "x", "## A\n```sh\n# install\n```\nx\n\n## B\n"),
        ("## A\n#123 fixed\n- a\n\n\n## B\n", "- b\n", "## A\n#123 fixed\n- a\n- b\n\n\n## B\n"),
        ("## A\n|a|\n|-|\n\n## B\n", "|1|", "## A\n|a|\n|-|\n|1|\n\n## B\n"),
        ("A\n---\nB\n---\n", "x", "A\n---\nx\n\nB\n---\n"),
        ("## A\nold", "## A\nx\ny", "## A\nold\nx\ny"),
        ("## A\nold\n", "---\nx", "## A\nold\n\n---\nx\n"),
        ("## A\nold\n", "## A", "## A\nold\n"),
    ],
)
def test_appending_goes_after_the_last_written_line(text, content, expected, line_end):
    assert appended(text.replace("\n", line_end), "A", content) == (expected.replace("\n", line_end), False)


@pytest.mark.parametrize("before", ["## A\nold", "## A"])
def test_appending_stops_where_it_is_told(before):
    after = "\n\n---\nlater\n## B\n"
    assert appended(before + after, "A", "x\n", lambda _: len(before)) == (f"{before}\nx{after}", False)


@pytest.mark.parametrize(
    ("text", "name", "content", "expected"),
    [
        ("", "Z", "x", "## Z\nx"),
        ("a", "# Z", "# Z\nx\n", "a\n\n# Z\nx\n"),
        ("a\r\n", "Z", "x\n", "a\r\n\r\n## Z\r\nx\r\n"),
        ("<div>\n\n", "Item #", "x", "<div>\n\n## Item # ##\nx"),
    ],
)
def test_a_missing_heading_is_made_and_can_be_found(text, name, content, expected):
    assert appended(text, name, content) == (expected, True)
    assert body(expected, name).strip() == "x"


def test_an_open_fence_may_not_hide_a_heading():
    with pytest.raises(InvalidInputError, match="ends inside a code fence"):
        appended("```\ncode\n", "Z", "x")
    for change in (appended, replaced):
        with pytest.raises(InvalidInputError, match="swallow the next heading"):
            change("## A\n## B\n", "A", "```\ncode")


LINES = [
    "text",
    "",
    "",
    " ",
    "- item",
    "> quote",
    "> # Q",
    "### Sub",
    "```\n# code\n```",
    "<div>",
    "語",
    "***",
]
bodies = st.lists(st.sampled_from(LINES), max_size=6).map("\n".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(bodies, bodies, st.sampled_from(["## B\n", "B\n=\n"]), st.sampled_from(["\n", "\r\n"]))
def test_edits_land_in_their_section_and_leave_the_others(old, new, following, line_end):
    text = f"# Top\n## A\n{old}\n\n{following}end\n".replace("\n", line_end)
    assert replaced(text, "A", body(text, "A")) == text
    for result, words in [(replaced(text, "A", new), new), (appended(text, "A", new)[0], f"{old} {new}")]:
        assert body(result, "A").split() == words.split()
        assert body(result, "B") == f"end{line_end}"
        assert outline(result)[:2] == outline(text)[:2]
        assert result.count(line_end) == result.count("\n")
