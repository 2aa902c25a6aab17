"""The viewer on a store of 10,000 pads: how fast pages are served, shown and kept up to date.

Needs Playwright, and Chromium on PATH.
"""

import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import elapsed_ms, median_ms, parser_with_data, print_table, prose
from interfaces import signed_in_viewer
from playwright.sync_api import Page, sync_playwright

from scratchpad import Scratchpad

PADS = 10_000
SIZES = {"2 KB": 2000, "1 MB": 1_000_000, "10 MB": 10_000_000}
APPENDS = 30
ROUTES = [
    "/",
    "/?order=size&status=active",
    "/pads",
    "/pads?order=name&page=200",
    "/pads?name=note-77",
    "/spaces/project-0/space-0",
    "/spaces/project-0/space-0?view=read",
    "/activity",
    "/search?q=gas",
    "/search?q=how+is+the+base+fee+calculated",
    "/search?q=transac&mode=any-case&scan=1",
    "/search?q=nowhere-to-be-found",
    "/search?q=nowhere-to-be-found&mode=literal",
    "/search?q=nowhere-to-be-found&mode=literal&scan=1",
    "/search?q=zqxjk",
    "/search?q=zqxjk&mode=any-case&scan=1",
]
# Resolves, with the time, in the frame that first shows the words at the end of the pad.
SHOWN_AT = """words => {
    const text = document.getElementById("document");
    window.shownAt = new Promise(done => new MutationObserver((_, observer) => {
        if (!text.lastChild.textContent.includes(words)) return;
        observer.disconnect();
        requestAnimationFrame(() => done(Date.now()));
    }).observe(text, {subtree: true, childList: true, characterData: true}));
    performance.clearResourceTimings();
}"""
BYTES_FETCHED = (
    "performance.getEntriesByType('resource').reduce((sum, each) => sum + each.encodedBodySize, 0)"
)
FIRST_PAINT = """new Promise(done => new PerformanceObserver(list => {
    const paint = list.getEntriesByName("first-contentful-paint")[0];
    if (paint) done(Math.max(paint.startTime, performance.getEntriesByType("navigation")[0].domInteractive));
}).observe({type: "paint", buffered: true}))"""


def fill(pads: Scratchpad, data: Path) -> None:
    """Pads of 2 KB, twenty to a space, in five projects."""
    for space in range(PADS // 20):
        texts = {
            f"@project-{space % 5}/space-{space}/note-{number}.md": prose(data, 2000, number)
            for number in range(space * 20, space * 20 + 20)
        }
        pads.transaction(lambda pads, texts=texts: [pads.write(*each) for each in texts.items()])
    while pads.maintain():
        pass


def in_browser(page: Page, origin: str, pads: Scratchpad, text: str) -> tuple[float, ...]:
    """Each first screen is of a pad that the viewer has not seen."""
    paints, wholes = [], []
    for copy in range(3):
        path = pads.write(f"large/{len(text)}-{copy}.md", text).path
        page.goto(f"{origin}/pads/default/{path}")
        paints.append(float(page.evaluate(FIRST_PAINT)))
        page.wait_for_selector("#document:not([data-pending])")
        wholes.append(float(page.evaluate("performance.now()")))

    def jump() -> None:
        page.evaluate("line => location.hash = `L${line}`", text.count("\n") // 2)
        page.wait_for_selector(".named")

    jump_ms = elapsed_ms(jump)
    page.click("#follow")
    page.wait_for_selector("#document > :last-child[data-prints]")
    delays, sizes = [], []
    for number in range(APPENDS):
        page.wait_for_timeout(200)
        page.evaluate(SHOWN_AT, words := f"Finding {number} is in.")
        started_ms = time.time() * 1000
        pads.append(path, f"\n{words}\n")
        delays.append(page.evaluate("shownAt") - started_ms)
        sizes.append(page.evaluate(BYTES_FETCHED) / 1000)
    return (
        statistics.median(paints),
        statistics.median(wholes),
        jump_ms,
        statistics.median(delays),
        max(delays),
        statistics.median(sizes),
    )


def main() -> None:
    data = parser_with_data(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store.db"
        with Scratchpad.open(store, project="default", author="agent") as pads:
            fill(pads, data)
            with signed_in_viewer(str(store)) as (url, time_route), sync_playwright() as playwright:
                served = ((f"`{route}`", median_ms(partial(time_route, route), most=20)) for route in ROUTES)
                print_table(f"Serving a page, with {PADS:,} pads", ["Page", "Median ms"], served)
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(url)
                origin = url.partition("/?")[0]
                print_table(
                    "One pad in Chromium",
                    [
                        "Pad",
                        "First screen ms",
                        "Whole outline ms",
                        "Jump to the middle ms",
                        "Append shown, median ms",
                        "Slowest ms",
                        "KB sent",
                    ],
                    (
                        (name, *in_browser(page, origin, pads, prose(data, size)))
                        for name, size in SIZES.items()
                    ),
                )


if __name__ == "__main__":
    main()
