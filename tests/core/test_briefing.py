import subprocess
import sys

import pytest

from scratchpad import Budget
from scratchpad.core.coordination.briefing import gather
from scratchpad.core.coordination.briefing_text import render


def test_a_briefing_has_the_open_work_and_a_cursor_to_go_on_from(any_pads, clock):
    pads = any_pads.as_author("lead")
    pads.write("auth/plan.md", "- [x] done\n- [ ] tokens\n```\n- [ ] an example\n```\n")
    clock.advance(seconds=120)
    pads.append("db/notes.md", "two\nlines")
    pads.claims.take("auth/tasks/tokens")
    briefing = gather(pads.handle)
    assert render(briefing, Budget(9000, 1500)).split("\n") == [
        "Project default",
        "Open items:",
        "auth/plan.md:2 tokens",
        "Claims:",
        "auth/tasks/tokens by lead, 10m left",
        "Recent pads:",
        "db/notes.md v1 ~3 tokens by lead 0s ago",
        "auth/plan.md v1 ~13 tokens by lead 2m ago",
        "Last changes, newest first:",
        "auth/tasks/tokens claim by lead 0s ago",
        "db/notes.md v1 append +2 lines by lead 0s ago: two lines",
        "auth/plan.md v1 write +5 lines by lead 2m ago",
        "Recent spaces:",
        "db/ 1 pad 0s ago",
        "auth/ 1 pad 2m ago",
        f"[cursor={briefing.cursor}]",
    ]
    pads.append("next", "news")
    assert [change.path for change in pads.feed.read("", briefing.cursor).items] == ["next"]
    assert "auth" not in render(gather(pads.handle, "db"), Budget(9000, 1500))


def test_work_elsewhere_is_nothing_to_say(pads):
    for other in (pads.in_project("other"), pads.view(tenant="else"), pads.view(project="~scout")):
        other.write("a/plan.md", "- [ ] theirs")
    assert gather(pads.handle).is_empty
    pads.as_author("ann").claims.take("task")
    assert not gather(pads.handle).is_empty


@pytest.mark.parametrize("tokens", [8, 20, 60, 200, 1500])
def test_a_briefing_keeps_to_its_budget(pads, tokens):
    pads.write("计划/plan.md", "".join(f"- [ ] {'检查令牌' * 30} {n}\n" for n in range(500)))
    pads.as_author("ann").claims.take("task")
    briefing, budget = gather(pads.handle), Budget(24_000, tokens)
    text = render(briefing, budget)
    assert budget.holds(text) and text.endswith(f"[cursor={briefing.cursor}]")
    assert tokens < 1500 or ("Open items (not all):" in text and "task by ann" in text)


def test_a_plan_is_found_behind_many_pads_long_pads_and_a_busy_feed(pads):
    pads.transaction(lambda pads: [pads.write(f"archive/{n}", "old") for n in range(1100)])
    pads.write("work/plan.md", "- [ ] the task")
    pads.write("work/dump", "filler\n" * 400_000 + "- [ ] out of reach\n")
    pads.transaction(lambda pads: [pads.append("@other/busy", "x") for _ in range(2100)])
    briefing = gather(pads.handle)
    assert [item.text for item in briefing.open_items] == ["the task"] and not briefing.all_items
    assert [change.path for change in briefing.changes[:2]] == ["work/dump", "work/plan.md"]


def test_a_hook_can_render_a_briefing_without_heavy_imports():
    code = "import sys, scratchpad.core.coordination.briefing_text; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pydantic", "asyncio", "mcp"} & set(loaded.split())
