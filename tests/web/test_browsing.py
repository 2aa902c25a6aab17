"""Finding, reading and correcting, in Chromium."""

from urllib.parse import quote

import pytest
from support.browser import accessibility_faults, new_page

from scratchpad.core.users.keys import Keys
from scratchpad.core.workspaces import Workspaces

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "<img src=x onerror=alert(1)>\"'><b>List<String>"
LONG = "".join(f"## Part {number}\n\nWords of part {number}.\n\n" for number in range(1, 3001))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def test_browsing_leads_from_a_project_to_a_line(pads, page, visit):
    visit("/")
    expect(page.locator("main")).to_contain_text("scratchpad install")
    pads.write("@lab/other/b.md", "b")
    pads.write("auth/plan.md", LONG)
    page.locator(".side").get_by_role("link", name="shop").click()
    expect(page.locator(".card h3")).to_have_text(["auth"])
    page.locator(".card a").click()
    page.get_by_role("link", name="plan.md").click()
    expect(page.locator(".byline")).to_contain_text("scout")
    last = page.locator("#outline a").last
    heading = page.get_by_role("heading", name=last.text_content(), exact=True)
    expect(heading).to_have_count(0)
    last.click()
    expect(heading).to_be_in_viewport()
    page.get_by_role("link", name="Raw").click()
    page.locator('.number[aria-label="3"]').click()
    page.locator('.number[aria-label="5"]').click(modifiers=["Shift"])
    assert page.url.endswith("?view=raw#L3-L5")
    page.reload()
    expect(page.locator(".named")).to_have_text(["Words of part 1.", "", "## Part 2"])
    press(page, "Number lines from the end")
    expect(page.locator(".number").first).to_have_attribute("aria-label", "12000")


def test_any_path_has_a_page(pads, page, visit):
    for path in ("%2e%2e/a b\\%2F漢?#&.md", "@shop/@odd"):
        pads.write(path, "the text")
        visit("/pads")
        page.locator(".rows a").first.click()
        expect(page.locator("#document")).to_contain_text("the text")


def test_filters_apply_as_they_are_typed(pads, page, visit):
    for space in ("auth", "billing", "old"):
        pads.write(f"{space}/a.md", "x")
    pads.spaces.set_active("old", False)
    visit("/")
    page.get_by_label("Filter by name").press_sequentially("l")
    expect(page.locator(".card h3")).to_have_text(["old", "billing"])
    expect(page.get_by_label("Filter by name")).to_be_focused()
    page.get_by_label("Status").select_option("active")
    page.reload()
    expect(page.locator(".card h3")).to_have_text(["billing"])


def test_search_works_by_keyboard_and_jumps_to_the_line(pads, page, visit):
    pads.write("auth/plan.md", LONG + "The zebra crossed.\n\n" + LONG)
    visit("/")
    page.keyboard.press("/")
    page.keyboard.type("Zebr")
    expect(page.locator("#suggestions mark")).to_have_text("zebr")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".named")).to_have_text("The zebra crossed.")
    expect(page.locator(".named")).to_be_in_viewport()
    visit("/search?q=nothing")
    page.get_by_role("searchbox").fill("zebras")
    expect(page.locator("#results mark")).to_have_text("zebra")


def test_a_pad_is_created_renamed_deleted_and_restored(pads, page, visit):
    visit("/new?project=shop")
    page.get_by_label("Path").fill("auth/a.md")
    page.get_by_label("Text", exact=True).fill("first\n")
    press(page, "Save")
    expect(page.locator("#document")).to_contain_text("first")
    press(page, "Rename")
    page.get_by_label("Path").fill("auth/b.md")
    pads.append("auth/a.md", "written while the dialog is open\n")
    expect(page.locator("#version")).to_have_text("v2")
    page.keyboard.press("Enter")
    page.wait_for_url("**/pads/shop/auth/b.md")
    pads.write("auth/b.md", "second\n", overwrite=True)
    page.get_by_role("link", name="History").click()
    expect(page.locator(".diff del, .diff ins")).to_have_text(
        ["first", "written while the dialog is open", "second"]
    )
    page.locator(".versions a", has_text="v1").click()
    press(page, "Restore v1")
    expect(page.locator("#document")).to_contain_text("first")
    press(page, "Delete")
    press(page, "Delete")
    expect(page.locator("#notices")).to_contain_text("was deleted")
    press(page, "Restore")
    expect(page.locator("#version")).to_have_text("v7")
    assert pads.read("auth/b.md").text == "first\n"


def test_a_claim_is_broken_and_a_space_closed_and_moved(pads, page, visit):
    pads.write("auth/a.md", "x")
    pads.claims.take("auth/a.md")
    visit("/pads/shop/auth/a.md")
    expect(page.locator("#notices")).to_contain_text("Claimed by scout")
    press(page, "Break claim")
    expect(page.locator(".notice")).to_have_count(0)
    visit("/spaces/shop/auth")
    press(page, "Deactivate")
    expect(page.locator(".heading")).to_contain_text("Inactive")
    press(page, "Change project")
    page.get_by_role("combobox", name="Project").fill("lab")
    # The news of the move comes before its answer, while this address names nothing.
    page.evaluate("""() => {
        const tabs = new BroadcastChannel(document.getElementById("connection").dataset.stream);
        window.told = new Promise(done => { tabs.onmessage = () => requestAnimationFrame(done) });
    }""")

    def answer_late(route):
        response = route.fetch()
        page.evaluate("told.then(() => fetch('/health')).then(() => null)")
        route.fulfill(response=response)

    page.route("**/move-space/**", answer_late)
    press(page, "Move")
    page.wait_for_url("**/spaces/lab/auth")
    assert (pads.spaces.get("@lab/auth").active, pads.claims.list()) == (False, [])


def test_a_conflict_shows_both_texts_and_loses_neither(pads, page, visit):
    pads.write("a.md", "one\r\ntwo\r\n")
    visit("/edit/shop/a.md")
    box = page.locator("textarea")
    box.fill("mine\ntwo\n")
    pads.append("a.md", "theirs\r\n")
    expect(page.locator("#newer")).to_contain_text("scout has written v2")
    held = []
    page.route("**/edit/shop/a.md", lambda route: held.append(route), times=1)
    with page.expect_request("**/edit/shop/a.md"):
        press(page, "Save")
    expect(box).not_to_be_editable()
    held[0].continue_()
    expect(page.locator(".conflict ins")).to_have_text("theirs")
    expect(box).to_have_value("mine\ntwo\n")
    assert accessibility_faults(page) == []
    press(page, "Combine both")
    pads.append("a.md", "and more\r\n")
    press(page, "Save")
    page.wait_for_url("**/pads/shop/a.md")
    assert pads.read("a.md").text == "mine\r\ntwo\r\ntheirs\r\nand more\r\n"

    visit("/edit/shop/a.md")
    box.fill("only mine")
    pads.append("a.md", "late")
    press(page, "Save")
    press(page, "Save mine instead")
    page.wait_for_url("**/pads/shop/a.md")
    assert pads.read("a.md").text == "only mine"
    assert pads.read("a.md", version=5).text.split()[-1] == "late"


def test_saving_changes_only_what_was_typed(pads, page, visit):
    texts = ["\n\na\r\nb\nc\rd\r", "\ufeff</textarea>&amp;\x85\x0c\u2028😀\r\n", "漢字" * 100_000]
    for number, text in enumerate(texts):
        pads.write(f"{number}.md", text)
        visit(f"/edit/shop/{number}.md")
        page.locator("textarea").evaluate("box => box.setRangeText('!', box.value.length, box.value.length)")
        page.keyboard.press("Control+Enter")
        page.wait_for_url(f"**/pads/shop/{number}.md")
        assert pads.read(f"{number}.md").text == text + "!"


def test_markup_stays_text_in_every_field(pads, page, visit, viewer):
    agent = pads.in_project(MARKUP).as_author(MARKUP)
    text = f"# {MARKUP}\n\n<script>alert(1)</script>\n\n![image]({viewer.origin}/pixel.png)"
    agent.write(f"{MARKUP}/{MARKUP}", text)
    agent.claims.take(f"{MARKUP}/{MARKUP}")
    agent.logs.append(MARKUP, MARKUP)
    agent.spaces.create(f"</title>{MARKUP}", MARKUP)
    workspaces = Workspaces(agent.handle)
    task = workspaces.start(MARKUP, 2).space
    workspaces.update(working_on=MARKUP)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    name = quote(MARKUP)
    spaces = [f"/spaces/{name}/{quote(space.name)}?view=read" for space in agent.spaces.list()]
    pad_pages = [f"/{view}/{name}/{name}/{name}" for view in ("pads", "history", "edit")]
    lists = [f"/?project={name}", "/pads", "/workspaces", "/logs", "/activity", f"/search?q={name}"]
    assert any(quote(task.name) in route for route in spaces)
    for route in (*lists, *spaces, *pad_pages, f"{pad_pages[0]}?view=raw", f"/logs/{name}/{name}"):
        page.goto(viewer.origin + route)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("b, string, [onerror], body script, main img").count() == 0, route
    assert all(url.startswith(viewer.origin) and "pixel" not in url for url in requests)


@pytest.mark.parametrize(("scheme", "width", "locale"), [("light", 1280, "en"), ("dark", 360, "zh-TW")])
def test_pages_are_accessible_and_fit_the_screen(pads, browser, viewer, scheme, width, locale):
    pads.write(
        "auth/a.md", "# A\n\n- [x] [b](c)\n\n## D\n\n```py\nx = 'y' # z\n```\n\n|e|\n|-|\n|" + "f" * 200
    )
    pads.claims.take("auth/a.md")
    pads.logs.append("runs", "a")
    Workspaces(pads.handle).start("Port", 2)
    routes = ["/", "/pads", "/spaces/shop/Port", "/logs/shop/runs", "/activity", "/search?q=a", "/new"]
    routes += ["/pads/shop/auth/a.md", "/pads/shop/auth/a.md?view=raw", "/history/shop/auth/a.md"]
    # Most colours and controls are on every page, so the second theme needs a look at only some.
    audited = routes if scheme == "light" else [routes[0], routes[4], routes[-3], routes[-1]]
    with new_page(
        browser, color_scheme=scheme, locale=locale, viewport={"width": width, "height": 800}
    ) as page:
        page.context.request.get(viewer.printed)
        for route in routes:
            page.goto(viewer.origin + route)
            assert route not in audited or accessibility_faults(page) == [], route
            assert page.evaluate("document.documentElement.scrollWidth") <= width, route
        assert page.locator("html").get_attribute("lang")[:2] == locale[:2]


def test_a_user_signs_in_with_a_key_beside_another_viewer(pads, page, visit, start_viewer):
    pads.write("owners/a.md", "x")
    pads.view(tenant="al").write("users/a.md", "x")
    page.goto(start_viewer("--host", "127.0.0.1").origin)
    page.get_by_label("Your key").fill(Keys(pads.handle).add("al")[1])
    press(page, "Sign in")
    expect(page.locator(".card h3")).to_have_text(["users"])
    pads.view(tenant="al").write("later/a.md", "x")
    expect(page.locator(".card h3")).to_have_text(["later", "users"])
    press(page, "中文")
    expect(page.locator("h1")).to_have_text("空間")
    visit("/")
    expect(page.locator(".card h3")).to_have_text(["owners"])


def test_a_tab_does_not_outlast_its_user_and_a_draft_stays_with_them(pads, page, start_viewer):
    origin, keys = start_viewer("--host", "127.0.0.1").origin, Keys(pads.handle)
    for user in ("al", "bo"):
        pads.view(tenant=user).write("a.md", f"by {user}")
    page.context.request.post(f"{origin}/sign-in", data={"key": keys.add("al")[1]})
    reading, editing = page.context.new_page(), page.context.new_page()
    for tab, route in ((reading, "/pads/shop/a.md"), (editing, "/edit/shop/a.md"), (page, "/")):
        tab.goto(origin + route)
        tab.wait_for_selector("#connection.live")
    editing.locator("textarea").fill("private")
    press(page, "Sign out")
    expect(reading.get_by_label("Your key")).to_be_visible()
    page.context.request.post(f"{origin}/sign-in", data={"key": keys.add("bo")[1]})
    press(editing, "Save")
    expect(editing.locator("#editor .problem")).to_contain_text("signed out")
    expect(editing.locator("textarea")).to_have_value("private")
    assert pads.view(tenant="bo").read("a.md").text == "by bo"
