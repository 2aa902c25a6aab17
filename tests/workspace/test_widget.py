"""The widget in Chromium, behind the official app bridge, with its calls going to a real MCP client."""

import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import accessibility_faults, blocking, browser, npm_file, page  # noqa: F401 - fixtures
from support.clients import in_memory

from scratchpad.core.workspaces import Workspaces
from scratchpad.toolsets.kit import Call
from scratchpad.toolsets.workspace import widget
from scratchpad.toolsets.workspace.progress import scratchpad_complete

MARKUP = "<img src=x onerror=alert(1)><!--<script>&amp;\"'"
FRAME = '<iframe title="App" sandbox="allow-scripts" style="width: 100%; border: 0"></iframe>'


@pytest.fixture(scope="module")
def bridge_script():
    command = [npm_file(".bin/esbuild"), "--bundle", "--minify", Path(__file__).with_name("host.js")]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


class Host:
    """A chat client, whose timers run only when told."""

    def __init__(self, page, client, portal, script):  # noqa: F811
        self.page, self.client, self.portal = page, client, portal
        self.app = page.frame_locator("iframe")
        self.app_calls = []
        self.requests = []
        self.is_down = False
        page.on("request", lambda request: self.requests.append(request.url))
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.expose_function("callTool", self._forward)
        page.set_content(FRAME)
        page.add_script_tag(content=script)

    def call(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    def show(self, result, theme="light", capabilities=("serverTools",)):
        (html,) = self.portal.call(self.client.read_resource, widget.URI).contents
        options = {"html": html.text, "result": result, "theme": theme}
        self.page.evaluate("showApp", options | {"capabilities": {name: {} for name in capabilities}})
        expect(self.app.locator("#notice")).not_to_contain_text("Waiting")

    def run_until(self, selector, text):
        for _ in range(200):
            if text in self.app.locator(selector).inner_text():
                return
            self.page.clock.run_for(2000)
        pytest.fail(f"{selector} never showed {text!r}.")

    def _forward(self, params):
        self.app_calls.append(params["name"])
        if self.is_down:
            return {"isError": True, "content": [{"type": "text", "text": "The store is busy."}]}
        return self.call(params["name"], **params["arguments"])


@pytest.fixture
def host(page, pads, bridge_script):  # noqa: F811
    with blocking(in_memory(pads, "workspace")) as (agent, portal):
        yield Host(page, agent.client, portal, bridge_script)
        page.close()


def test_it_follows_a_task_to_its_end_without_a_network(host):
    host.show(host.call("scratchpad_start", task="Fix login", total_steps=4))
    expect(host.app.locator("h1")).to_have_text("Fix login")
    expect(host.app.locator("#files")).to_have_text("No files yet")

    for path in ("plan.md", "notes/deep/b.md", "notes/a.md"):
        host.call("scratchpad_write_file", path=path, content="abc")
    host.call("scratchpad_update", working_on="Reading logs", current=1)
    host.run_until("#doing", "Reading logs")
    expect(host.app.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "25")
    expect(host.app.locator("#files bdi")).to_have_text(["notes", "deep", "b.md", "a.md", "plan.md"])
    expect(host.app.locator("#files ul ul")).to_have_text("b.md3 B")
    expect(host.app.locator("#activity bdi").first).to_have_text("Step 1 of 4: Reading logs")

    host.call("scratchpad_complete", summary="The cookie had expired.")
    host.run_until("#status", "Complete")
    expect(host.app.locator("#step")).to_have_text("The cookie had expired.4 of 4")
    height = host.app.locator("main").bounding_box()["height"]
    expect(host.page.locator("iframe")).to_have_css("height", f"{-int(-height // 1)}px")
    assert host.requests == []


def test_watching_is_not_logged_and_lets_the_workspace_go_idle(host, pads, clock):
    host.show(host.call("scratchpad_start", task="Task"))
    clock.advance(seconds=20 * 60)
    host.run_until("#activity", "20m ago")
    clock.advance(seconds=10 * 60)
    host.run_until("#status", "Idle")
    workspaces = Workspaces(pads.handle)
    assert [item.text for item in workspaces.overview(workspaces.list()[0].id).activity] == ["Started"]


def test_it_says_when_it_is_out_of_date_and_recovers(host):
    host.is_down = True
    host.show(host.call("scratchpad_start", task="Task"))
    host.run_until("#notice", "The store is busy.")
    host.is_down = False
    host.call("scratchpad_update", working_on="Back")
    host.run_until("#doing", "Back")
    expect(host.app.locator("#notice")).to_be_hidden()


@pytest.mark.parametrize("reason", ["demo", "no calls allowed", "torn down"])
def test_it_makes_no_calls_when_it_should_not(host, reason):
    result = host.call("scratchpad_demo") if reason == "demo" else host.call("scratchpad_start", task="Task")
    host.show(result, capabilities=() if reason == "no calls allowed" else ("serverTools",))
    if reason == "torn down":
        host.page.evaluate("bridge.teardownResource({})")
        host.app_calls.clear()
    host.page.clock.run_for(60_000)
    host.page.evaluate("bridge.teardownResource({})")  # Its answer comes after any call that was made.
    expect(host.app.locator("#status")).to_have_text("Active")
    assert host.app_calls == []


def test_a_refused_call_shows_its_reason(host):
    host.show(host.call("scratchpad_start", task=" "))
    expect(host.app.locator("#notice")).to_contain_text("task is empty")


def test_it_takes_the_hosts_theme_and_is_accessible_in_both(host):
    host.show(host.call("scratchpad_demo"), theme="dark")
    host.page.clock.resume()
    expect(host.app.locator("main")).to_have_css("background-color", "rgb(29, 31, 36)")
    assert accessibility_faults(host.page.frames[1]) == []
    host.page.evaluate("bridge.setHostContext({theme: 'light'})")
    expect(host.app.locator("main")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert accessibility_faults(host.page.frames[1]) == []


@pytest.mark.parametrize("form", ["app", "embedded"])
def test_markup_stays_text(host, pads, form):
    task = f"</script>{MARKUP}/*state*/"
    host.call("scratchpad_start", task=task)
    host.call("scratchpad_update", working_on=task)
    host.call("scratchpad_write_file", path=f"{MARKUP}/{MARKUP}", content="x", author=MARKUP)
    if form == "app":
        host.show(host.call("scratchpad_complete", summary=task))
    else:
        reply = scratchpad_complete.invoke(Call(pads, {"x-scratchpad-widget": "embedded"}), {"summary": task})
        host.page.locator("iframe").evaluate("(frame, html) => { frame.srcdoc = html }", reply.embedded.text)
    expect(host.app.locator("h1, #doing")).to_have_text([task, task])
    expect(host.app.locator("#files bdi")).to_have_text([MARKUP, MARKUP])
    expect(host.app.locator("#activity")).to_contain_text(f"Wrote {MARKUP}/{MARKUP}{MARKUP}")
    expect(host.app.locator("img, main script")).to_have_count(0)
