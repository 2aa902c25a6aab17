# ruff: noqa: F811 - the imported fixture is named again by each test
import pytest
from support.workflows import desk  # noqa: F401 - fixture

pytestmark = pytest.mark.anyio

TWO_HITS = "\n".join({1: "one hit", 42: "two hit"}.get(number, f"filler {number}") for number in range(1, 60))


async def grep(desk, pad, **arguments):
    return (await desk("search-scratchpad-content", id=pad, **arguments))["matches"]


async def test_a_workflow_scores_five_three_three_one(desk):
    await desk.workflow("Zebra")
    await desk.workflow("described", description="two zebras: zebra")
    await desk.pad("", title="ZEBRA", workflow=await desk.workflow("titled"))
    await desk.pad("a zebra", workflow=await desk.workflow("holding", project_scope="zoo"))
    assert await desk.scores("zebra") == [("described", 6), ("Zebra", 5), ("titled", 3), ("holding", 1)]
    assert await desk.scores("ebr", project_scope="zoo") == [("holding", 1)]


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(
    "query", ["認證", "語言", "組件", "React", "東京", "快", "カタカナ", "メモ", "한국어", "🚀", "->", "ÉTÉ"]
)
async def test_any_script_is_found_inside_longer_text(desk, pads, query, indexed):
    text = "認證系統 自然語言處理 React組件開發 東京很快 カタカナのメモ帳 한국어로 go🚀now a->b l'été"
    await desk.workflow(text)
    await desk.pad(text, workflow=await desk.workflow("holding"))
    await desk.pad("無關", workflow=await desk.workflow("other"))
    while indexed and pads.maintain():
        pass
    assert await desk.scores(query) == [(text, 5), ("holding", 1)]


async def test_all_words_must_occur_in_any_order(desk):
    await desk.workflow("w", description="login flow for the web app")
    assert await desk.scores("flow login") == await desk.scores('"login, app"') == [("w", 6)]
    assert await desk.scores("login flows") == [("w", 3)]
    assert await desk.scores("login zebra") == await desk.scores(" ") == []


async def test_signs_that_belong_to_a_word_must_match(desk):
    await desk.workflow("C language")
    await desk.workflow("C++ build notes", description="foo.bar() and user_id")
    assert await desk.scores("C++") == [("C++ build notes", 5)]
    assert await desk.scores("foo.bar() user_id") == [("C++ build notes", 9)]


async def test_chinese_is_segmented_unless_that_is_turned_off(desk):
    await desk.workflow("模型与语言")
    assert (
        await desk.scores("语言模型") == await desk.scores("语言模型", useJieba=True) == [("模型与语言", 10)]
    )
    assert await desk.scores("语言模型", useJieba=False) == []


async def test_totals_are_true(desk):
    for number in range(60):
        workflow = await desk.workflow(f"match {number}")
    for _ in range(2):
        await desk.pad("nothing", workflow=workflow)
    pages = await desk.pages("search-workflows", query="match", limit=20)
    results = [result for page in pages for result in page["results"]]
    assert pages[0]["pagination"]["total_results"] == len({each["workflow"]["id"] for each in results}) == 60
    assert (results[0]["workflow"]["id"], results[0]["matching_scratchpads"]) == (workflow, 0)
    assert (await desk("search-workflows", query="match", limit=20, page=3))["results"] == results[40:]


@pytest.mark.parametrize("tool", ["search-workflows", "search-scratchpads"])
async def test_search_follows_the_text_and_outlives_a_bad_query(desk, pads, tool):
    pad = await desk.pad("oldword 舊")
    pads.maintain()
    assert "NUL" in await desk.refusal(tool, query="a\0b")
    assert (await desk(tool, query="oldword"))["results"]
    await desk("update-scratchpad", id=pad, mode="replace", content="newword 新")
    found = [len((await desk(tool, query=word))["results"]) for word in ("oldword", "舊", "newword", "新")]
    assert found == [0, 0, 1, 1]


async def test_scratchpads_are_found_in_one_workflow_or_in_all(desk):
    workflow = await desk.workflow("far", project_scope="elsewhere")
    pad = await desk.pad("intro\nretry limit is five\nend", workflow=workflow)
    await desk.pad("no limit")
    await desk.agent.call("pad_write", path="loose.md", content="a limit")
    pages = await desk.pages("search-scratchpads", query="what retry limit did we choose", limit=1)
    best = pages[0]["results"][0]
    assert len(pages) == 3
    assert (best["scratchpad"]["id"], best["workflow"]["name"]) == (pad, "far")
    assert best["snippet"] == "retry limit is five"
    found = await desk("search-scratchpads", query="limit", workflow_id=workflow, context_lines=1)
    assert [each["snippet"] for each in found["results"]] == ["  intro\n► retry limit is five\n  end"]


async def test_context_across_scratchpads_keeps_to_its_options(desk):
    await desk.pad("x\nTODO a\ny\nz\nw\ntodo b\n" + "TODO c\n" * 9)
    options = {"context_lines_before": 1, "context_lines_after": 0, "show_line_numbers": True}
    found = await desk("search-scratchpads", query="TODO", max_context_matches=20, **options)
    assert found["results"][0]["snippet"].startswith(
        "... 1: x\n> 2: TODO a\n...\n... 5: w\n> 6: todo b\n> 7:"
    )
    found = await desk("search-scratchpads", query="TODO", max_context_matches=3, **options)
    assert found["results"][0]["snippet"].count(">") == 3


async def test_each_hit_has_its_own_snippet(desk):
    pad = await desk.pad(TWO_HITS)
    assert [tuple(match.values()) for match in await grep(desk, pad, query="hit")] == [
        (1, 4, "hit", "one hit"),
        (42, 4, "hit", "two hit"),
    ]
    (match,) = await grep(desk, pad, queryRegex="t[w]o", context_lines=1, show_line_numbers=True)
    assert match["snippet"] == "... 41: filler 41\n> 42: two hit\n... 43: filler 43"


async def test_merged_context_shows_each_line_once(desk):
    pad = await desk.pad("a\nhit hit\nb\nhit\nc")
    merged = [match["snippet"] for match in await grep(desk, pad, query="hit", context_lines=2)]
    assert merged == ["  a\n► hit hit\n  b", "", "► hit\n  c"]
    apart = await grep(desk, pad, query="hit", context_lines=1, merge_context=False)
    assert apart[-1]["snippet"] == "  b\n► hit\n  c"


@pytest.mark.parametrize("query", [{"query": "the"}, {"queryRegex": "th."}])
async def test_many_hits_come_in_pages(desk, query):
    pad = await desk.pad(("filler " * 90 + "the 漢 the\n") * 250)
    pages = await desk.pages("search-scratchpad-content", id=pad, context_lines=50, **query)
    places = [(match["line_number"], match["char_position"]) for page in pages for match in page["matches"]]
    assert places == [(line, column) for line in range(1, 251) for column in (630, 636)]
    assert {page["total_matches"] for page in pages} == {500}


async def test_size_controls_shorten_snippets(desk):
    pad = await desk.pad("x" * 500 + "hit" + "y" * 500)
    assert (await grep(desk, pad, query="hit", max_content_chars=11))[0]["snippet"] == "...xxxxhityyyy..."
    assert (await grep(desk, pad, query="hit", include_content=False))[0]["snippet"] == ""


async def test_only_a_regex_can_ignore_case(desk):
    pad = await desk.pad("HIT\nhit")
    assert [match["snippet"] for match in await grep(desk, pad, query="hit", context_lines=1)] == [
        "  HIT\n► hit"
    ]
    assert [match["match_text"] for match in await grep(desk, pad, queryRegex="(?i)hit")] == ["HIT", "hit"]


async def test_no_query_runs_forever(desk):
    pad = await desk.pad("a" * 40 + "!")
    assert await grep(desk, pad, queryRegex="(a+)+$") == []
    for arguments, cause in [
        ({"query": ""}, "empty"),
        ({}, "query or queryRegex"),
        ({"query": "a", "queryRegex": "a"}, "combined"),
        ({"queryRegex": "("}, "not valid"),
    ]:
        assert cause in await desk.refusal("search-scratchpad-content", id=pad, **arguments)
