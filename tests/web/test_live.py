"""Pages in Chromium while another process writes."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

LONG = "".join(f"Paragraph {number} of a long pad.\n\n" for number in range(1, 20_001))


def test_a_write_keeps_the_readers_place_and_selection(pads, page, visit):
    pads.write("a.md", LONG)
    visit("/pads/shop/a.md#L9999")
    paragraph = page.get_by_text("Paragraph 5000 of")
    expect(paragraph).to_be_in_viewport()
    paragraph.select_text()
    top = paragraph.bounding_box()["y"]
    pads.edit("a.md", "# Far above\n\nParagraph 1 of", old_text="Paragraph 1 of")
    pads.edit("a.md", "# Just above\n\nParagraph 4970 of", old_text="Paragraph 4970 of")
    pads.edit("a.md", "Just below", old_text="Paragraph 5001 of")
    for words in ("Just above", "Just below"):
        expect(page.locator("#document")).to_contain_text(words)
    assert page.evaluate("getSelection().toString()").strip() == "Paragraph 5000 of a long pad."
    assert paragraph.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_following_shows_each_append_and_fetches_little_else(pads, page, visit):
    pads.write("a.md", LONG)
    visit("/pads/shop/a.md")
    page.get_by_role("button", name="Follow").click()
    expect(page.get_by_text("Paragraph 20000 of")).to_be_in_viewport()
    responses = []
    page.on("response", lambda response: "version=1" not in response.url and responses.append(response))
    pads.append("a.md", "## News\n\n" + "Fresh words.\n\n" * 30 + "The end.", author="tester")
    expect(page.get_by_text("The end.")).to_be_in_viewport()
    expect(page.locator(".byline").last).to_contain_text("tester")
    sent = "".join(response.text() for response in responses)
    assert "The end." in sent
    assert sent.count("of a long pad") <= 2
    assert len(sent) < 20_000
    page.mouse.move(600, 400)
    page.mouse.wheel(0, -600)
    expect(page.get_by_role("button", name="Follow")).to_have_attribute("aria-pressed", "false")


@pytest.mark.parametrize("view", ["rendered", "raw"])
def test_a_page_that_was_kept_up_to_date_is_the_page_that_a_reload_gives(pads, page, visit, view):
    pads.write("a.md", "")
    visit(f"/pads/shop/a.md?view={view}")
    items = "".join(f"- item {number}\n" for number in range(700))
    for change in (
        lambda: pads.append("a.md", "# Title\n\n- one"),
        lambda: pads.append("a.md", items),
        lambda: pads.edit("a.md", "\n\n```\n- item 300\n", old_text="- item 300\n"),
        lambda: pads.delete("a.md"),
        lambda: pads.restore("a.md"),
        lambda: pads.move("a.md", "b.md"),
        lambda: pads.edit("b.md", "Top\n\n\n# Title", old_text="# Title"),
        lambda: pads.append("b.md", "```\n\n## Last words"),
    ):
        expect(page.locator("#version")).to_have_text(f"v{change().version}")
    shown = "() => [...document.querySelectorAll('[data-at], #outline a')].map(each => each.outerHTML)"
    expect(page.locator("#document")).to_contain_text("Last words")
    assert "/pads/shop/b.md" in page.url
    fresh = page.context.new_page()
    fresh.goto(page.url)
    expect(fresh.locator("#document > :not([data-prints])")).to_have_count(0)
    page.wait_for_function(f"expected => ({shown})().join() === expected.join()", arg=fresh.evaluate(shown))


def test_a_page_shows_the_pad_that_took_its_path_in_the_view_that_suits_it(pads, page, visit):
    pads.write("a.md", "first")
    pads.write("b.md", "# second")
    visit("/pads/shop/b.md")
    visit("/pads/shop/a.md")
    pads.transaction(lambda pads: (pads.delete("a.md"), pads.move("b.md", "a.md")))
    expect(page.locator("#document h1")).to_contain_text("second")
    pads.move("a.md", "a.py")
    expect(page.locator("#document.raw code")).to_have_text("# second")


def test_a_link_that_is_defined_later_and_far_away_comes_to_life(pads, page, visit):
    pads.write("a.md", "See [the spec].\n\n" + LONG[:60_000])
    visit("/pads/shop/a.md")
    pads.append("a.md", "\n[the spec]: spec.md\n")
    expect(page.get_by_role("link", name="the spec")).to_be_visible()


def test_ten_tabs_all_keep_up(pads, page, visit):
    pads.write("a.md", "first")
    tabs = [page, *(page.context.new_page() for _ in range(9))]
    for tab, route in zip(tabs, ["/pads/shop/a.md"] * 9 + ["/activity"], strict=True):
        visit(route, tab)
    pads.append("a.md", "second")
    for tab in tabs:
        expect(tab.locator("main")).to_contain_text("second")


def test_a_page_catches_up_after_a_dropped_connection(pads, page, visit, viewer, start_viewer):
    pads.write("a.md", "first")
    visit("/pads/shop/a.md")
    viewer.stop()
    expect(page.locator("#connection")).to_have_text("Offline")
    pads.append("a.md", "missed")
    page.context.request.get(start_viewer("--port", viewer.port).printed)
    expect(page.locator("#document")).to_contain_text("missed")
    expect(page.locator("#connection")).to_have_text("Live")
