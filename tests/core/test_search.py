import pytest

from scratchpad.core.search import evidence, ranked, ranking
from scratchpad.errors import InvalidInputError, LimitError, NotFoundError
from scratchpad.text.tokens import Budget

MODES = ["ranked", "literal", "regex"]


def settle(pads):
    while pads.maintain():
        pass


def paths(pads, *args, **options):
    return [hit.path for hit in pads.search(*args, **options).items]


def pages(pads, *args, **options):
    page = pads.search(*args, **options)
    yield page
    while page.cursor:
        page = pads.search(*args, **options, cursor=page.cursor)
        yield page


def rendered(page):
    return "".join(
        f"{hit.path} v{hit.version}\n" + "".join(f"{each.line}: {each.text}\n" for each in hit.snippets)
        for hit in page.items
    )


def test_any_script_and_any_identifier_is_found_before_and_after_indexing(any_pads):
    queries = {
        "OPS-417 won't touch src/io.py": ["OPS-417", "won't", "src/io.py", "io"],
        "明天檢查快取設定後重啟nginx服務": ["快取", "快取設定", "啟", "nginx"],
        "カタカナのメモ 한국어로 ภาษาไทย🚀": ["カタカナ", "メモ", "한국어", "ไทย", "🚀"],
        "login flow for the web app": ["flow login", "login app"],
        "retry limit is five": ["what retry limit did we choose", "retries"],
        "a -> b * 2": ["->", "*"],
    }
    for number, text in enumerate(queries):
        any_pads.write(f"p{number}", f"intro\n{text}\n")
    for _ in ("unindexed", "indexed"):
        for number, (text, asked) in enumerate(queries.items()):
            for query in asked:
                hit = any_pads.view(read_only=True).search(query).items[0]
                assert (hit.path, hit.snippets[0][:2]) == (f"p{number}", (2, text)), query
                assert hit.snippets[0].matches
        settle(any_pads)


@pytest.mark.parametrize(
    ("query", "parts"),
    [
        ("OPS-417", "OPS 417 ops 417"),
        ("src/io.py", "src io py src/io io.py"),
        ("user_id", "user id, user-id, userId"),
        ("getUserName", "get user name, get_user_name"),
        ("C++", "C language, C"),
        ("retry limit", "limit retry, limits of retries"),
        ("快取設定", "設定 快取 取設"),
    ],
)
def test_the_whole_ranks_above_its_parts(pads, query, parts):
    pads.write("whole", f"some longer notes that mention {query} just once, among many other words")
    pads.write("parts", parts)
    assert paths(pads, query) == ["whole", "parts"]
    assert paths(pads, f'tell me about "{query}" please') == ["whole", "parts"]


def test_a_path_counts_for_more_than_a_mention(pads):
    pads.write("auth/findings.md", "first line\nsecond")
    pads.write("other.md", "see the findings")
    hits = pads.search("findings").items
    assert [hit.path for hit in hits] == ["auth/findings.md", "other.md"]
    assert hits[0].snippets == [(1, "first line", [])]


@pytest.mark.parametrize("mode", ["ranked", "literal"])
@pytest.mark.parametrize("query", ['"open', "AND", "*", "(", "NEAR(a b)", "'", "\\", "a:b", "%", "\u0301"])
def test_no_query_is_a_syntax_error(pads, mode, query):
    pads.write("a", f"x {query} y")
    assert paths(pads, query, mode=mode) == ["a"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"query": ""}, "empty"),
        ({"query": "a\0"}, "NUL"),
        ({"query": "\ud800"}, "surrogate"),
        ({"query": "a" * 2001}, "2,000"),
        ({"limit": 0}, "limit"),
        ({"context_lines": 51}, "0 to 50"),
        ({"cursor": "abcdx1"}, "cursor"),
        ({"mode": "fuzzy"}, "ranked, literal or regex"),
    ],
)
def test_bad_input_names_its_cause(pads, mode, options, cause):
    with pytest.raises((InvalidInputError, LimitError), match=cause):
        pads.search(**{"query": "a", "mode": mode, **options})


@pytest.mark.parametrize("mode", MODES)
def test_each_match_has_its_own_snippet_and_each_line_appears_once(pads, mode):
    pads.write("a", "".join(f"zebra {n}\r\n" if n in (1, 3, 42) else f"line {n}\r\n" for n in range(1, 44)))
    (hit,) = pads.search("zebra", mode=mode, context_lines=2).items
    assert [each.line for each in hit.snippets] == [1, 2, 3, 4, 5, 40, 41, 42, 43]
    assert [each.text for each in hit.snippets if each.matches] == ["zebra 1", "zebra 3", "zebra 42"]
    assert hit.snippets[-1].text == "line 43"


@pytest.mark.parametrize("mode", MODES)
def test_a_huge_line_is_cut_around_the_match(pads, mode):
    pads.write("a", "top\n" + "word " * 60_000 + "zebra " + "word " * 60_000 + "\n" + "long " * 9000)
    (hit,) = pads.search("zebra", mode=mode, context_lines=1).items
    top, match, below = hit.snippets
    assert (top.text, match.line, match.text[slice(*match.matches[0])]) == ("top", 2, "zebra")
    assert match.text[0] == match.text[-1] == below.text[-1] == "…"
    assert len(match.text) < 250 > len(below.text)


@pytest.mark.parametrize("mode", MODES)
def test_private_areas_projects_and_tenants_stay_apart(any_pads, mode):
    for path in ("auth/a", "authors/b", "@other/c", "@~bob/d"):
        any_pads.write(path, "zebra")
    any_pads.view(tenant="stranger").write("e", "zebra")
    settle(any_pads)
    settle(any_pads.view(tenant="stranger"))
    agent = any_pads.view(sees_all_areas=False)
    assert paths(agent, "zebra", "auth", mode=mode) == ["auth/a"]
    assert set(paths(agent, "zebra", mode=mode)) == {"auth/a", "authors/b"}
    assert set(paths(agent, "zebra", mode=mode, all_projects=True)) == {"auth/a", "authors/b", "@other/c"}
    assert "@~bob/d" in paths(agent.view(agent="bob"), "zebra", mode=mode, all_projects=True)
    with pytest.raises(NotFoundError):
        agent.search("zebra", "@~bob/", mode=mode)


@pytest.mark.parametrize("narrow_pads", [1, 500])
@pytest.mark.parametrize("read_whole_bytes", [0, 10_000])
def test_no_pad_is_crowded_out_or_lost_with_a_common_word(pads, monkeypatch, narrow_pads, read_whole_bytes):
    monkeypatch.setattr(evidence, "POSTINGS_AT_ONCE", 10)
    monkeypatch.setattr(evidence, "_READ_WHOLE_BYTES", read_whole_bytes)
    monkeypatch.setattr(ranking, "_POOL_PADS", 4)
    monkeypatch.setattr(ranked, "_NARROW_SCOPE_PADS", narrow_pads)
    for number in range(20):
        pads.write(f"loud/{number}", "zebra zebra common")
    pads.write("quiet/a", "a zebra, in passing")
    pads.write("quiet/b", "common")
    pads.write("@~bob/c", "zebra common")
    settle(pads)
    assert set(paths(pads, "zebra common", "quiet")) == {"quiet/a", "quiet/b"}
    agent = pads.view(sees_all_areas=False)
    paged = [
        hit.path for page in pages(agent, "zebra common", limit=3, all_projects=True) for hit in page.items
    ]
    assert paged == paths(pads, "zebra common", limit=100)
    assert len(set(paged)) == len(paged) == 22


def test_the_best_lines_of_one_long_pad_come_in_pages(pads):
    lines = [f"entry {n} {'zebra' if n % 100 == 0 else 'filler'} and so on" for n in range(1, 3001)]
    lines[2221] = "the zebra crossing"
    pads.write("log", "\n".join(lines))
    found = [[each.line for each in page.items[0].snippets] for page in pages(pads, "zebra crossing", "log")]
    assert 2222 in found[0]
    assert sorted(line for page in found for line in page) == sorted([2222, *range(100, 3001, 100)])
    assert [each.line for each in pads.search("zebra crossing").items[0].snippets] == [2222]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("budget", [Budget(60, 1000), Budget(2000, 150)])
def test_pages_keep_to_the_budget_and_reach_every_pad(pads, mode, budget):
    for number in range(6):
        pads.write(f"p{number}", ("快取" * 90 + " zebra\n" + "filler " * 50 + "\n") * 3)
    found = list(pages(pads, "zebra", mode=mode, budget=budget, context_lines=2))
    assert all(page.items and budget.holds(rendered(page)) for page in found)
    matched = {
        hit.path for page in found for hit in page.items if any("zebra" in s.text for s in hit.snippets)
    }
    assert len(matched) == 6


def test_a_long_line_shows_the_part_where_most_terms_meet(pads):
    pads.write(
        "a", "zebra " + "filler " * 100 + "crossing " + "filler " * 100 + "a crossing for a zebra, " * 2
    )
    (shown,) = pads.search("zebra crossing").items[0].snippets
    assert {shown.text[start:end] for start, end in shown.matches} == {"zebra", "crossing"}


def test_a_line_that_fills_many_chunks_is_shown_once_and_hides_no_other(pads):
    pads.write("a", "zebra above\n" + "zebra zebra filler " * 10_000 + "\nzebra below\n")
    (hit,) = pads.search("zebra", "a").items
    assert [snippet.line for snippet in hit.snippets] == [1, 2, 3]
