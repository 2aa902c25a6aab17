import re
from html import unescape
from urllib.parse import quote

import pytest

from scratchpad.core import thoughts
from scratchpad.core.coordination import claims
from scratchpad.core.focus import Focus
from scratchpad.core.places import browsing
from scratchpad.core.search import exact
from scratchpad.core.upkeep import purging
from scratchpad.core.workspaces import Workspaces


def listed(client, url):
    """The pads that a page links to, in order."""
    main = client.get(url).text.partition("<main")[2]
    return list(dict.fromkeys(re.findall(r'href="/pads/([^"#?]+)', main)))


def scanned(client, url):
    """The address of the results that a search page left for a second request."""
    text = client.get(url).text
    assert "Nothing matches" not in text
    return unescape(re.search('data-pending="(.+?)"', text)[1])


def save(client, pads, path, text, **fields):
    pad = pads.stat(path)
    form = {"text": text, "version": pad.version, "start": 0, "end": pad.chars, **fields}
    return client.post(f"/edit/shop/{path}", json={name: str(value) for name, value in form.items()})


def test_every_kind_of_page_is_served_on_every_backend(any_pads, serve):
    pads = any_pads.as_author("scout")
    pads.write("auth/a.md", "# Tokens\n")
    pads.write("auth/gone.md", "x")
    pads.delete("auth/gone.md")
    pads.logs.append("runs", "Tokens pass")
    Workspaces(pads.handle).start("Port it", 3)
    client = serve(pads)
    for url, expected in {
        "/": "Port it",
        "/pads": "a.md",
        "/pads?status=deleted": "gone.md",
        "/spaces/default/auth?view=read": "Tokens</h1>",
        "/spaces/default/Port it": "<progress",
        "/workspaces": "0 / 3",
        "/logs": "runs",
        "/logs/default/runs": "Tokens pass",
        "/activity": "deleted",
        "/search?q=tokens": "<mark>Tokens</mark> pass",
        "/pads/default/auth/a.md": "Tokens</h1>",
        "/history/default/auth/a.md": "<ins># Tokens",
        "/edit/default/auth/a.md": "# Tokens",
        "/health": "ok",
    }.items():
        answer = client.get(url)
        assert (answer.status_code, expected in answer.text) == (200, True), url


def test_pads_are_filtered_sorted_and_paged(pads, client):
    for path, size in (("b", 3), ("A", 1), ("@lab/c", 2)):
        pads.write(path, "x" * size)
    assert listed(client, "/pads") == ["lab/c", "shop/A", "shop/b"]
    assert listed(client, "/pads?order=name") == ["shop/A", "shop/b", "lab/c"]
    assert listed(client, "/pads?order=size&size=2") == ["shop/b", "lab/c"]
    assert listed(client, "/pads?order=size&size=2&page=9") == ["shop/A"]
    assert listed(client, "/pads?project=lab") == ["lab/c"]
    assert listed(client, "/pads?name=a") == ["shop/A"]


def test_the_timeline_and_a_log_page_back_to_their_start(pads, client):
    pads.transaction(lambda pads: [pads.logs.append("runs", f"entry {number}.") for number in range(130)])
    for url in ("/activity", "/logs/shop/runs"):
        seen = []
        while url:
            text = client.get(url).text
            seen += map(int, re.findall(r"entry (\d+)\.", text))
            url = unescape("".join(re.findall(r'href="([^"]+)">Earlier', text)))
        assert sorted(seen) == list(range(130))


def test_search_finds_text_and_takes_signs_literally(pads, client):
    pads.write("auth/a.md", "first\nTokens expire hourly.")
    pads.write("auth/b.md", "50% done")
    assert 'href="/pads/shop/auth/a.md#L2"' in client.get("/search?q=expire").text
    assert listed(client, scanned(client, "/search?q=%25")) == ["shop/auth/b.md"]
    assert "Nothing matches" in client.get("/?name=%25").text
    assert "not valid" in client.get(scanned(client, "/search?q=(&mode=regex")).text
    assert listed(client, scanned(client, "/search?q=OKEN+")) == ["shop/auth/a.md"]
    assert "Nothing matches" in client.get(scanned(client, "/search?q=OKEN&mode=literal")).text


@pytest.mark.parametrize("query", ["half", "-%3E", "word&mode=literal", "w.rd&mode=regex"])
def test_a_search_page_does_not_wait_for_a_scan(pads, client, monkeypatch, query):
    pads.write("a.md", "word -> halfway")
    with monkeypatch.context() as patch:
        patch.delattr(exact, "search")
        url = scanned(client, f"/search?q={query}")
    assert listed(client, url) == ["shop/a.md"]


def test_a_scan_that_runs_out_of_time_does_not_say_that_nothing_matches(pads, client, monkeypatch):
    monkeypatch.setattr(exact, "_SCAN_SECONDS", -1)
    pads.write("a.md", "hay")
    pads.write("b.md", "Needle")
    text = client.get(scanned(client, "/search?q=eedl")).text
    assert "Nothing so far" in text
    more = unescape(re.search('href="([^"]+)">More results', text)[1])
    assert listed(client, scanned(client, more)) == ["shop/b.md"]


def test_the_timeline_tells_of_a_lapsed_claim_and_a_purge(any_pads, clock, serve):
    pads = any_pads.as_author("scout")
    pads.write("gone.md", "secret")
    purging.purge_path(pads, "gone.md")
    pads.claims.take("a.md", ttl_seconds=1)
    clock.advance(seconds=2)
    pads.handle.write(claims.announce_lapsed)
    words = " ".join(unescape(re.sub("<[^>]*>", " ", serve(pads).get("/activity").text)).split())
    assert re.search("A claim expired on a.md .* UTC scout's claim .* scout purged gone.md", words)
    assert "someone" not in words


def test_a_search_says_when_it_left_log_entries_out(pads, client, monkeypatch):
    for text in ("needle", "hay", "hay"):
        pads.logs.append("runs", text)
    assert "<mark>needle</mark>" in client.get(scanned(client, "/search?q=NEEDLE")).text
    monkeypatch.setattr(browsing, "SEARCHED_ENTRIES", 2)
    assert "were not searched" in client.get(scanned(client, "/search?q=needle")).text


def test_a_pad_shows_its_tokens_in_either_language(pads, client):
    pads.write("a.md", "word" * 100)
    assert "≈ 100 tokens" in client.get("/pads/shop/a.md").text
    chinese = client.get("/pads/shop/a.md", headers={"Accept-Language": "fr, zh-TW;q=0.9, en;q=0.8"}).text
    assert "≈ 100 個 token" in chinese
    assert "{{" not in chinese


def test_thoughts_and_the_focus_file_are_in_the_menu(pads, client, tmp_path):
    thoughts.add(pads, "Perhaps.")
    Focus.on_disk(pads, tmp_path / "focus.md").create()
    assert 'href="/pads/shop/think/thoughts.md"' in client.get("/logs").text
    assert 'href="/pads/default/focus/scratchpad.md"' in client.get("/logs").text
    assert "edit that file" in client.get("/pads/default/focus/scratchpad.md").text


def test_a_moved_pad_is_followed(pads, client):
    pads.write("a.md", "x")
    pads.move("a.md", "@lab/b.md")
    assert client.get("/pads/shop/a.md?view=raw").url == "http://localhost:3000/pads/lab/b.md?view=raw"


@pytest.mark.parametrize(
    ("typed", "place"), [(" b.md ", "lab/b.md"), ("@other/b.md", "other/b.md"), ("@notes", "lab/%40notes")]
)
def test_a_typed_path_is_in_the_project_at_hand_unless_it_names_another(pads, client, typed, place):
    created = client.post("/new", json={"project": "lab", "path": typed, "text": "x"}).json()
    client.post(f"/delete/{place}", json={"version": "1"})
    pads.write("@lab/a.md", "y")
    renamed = client.post("/rename/lab/a.md", json={"to": typed, "version": "1"}).json()
    assert created == renamed == {"location": f"/pads/{place}"}


def test_one_of_a_thing_is_not_plural(pads, serve):
    pads.write("a.md", "x")
    client = serve(pads.view(limits=pads.caller.limits._replace(history_days=1)))
    assert re.findall(r"\b1 (line|token|day)\b", client.get("/pads/shop/a.md").text) == [
        "line",
        "token",
        "day",
    ]


def test_changes_keep_to_the_rules_of_the_core(pads, client):
    pads.write("auth/a.md", "a")
    pads.write("auth/b.md", "b")
    assert client.post("/delete/shop/auth/b.md", json={"version": "7"}).status_code == 409
    client.post("/delete/shop/auth/b.md", json={"version": "1"})
    assert pads.spaces.get("auth").pads == 1
    assert pads.history("auth/b.md")[0].author == "viewer"
    client.post("/set-status/shop/auth", json={"active": "0"})
    assert "inactive" in save(client, pads, "auth/a.md", "changed").json()["error"]
    client.post("/set-status/shop/auth", json={"active": "1"})
    pads.claims.take("auth/a.md")
    assert "claimed by scout" in save(client, pads, "auth/a.md", "changed").json()["error"]
    assert "exists" in client.post("/new", json={"path": "@shop/auth/a.md", "text": "new"}).json()["error"]
    assert pads.read("auth/a.md").text == "a"


def test_a_log_is_deleted_and_restored(pads, client):
    pads.logs.append("runs", "one")
    assert (
        "/restore-log/shop/runs"
        in client.get(client.post("/delete-log/shop/runs", json={}).json()["location"]).text
    )
    assert not pads.logs.list()
    client.post("/restore-log/shop/runs", json={})
    assert pads.logs.read("runs").total == 1


def test_a_draft_outlives_the_deletion_of_its_pad(pads, client):
    pads.write("a.md", "old")
    pads.delete("a.md")
    form = {"text": "mine", "version": "1", "start": "0", "end": "3"}
    assert "scout deleted this pad" in client.post("/edit/shop/a.md", json=form).json()["conflict"]
    client.post("/edit/shop/a.md", json={**form, "over": "0"})
    assert pads.read("a.md").text == "mine"


def test_a_draft_follows_its_pad_when_that_is_moved(pads, client):
    pads.write("a.md", "old")
    pads.move("a.md", "b.md")
    form = {"text": "mine", "version": "1", "start": "0", "end": "3"}
    assert client.post("/edit/shop/a.md", json=form).json() == {"location": "/pads/shop/b.md"}
    assert pads.read("b.md").text == "mine"


@pytest.mark.parametrize("late", ["one\nmore\nlater\n", "ONE\nmore\n"])
def test_after_combining_only_a_clash_holds_up_a_save(pads, client, late):
    pads.write("a.md", "one\n")
    pads.append("a.md", "more\n")
    combined = save(client, pads, "a.md", "mine\n", version=1, end=4).json()["combined"]
    pads.write("a.md", late, overwrite=True)
    answer = save(client, pads, "a.md", **combined).json()
    assert ("conflict" in answer) == ("ONE" in late)
    assert pads.read("a.md").text == late.replace("one", "mine")


def test_a_draft_is_not_saved_over_another_pad_that_took_its_path(pads, client):
    pads.write("a.md", "old")
    pads.write("b.md", "other")
    pads.delete("a.md")
    pads.move("b.md", "a.md")
    assert "Another pad" in save(client, pads, "a.md", "mine", version=1, end=3, over=3).json()["error"]
    assert pads.read("a.md").text == "other"


def test_a_deleted_pad_can_be_restored_after_its_space_has_moved(pads, client):
    pads.write("auth/a.md", "old")
    pads.delete("auth/a.md")
    pads.spaces.move("auth", "lab")
    (link,) = listed(client, "/pads?status=deleted")
    assert f'action="/restore/{link}"' in client.get(f"/pads/{link}").text


def test_a_long_pad_opens_before_all_of_it_is_cut(pads, client):
    pads.write("a.md", "Some words.\n\n" * 30_000)
    first, whole = (client.get(f"/pads/shop/a.md{query}").text for query in ("", "?since=0"))
    assert (first.count("<section"), "data-pending" in first, "Some words." in first) == (2, True, True)
    assert (whole.count("<section") > 20, "data-pending" in whole) == (True, False)


def test_a_long_pad_is_edited_a_part_at_a_time(pads, client):
    text = "".join(f"line {number}\r\n" for number in range(1, 60_000))
    pads.write("a.md", text)
    page = client.get("/edit/shop/a.md?line=30000").text
    form = dict(re.findall(r'name="(version|start|end)" value="(\d+)"', page))
    part = re.search("<textarea.*?>\n(.*)</textarea>", page, re.DOTALL)[1]
    assert len(part) < len(text) / 4
    pads.edit("a.md", "top\r\nline 7\r\n", old_text="line 7\r\n")
    answer = client.post(
        "/edit/shop/a.md", json={**form, "text": part.replace("line 30000\n", "mine\n")}
    ).json()
    assert "line 29999\nmine\nline 30001\n" in answer["combined"]["text"]
    saved = save(client, pads, "a.md", **answer["combined"]).json()
    assert abs(int(saved["location"].partition("#L")[2]) - 30_000) < 200
    assert pads.read("a.md").text == text.replace("line 30000\r", "mine\r").replace(
        "line 7\r", "top\r\nline 7\r"
    )


@pytest.mark.parametrize(
    "url",
    [
        "/pads?page=0",
        "/pads?page=²",
        "/pads?project=a/b",
        "/pads?project=%00",
        "/pads/",
        "/pads/shop/a.md?version=9",
        "/pads/shop/a%00",
        "/windows/shop/a.md?index=5",
        "/history/shop/a.md?to=9",
        "/activity?before=" + "9" * 30,
        "/logs/shop/none",
        "/spaces/shop/none",
        "/" + quote("<b>"),
    ],
)
def test_a_bad_address_gets_a_page_that_explains(pads, client, url):
    pads.write("a.md", "x")
    answer = client.get(url)
    assert answer.status_code in (400, 404)
    assert "Cannot show this" in answer.text


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"\xff",
        b"[" * 100_000,
        b'{"path": 1}',
        rb'{"path": "\ud800/.."}',
        rb'{"path": "a", "text": "\ud800"}',
    ],
    ids=range(7),
)
def test_a_malformed_form_is_refused(pads, client, body):
    answer = client.post("/new", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == 400
    assert answer.json()["error"]
    assert not pads.list(all_projects=True)


def test_an_oversize_form_is_refused(pads, serve):
    client = serve(pads.view(limits=pads.caller.limits._replace(request_bytes=100)))
    assert client.post("/new", json={"path": "a", "text": "x" * 100}).status_code == 413
