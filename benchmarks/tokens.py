"""Counts what a team's task costs its models, with Scratchpad's core tools and with the servers it replaces.

A lead writes a plan of four tasks. Four sub-agents each read their task, append findings, tick the task
off, and catch up on the three latest findings. The lead then reads every finding and the tasks' state.
Each server gets the cheapest calls that do this. Needs the package `tokenizers`, 1.0 or later.
"""

import json
import re
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import SCRATCHPAD, StdioClient, parser_with_data, print_table, prose
from tokenizers import Tokenizer

AGENTS = 4
CATCH_UP = 3
SIZES = [(1500, 20, 450), (500, 8, 200), (1500, 60, 450), (5000, 20, 1000)]


class Work(NamedTuple):
    tasks: list[str]
    findings: list[str]

    def checkbox(self, agent: int, done: bool = False) -> str:
        return f"- [{'x' if done else ' '}] task {agent}"

    def plan(self) -> str:
        """The checklist takes one line an agent, and then each task two."""
        checklist = "".join(self.checkbox(agent) + "\n" for agent in range(AGENTS))
        return checklist + "".join(f"# Task {agent}\n{task}\n" for agent, task in enumerate(self.tasks))

    def floor(self) -> list[str]:
        """What the agents have to write and read, whatever the server."""
        return 2 * self.tasks + 2 * self.findings + AGENTS * self.findings[-CATCH_UP:]


class Transcript:
    """Everything that passes through a model's context."""

    def __init__(self, client: StdioClient) -> None:
        self._client = client
        tools = client.request("tools/list")["tools"]
        shown = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
        self.tool_lists = [_compact(shown) + client.greeting.get("instructions", "")] * (AGENTS + 1)
        self.calls: list[str] = []

    def call(self, tool: str, /, **arguments: object) -> str:
        reply = self._client.call(tool, **arguments)
        self.calls += [tool + _compact(arguments), reply]
        return reply

    def json(self, tool: str, /, **arguments: object) -> dict:
        return json.loads(self.call(tool, **arguments))


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def with_core(team: Transcript, work: Work) -> None:
    team.call("pad_write", path="plan", content=work.plan())
    for agent in range(AGENTS):
        team.call("pad_read", path="plan", section=f"Task {agent}")
    for finding in work.findings:
        team.call("pad_append", path="findings", content=finding)
    for agent in range(AGENTS):
        team.call("pad_edit", path="plan", old_text=work.checkbox(agent), new_text=work.checkbox(agent, True))
        team.call("pad_read", path="findings", last_blocks=CATCH_UP)
    team.call("pad_read", path="plan", end_line=AGENTS)
    reply = team.call("pad_read", path="findings")
    while more := re.search(r"\[more: cursor=(\w+)\]\Z", reply):
        reply = team.call("pad_read", path="findings", cursor=more[1])


def with_workflows(team: Transcript, work: Work) -> None:
    workflow = team.json("create-workflow", name="w")["workflow"]["id"]
    plan, findings = (
        team.json("create-scratchpad", workflow_id=workflow, title=title, content=text)["scratchpad"]["id"]
        for title, text in (("plan", work.plan()), ("findings", ""))
    )
    for agent, task in enumerate(work.tasks):
        line, uncut = AGENTS + 2 * agent + 2, {"max_content_chars": len(task)} if len(task) > 2000 else {}
        team.call("get-scratchpad", id=plan, line_range={"start": line, "end": line}, **uncut)
    for finding in work.findings:
        team.call("append-scratchpad", id=findings, content=finding)
    for agent in range(AGENTS):
        line = {"mode": "replace_lines", "start_line": agent + 1, "end_line": agent + 1}
        team.call(
            "update-scratchpad", id=plan, content=work.checkbox(agent, True), include_content=False, **line
        )
        team.call("tail-scratchpad", id=findings, tail_size={"blocks": CATCH_UP})
    team.call("get-scratchpad", id=plan, line_range={"start": 1, "end": AGENTS})
    team.call("tail-scratchpad", id=findings, full_content=True)


def _share_findings(team: Transcript, work: Work) -> None:
    ids = [
        team.json("append_log", agent_id="t", path="findings", entry=text)["entry_id"]
        for text in work.findings
    ]
    for _ in range(AGENTS):
        team.call("read_log", agent_id="t", path="findings", since_entry=ids[-CATCH_UP - 1])
    team.call("read_log", agent_id="t", path="findings")


def with_one_file(team: Transcript, work: Work) -> None:
    """This server can only read and write a file whole."""
    team.call("write_file", agent_id="t", path="plan", content=work.plan())
    for agent in range(AGENTS):
        plan = team.json("read_file", agent_id="t", path="plan")["content"]
        team.call(
            "write_file",
            agent_id="t",
            path="plan",
            content=plan.replace(work.checkbox(agent), work.checkbox(agent, True)),
        )
    _share_findings(team, work)
    team.call("read_file", agent_id="t", path="plan")


def with_many_files(team: Transcript, work: Work) -> None:
    """Cheaper, if the team gives up having one plan: a file for each task, and a log of those done."""
    for agent, task in enumerate(work.tasks):
        team.call("write_file", agent_id="t", path=f"task{agent}", content=task)
        team.call("read_file", agent_id="t", path=f"task{agent}")
        team.call("append_log", agent_id="t", path="done", entry=f"task {agent}")
    _share_findings(team, work)
    team.call("read_log", agent_id="t", path="done")


def make_work(data: Path, task_chars: int, findings: int, finding_chars: int) -> Work:
    def paragraph(chars: int, seed: int) -> str:
        sentences = (
            line
            for line in prose(data, 40 * chars, seed).split("\n")
            if line[:1].isalpha() and len(line) > 80
        )
        return " ".join(sentences)[:chars]

    tasks = [paragraph(task_chars, seed) for seed in range(AGENTS)]
    return Work(tasks, [paragraph(finding_chars, AGENTS + seed) for seed in range(findings)])


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--workflows", metavar="COMMAND", required=True, help="what starts that original")
    parser.add_argument("--files", metavar="COMMAND", required=True, help="what starts that original")
    parser.add_argument(
        "--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a model on Hugging Face"
    )
    options = parser.parse_args()
    tokenizer = Tokenizer.from_pretrained(options.tokenizer).compile()
    servers: dict[str, tuple[list[str], Callable[[Transcript, Work], None]]] = {
        "Scratchpad `core`": ([*SCRATCHPAD, "serve"], with_core),
        "`workflows` server": (shlex.split(options.workflows), with_workflows),
        "`files` server, one plan": (shlex.split(options.files), with_one_file),
        "`files` server, a file a task": (shlex.split(options.files), with_many_files),
    }

    def size(texts: list[str]) -> tuple[int, int]:
        return sum(map(len, texts)), sum(len(tokenizer.encode(text).ids) for text in texts)

    for sizes in SIZES:
        work = make_work(options.data, *sizes)
        floor = size(work.floor())
        rows = [["The text itself", 0, *floor, 0]]
        for name, (command, play) in servers.items():
            with (
                tempfile.TemporaryDirectory() as folder,
                StdioClient(command, SCRATCHPAD_DB_PATH=f"{folder}/s.db") as client,
            ):
                play(team := Transcript(client), work)
            chars, tokens = size(team.tool_lists + team.calls)
            rows.append([name, len(team.tool_lists[0]), chars, tokens, tokens - floor[1]])
        title = "Tasks of {:,} characters, {} findings of {:,}".format(*sizes)
        print_table(
            title, ["", "One tool list (chars)", "Characters", "Tokens", "Tokens above the text"], rows
        )


if __name__ == "__main__":
    main()
