"""What the demo's agents do. They follow a script; every reply that is shown comes from a server."""

import asyncio
import shutil
import textwrap
from pathlib import Path

from scratchpad.cli.demo_team import Agent, Write, team
from scratchpad.cli.output import Output
from scratchpad.errors import ScratchpadError

_PLAN, _FINDINGS, _CHECKS = "auth/plan.md", "auth/findings.md", "auth/checks.md"
_COLOURS = {"lead": "magenta", "scout": "cyan", "tester": "green", "reviewer": "yellow"}
_FINDING_BY_TASK = {
    "tokens": "Refresh tokens never expire: a stolen one works for good.",
    "cookies": "The session cookie lacks the Secure flag on staging.",
    "lockout": "Failed logins are counted per address, not per account.",
}
_PLAN_TEXT = (
    "# Review the login\n\n## Tasks\n"
    + "".join(f"- [ ] Check {task}\n" for task in _FINDING_BY_TASK)
    + "- [ ] Write the report\n\n## Decision\nNone yet.\n"
)
_CHECKS_EACH = 30
_NAME_COLUMNS = 12
_MOST_COLUMNS = 100


class Story:
    def __init__(self, out: Output, store: Path) -> None:
        self.writes: list[Write] = []
        self._out = out
        self._store = store
        self._scenes = 0
        self._columns = max(min(shutil.get_terminal_size().columns, _MOST_COLUMNS) - _NAME_COLUMNS, 20)

    async def tell(self) -> None:
        self.scene("A lead and three sub-agents each start a server on one store, and share a plan")
        async with team(self._store, list(_COLOURS), self.writes) as (lead, *helpers):
            await self._show(lead, "pad_write", path=_PLAN, content=_PLAN_TEXT)
            tasks = await self._race(helpers)
            await self._report(lead, tasks)
            await self._write_at_once(tasks)
            await self._conflict(lead, helpers[-1])
            self.scene("A search takes a plain question")
            await self._show(lead, "pad_search", query="when does a token expire?", limit=1)
            await lead.call("pad_claim", path="auth/report.md")
        self.scene("Every server stops. A new lead, which remembers nothing, picks up the work")
        async with team(self._store, ["lead"], self.writes) as (lead,):
            await self._show(lead, "pad_resume", max_tokens=220)

    def scene(self, title: str) -> None:
        self._scenes += 1
        self._out.line("\n" + self._out.text(f"{self._scenes}. {title}", bold=True))

    async def _race(self, helpers: list[Agent]) -> dict[Agent, str]:
        self.scene("All reach for the same task. One gets it; the others move on to the next")
        tasks: dict[Agent, str] = {}
        for task in _FINDING_BY_TASK:
            idle = [agent for agent in helpers if agent not in tasks]
            answers = await asyncio.gather(*(a.attempt("pad_claim", path=f"auth/tasks/{task}") for a in idle))
            for agent, (text, refused) in sorted(zip(idle, answers, strict=True), key=lambda a: a[1].refused):
                self._say(agent, text.partition(" Nothing was changed.")[0], refused=refused)
                if not refused:
                    tasks[agent] = task
            _expect(sum(not answer.refused for answer in answers) == 1, f"one winner of the task {task}")
        return tasks

    async def _report(self, lead: Agent, tasks: dict[Agent, str]) -> None:
        self.scene("The lead waits, and wakes when they report. It reads only what changed")
        cursor = _cursor(await lead.call("pad_changes", path=_FINDINGS))
        self._say(lead, f"pad_changes path={_FINDINGS} wait_seconds=30", dim=True)
        reports = asyncio.gather(
            *(
                a.call("pad_append", path=_FINDINGS, content=_FINDING_BY_TASK[task])
                for a, task in tasks.items()
            )
        )
        unheard = set(_FINDING_BY_TASK.values())
        while unheard:
            news = await lead.call("pad_changes", path=_FINDINGS, cursor=cursor, wait_seconds=30)
            heard = {finding for finding in unheard if finding in news}
            _expect(bool(heard), "a finding within 30 seconds")
            unheard, cursor = unheard - heard, _cursor(news)
            self._say(lead, news)
        await reports

    async def _write_at_once(self, tasks: dict[Agent, str]) -> None:
        self.scene(f"Each appends {_CHECKS_EACH} notes to one pad, all at once, and ticks off its task")

        async def work(agent: Agent, task: str) -> None:
            for number in range(1, _CHECKS_EACH + 1):
                receipt = await agent.call(
                    "pad_append", path=_CHECKS, content=f"Check {number} of {task}: done."
                )
            ticked = await agent.call(
                "pad_edit", path=_PLAN, old_text=f"[ ] Check {task}", new_text=f"[x] Check {task}"
            )
            released = await agent.call("pad_claim", path=f"auth/tasks/{task}", release=True)
            self._say(agent, f"{receipt}\n{ticked}\n{released}")

        await asyncio.gather(*(work(agent, task) for agent, task in tasks.items()))

    async def _conflict(self, lead: Agent, helper: Agent) -> None:
        self.scene("Two rewrite the same section. The second is stopped, catches up, and adds to it instead")
        version = int((await helper.call("pad_read", path=_PLAN, section="Decision")).split()[1][1:])
        edit = {"path": _PLAN, "section": "Decision", "if_version": version}
        self._say(lead, await lead.call("pad_edit", new_text="Fix the tokens first.", **edit))
        text, refused = await helper.attempt("pad_edit", new_text="Ship it as it is.", **edit)
        _expect(refused, "the stale edit to be refused")
        self._say(helper, text, refused=True)
        await self._show(helper, "pad_read", path=_PLAN, since_version=version)
        await self._show(helper, "pad_append", path=_PLAN, section="Decision", content="Then the lockout.")

    async def _show(self, agent: Agent, tool: str, /, **arguments: object) -> None:
        shown = [f"{name}={value!r}" for name, value in arguments.items() if "\n" not in str(value)]
        self._say(agent, " ".join([tool, *shown]), dim=True)
        self._say(None, await agent.call(tool, **arguments))

    def _say(self, agent: Agent | None, text: str, *, refused: bool = False, dim: bool = False) -> None:
        out, name = self._out, agent.name if agent else ""
        for line in text.splitlines():
            for part in textwrap.wrap(line, self._columns, subsequent_indent="  "):
                speaker = out.text(f"   {name}".ljust(_NAME_COLUMNS), fg=_COLOURS.get(name))
                out.line(speaker + out.text(part, fg="red" if refused else None, dim=dim))
                name = ""


def _cursor(reply: str) -> str:
    return reply.rpartition("[cursor=")[2].removesuffix("]")


def _expect(happened: bool, what: str) -> None:
    if not happened:
        raise ScratchpadError(f"The demo expected {what}. This is a fault in Scratchpad; please report it.")
