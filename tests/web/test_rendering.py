import ast
import re
from html import unescape
from html.parser import HTMLParser
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scratchpad.core.pads import sources
from scratchpad.text.passage import SEPARATOR
from scratchpad.web import diffs, markdown, wording
from scratchpad.web.windows import Plans

PIECES = [
    "# h\n",
    "\n",
    "text ",
    "- item\n",
    "```py\n",
    "> ",
    "|a|b|\n|-|-|\n",
    "漢\r\n",
    "\r",
    "---\n",
    "    ",
]
MARKUP = [
    "<script>",
    "<img src=x onerror=x>",
    "[a](javascript:x)",
    "![a](//x.test/a)",
    '"',
    "[^1]",
    "[^1]: ",
    "*",
]


def html_of(text):
    return "".join(html for _, html in markdown.render(text, "", True, {}, {}))


def words(html):
    return unescape(re.sub("<[^>]*>", "", html))


def plan_of(pads, path, plans=None):
    return sources.reading(pads, path, None, lambda source: (plans or Plans()).of("local", source))


@pytest.mark.parametrize(
    "text", ["List<String> a", "<script>alert(1)</script>", "a <img src=x onerror=alert(1)>", "<!-- note -->"]
)
def test_raw_html_stays_visible_as_text(text):
    assert words(html_of(text)) == text


def test_the_marker_between_a_workflows_blocks_is_not_shown():
    assert words(html_of(f"one{SEPARATOR}two")) == "onetwo"


@given(st.lists(st.sampled_from(PIECES + MARKUP), max_size=25).map("".join))
def test_no_text_makes_a_tag_that_runs_or_loads_anything(text):
    class Checker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "img")
            for name, value in attributes:
                assert not name.startswith(("on", "src", "style"))
                assert not (name == "href" and value.startswith("javascript:"))

    Checker().feed(html_of(text))


@given(st.lists(st.sampled_from([*PIECES, "<!--\n", "<pre>\n", "-->\n"]), max_size=12).map("".join))
@example("<!--\none\n\ntwo\n-->\n")
def test_a_pad_reads_the_same_with_windows_line_ends(text):
    text = text.replace("\r", "")
    assert words(html_of(text.replace("\n", "\r\n"))).split() == words(html_of(text)).split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("| a |\n|--:|\n| 1 |", '<td class="right">1</td>'),
        ("- [x] done", 'class="task done"'),
        ("~~gone~~", "<del>gone</del>"),
        ("See https://a.test/x?y=1&z=2.", '<a href="https://a.test/x?y=1&amp;z=2"'),
        ("![chart](https://a.test/c.png)", '<a class="image" href="https://a.test/c.png"'),
        ("```python\ndef f(): ...\n```", '<span class="k">def</span>'),
        ("```\n```\nafter", ">after</p>"),
        ("> [!WARNING]\n> hot", '<blockquote class="warning">'),
        ("\ufeff---\r\ntitle: a\r\n---\r\n# Head", '<span class="nt">title</span>'),
        ("\ufeff# Head", ">Head</h1>"),
    ],
)
def test_github_flavoured_markdown_is_rendered(text, expected):
    assert expected in html_of(text)


@pytest.mark.parametrize(
    "text",
    [">" * 10_000 + " end", "|a" * 2000 + "\n" + "|-" * 2000 + "\n" + "x\n" * 400 + "end"],
    ids=["deep", "wide"],
)
def test_text_that_would_make_a_huge_page_makes_a_small_one(text):
    html = html_of(text)
    assert "end" in html
    assert len(html) < 2 * len(text)


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 3, 200, 5000])), min_size=1, max_size=8)
)
def test_windows_cover_a_pad_and_do_not_depend_on_its_past(pads, runs):
    plans, text = Plans(), ""
    for piece, times in runs:
        pads.write("a.md", text := text + piece * times, overwrite=True)
        plan = plan_of(pads, "a.md", plans)
    assert plan == plan_of(pads, "a.md")
    assert "".join(text[window.start : window.end] for window in plan) == text
    assert [window.first_line for window in plan] == [
        text.count("\n", 0, window.start) + 1 for window in plan
    ]


def test_an_edit_leaves_distant_windows_as_they_were(pads):
    text = "".join(f"Paragraph {number} of a long pad.\n\n" for number in range(5000))
    pads.write("a.md", text)
    before = {window.key for window in plan_of(pads, "a.md")}
    pads.write("a.md", "# New\n\nwords\n\n" + text, overwrite=True)
    assert len(before) > 20
    assert len({window.key for window in plan_of(pads, "a.md")} - before) <= 3


def test_code_links_and_footnotes_reach_across_windows(pads, client):
    pads.write(
        "a.md",
        "[spec][s] [^n]\n\n```python\n"
        + "# a comment\n" * 1200
        + "```\n\n# End\n\n[S]: https://a.test/\n\n[^n]: Note\n",
    )
    plan = plan_of(pads, "a.md")
    html = "".join(client.get(f"/windows/shop/a.md?index={index}").text for index in range(len(plan)))
    assert len(plan) > 2
    assert [(each.text, each.line) for window in plan for each in window.headings] == [("End", 1206)]
    assert html.count('<span class="c1"># a comment</span>') == 1200
    assert html.count("<h1") == 1
    assert 'href="https://a.test/"' in html
    assert (html.count('href="#fn-n"'), html.count('data-slug="fn-n"')) == (1, 1)


def test_a_diff_has_context_and_marks_the_changed_words(pads):
    pads.write("a.md", "".join(f"line {number} here\n" for number in range(1, 21)) + "last")
    pads.edit("a.md", "line two here", old_text="line 2 here")
    pads.append("a.md", "more")
    rows = diffs.compare(pads, "a.md", 1, 3).rows
    assert [row.kind for row in rows] == [
        "same",
        "removed",
        "added",
        *["same"] * 3,
        "gap",
        *["same"] * 3,
        "added",
    ]
    assert rows[2] == ("added", None, 2, "line two here", [(5, 8)])
    assert rows[-2][1:4] == (21, 21, "last")


def changed_rows(pads, old, new):
    pads.write("a.md", old)
    pads.write("a.md", new, overwrite=True)
    return [row for row in diffs.compare(pads, "a.md", 1, 2).rows if row.kind != "same"]


def test_a_diff_shows_a_change_far_along_a_line(pads):
    rows = changed_rows(pads, *(f"{'word ' * 1000}{word} {'more ' * 1000}\n" for word in ("old", "new")))
    assert [row.text[slice(*span)] for row in rows for span in row.marked] == ["old", "new"]
    assert all(row.text[0] == row.text[-1] == "…" for row in rows)


@pytest.mark.parametrize(
    ("old", "new", "shown"), [("a\r\nb\r\n", "a\r\n\r\nb\r\n", [""]), ("a\n", "a\r\n", ["a", "a␍"])]
)
def test_a_diff_shows_a_line_end_only_if_that_is_the_change(pads, old, new, shown):
    assert [row.text for row in changed_rows(pads, old, new)] == shown


def test_every_action_in_the_feed_has_its_words_and_none_is_spare():
    recorders = {"announce", "commit", "change_of", "ChangeRow", "Step", "_save"}
    arguments = [
        argument
        for package in ("core", "transfer")
        for path in Path(files("scratchpad"), package).rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in recorders
        for given in call.args
        for argument in ([given.body, given.orelse] if isinstance(given, ast.IfExp) else [given])
    ]
    literals = {each.value for each in arguments if isinstance(each, ast.Constant)}
    assert {each for each in literals if isinstance(each, str) and each.islower()} == set(wording.ACTIONS)


def test_every_phrase_has_its_chinese_and_none_is_spare():
    package = files("scratchpad.web")
    paths = [path for folder in (package, package / "templates") for path in folder.iterdir()]
    source = "".join(
        path.read_text(encoding="utf-8") for path in paths if path.name.endswith((".py", ".html"))
    )
    phrases = {
        found[1] for found in re.findall(r"""(?:\b_|wording|\(request\))\(\s*(["'])(.+?)\1[,)\s]""", source)
    }
    counts = {f"{{n}} {noun}" for noun in re.findall(r'_\.count\(.+?, "(\w+)"\)', source)}
    assert set(wording.chinese()) == phrases | counts | set(wording.ACTIONS.values())
    for english, chinese in wording.chinese().items():
        assert sorted(re.findall("{.*?}", english)) == sorted(re.findall("{.*?}", chinese))
