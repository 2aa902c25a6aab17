"""A store with something of every kind in it, and a client that holds each reply to the rules."""

import json
import re
from contextlib import asynccontextmanager
from pathlib import Path

from support.clients import in_memory
from torture.effort import no_hang

from scratchpad import toolsets
from scratchpad.model import Limits
from scratchpad.store.tables import CHUNKS, ENTRIES, LEDGERS, OPERATIONS, PADS, TABLES, UNDOS, UNINDEXED
from scratchpad.text.tokens import Budget

_CURSOR = re.compile(r'cursor(?:=|":")(\w+)')
_WHOLE = {"read_file", "scratchpad_read", "scratchpad_read_file"}
_CURSOR_TOKENS = 6
"""A briefing ends with its cursor however small the budget."""
_TEXT_TABLES = {table.name for table in (PADS, CHUNKS, UNDOS, ENTRIES)}
_DATA_TABLES = [table for table in TABLES if table not in (UNINDEXED, OPERATIONS)]
"""Without those that a search or a counted read moves along."""

PLAN = "# Plan\n\n## Tasks\n- [ ] find the needle\n- [x] 檢查資料\n\n## Notes\nneedle in a haystack\n"
AWKWARD_PATH = "work/" + '😀"' * 250
TEXTS = {
    "work/plan.md": PLAN,
    "work/long.md": "".join(f"## Part {n} of a long needle hunt\n- [ ] step {n}\n" for n in range(900)),
    "work/wide.md": 'needle "\x01\\ 檢查😀 ' * 3000,
    "work/crlf.md": "\ufeff" + PLAN.replace("\n", "\r\n"),
    "work/empty.md": "",
    "loose.md": "needle",
    "@other/work/plan.md": PLAN,
    AWKWARD_PATH: "needle\n",
}


def focus_file():
    return Path.home() / "scratchpad" / "scratchpad.md"


def cursors_in(reply):
    return _CURSOR.findall(reply)


class World:
    """`known` holds values that work, by the name of the parameter that takes them."""

    def __init__(self, pads, agent):
        self.pads, self.agent = pads, agent
        self.tools = {tool.name: tool for tool in toolsets.select(["all"]).tools}
        self.known = {}
        self._before = None

    async def attempt(self, name, arguments):
        """Whether the call was accepted, and its reply."""
        before = self._before or self._everything()
        with no_hang():
            result = await self.agent.client.call_tool(name, arguments)
        self._before = after = self._everything()
        reply = result.content[0].text
        story = f"{name} {_brief(arguments)} gave {len(reply)} characters: {reply[:300]!a}"
        assert "failed unexpectedly" not in reply, story
        assert _fits(name, arguments, reply, result.is_error), f"Over the budget: {story}"
        watched = before if result.is_error else () if self.tools[name].writes else _TEXT_TABLES
        changed = [part for part in watched if before.get(part) != after.get(part)]
        assert not changed, f"{changed} changed: {story}"
        return not result.is_error, reply

    def changed_behind_its_back(self):
        self._before = None

    def _everything(self):
        handle = self.pads.handle
        # On a database server each table takes a round trip, and these two show any change to a pad or log.
        tables = _DATA_TABLES if handle.store.is_local else (PADS, LEDGERS)
        rows = handle.read(lambda session: {table.name: session.tx.scan(table) for table in tables})
        rows[LEDGERS.name] = [row._replace(unindexed_bytes=0) for row in rows[LEDGERS.name]]
        return rows | {"the focus file": focus_file().exists() and focus_file().read_bytes()}

    async def fill(self):
        pads, agent = self.pads, self.agent
        pads.transaction(_fill)
        workflow = (await agent.json("create-workflow", name="hunt", description="needle " * 2000))["id"]
        await agent.call("create-workflow", name="second needle", project_scope="other")
        for title in ("context", "notes"):
            await agent.call("create-scratchpad", workflow_id=workflow, title=title, content=PLAN)
        started = await agent.json("scratchpad_start", task="Tidy", total_steps=3, conversation_id="chat")
        await agent.call("scratchpad_write_file", path="work/plan.md", content=PLAN)
        await agent.call("think", thought="Where is the needle?")
        await agent.call("scratchpad_create")
        await agent.call("scratchpad_add_to_review_later", note="needle")
        paths = [*TEXTS, "work/plan.md", "work/long.md", "work/wide.md", "work/gone.md", "work", ""]
        self.known = {
            "path": paths,
            "to": ["work/moved.md", "@other/moved.md", "work/gone.md", "work/plan.md"],
            "id": [workflow, *(pad.id for pad in pads.list()), *paths],
            "workflow_id": [workflow, "work", "hunt"],
            "workspace_id": [started["workspace_id"]],
            "conversation_id": ["chat"],
            "agent_id": ["ann"],
            "project_scope": ["other", "default"],
            "prefix": ["work/", "w"],
            "section": ["Tasks", "## Notes", "Plan", "New"],
            "section_marker": ["Tasks", "## Notes", "New"],
            "cursor": [pads.feed.cursor_now()],
        }


def _fill(pads):
    for home in (pads, pads.view(project="~ann", agent="ann")):
        for path, text in TEXTS.items():
            home.write(path, text, overwrite=True)
        home.edit("work/long.md", "stride", old_text="step", replace_all=True)
        home.append("work/plan.md", "one more needle", author="ann")
        home.write("work/gone.md", PLAN)
        home.delete("work/gone.md")
        for entry in ("first", "😀" * 9000, "third"):
            home.logs.append("work/plan.md", entry)


@asynccontextmanager
async def new_world(pads, tenant="fuzz"):
    pads = pads.view(tenant=tenant, limits=Limits(focus_calls_per_minute=0))
    focus_file().unlink(missing_ok=True)
    async with in_memory(pads, "all") as agent:
        world = World(pads, agent)
        await world.fill()
        yield world


def _fits(name, arguments, reply, refused):
    limits = Limits()
    tokens = limits.reply_tokens
    if not refused and (asked := arguments.get("max_tokens")):
        tokens = min(tokens, max(int(asked), _CURSOR_TOKENS))
    if Budget(limits.reply_chars, tokens).holds(reply):
        return True
    if refused:
        return False
    is_one_entry = name == "read_log" and len(json.loads(reply)["entries"]) == 1
    return name in _WHOLE or is_one_entry or bool(arguments.get("full_content"))


def _brief(arguments):
    shown = {name: ascii(value) for name, value in arguments.items()}
    return {name: text if len(text) < 90 else f"{text[:60]}...({len(text)})" for name, text in shown.items()}
