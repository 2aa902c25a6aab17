"""Run the real Claude Code, Codex and Gemini CLIs against Scratchpad, after `scratchpad install`.

    python checks/real_clients.py [claude-code] [codex] [gemini]

Each is found on PATH, and runs headless in a temporary home against a scripted model on this machine.
No account is needed. A client that is missing counts as a failure.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

from mock_model import MockModel

from scratchpad import NotFoundError, Scratchpad

TIMEOUT_SECONDS = 300
NOTE = f"note-{uuid4().hex}"
OPEN_ITEM = f"item-{uuid4().hex}"


class Trial:
    """One client's home, project and store."""

    def __init__(self, folder, model):
        self.model = model
        self.home, self.project = folder / "home", folder / "shop"
        self.store = folder / "the user's pads" / "store.db"
        self.home.mkdir()
        self.project.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "USERPROFILE": str(self.home)}
        self.run("git", "init", "--quiet")

    def run(self, *command, **env):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        if done.returncode:
            raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def scratchpad(self, *arguments):
        """Only this command is told the store, so a client can learn of it from its entry alone."""
        return self.run(sys.executable, "-m", "scratchpad", *arguments, SCRATCHPAD_DB_PATH=str(self.store))

    def configure(self, name, text):
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text)

    def turns(self, task):
        return [turn for turn in self.model.turns if turn.task == task]

    def authors(self, path):
        with Scratchpad.open(self.store, project=self.project.name) as pads:
            try:
                return [change.author for change in pads.history(path)]
            except NotFoundError:
                return []

    def wrote_and_read(self):
        results = max((turn.results for turn in self.turns("lead")), key=len, default=[])
        yield f"the write is in the repository's project, by {self.authors('a.md')}", self.authors("a.md")
        yield "the read reached the model", len(results) > 1 and NOTE in results[1]


def write_and_read(prefix):
    return [
        (f"{prefix}pad_write", {"path": "a.md", "content": NOTE}),
        (f"{prefix}pad_read", {"path": "a.md"}),
    ]


def claude_code(trial):
    prefix = "mcp__scratchpad__"
    delegate = ("Agent", {"description": "Report", "prompt": "TASK:sub", "subagent_type": "general-purpose"})
    trial.model.scripts.update(
        lead=[*write_and_read(prefix), delegate, delegate],
        sub=[(f"{prefix}pad_append", {"path": "b.md", "content": "found"})],
        unpermitted=[delegate],
    )
    trial.env.update(
        ANTHROPIC_BASE_URL=trial.model.url,
        ANTHROPIC_API_KEY="mock",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL="1",
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS="1",
        DISABLE_AUTOUPDATER="1",
        DISABLE_TELEMETRY="1",
    )
    print(trial.scratchpad("install", "claude-code"))
    trial.scratchpad("append", "plan.md", f"- [ ] {OPEN_ITEM}")
    claude = ("claude", "--permission-mode", "default", "-p")
    trial.run(*claude, "TASK:lead", "--allowedTools", "mcp__scratchpad")
    yield from trial.wrote_and_read()
    for task in ("lead", "sub"):
        turns = trial.turns(task)
        yield f"the briefing reached the {task} agent", turns and OPEN_ITEM in turns[0].request
    authors = trial.authors("b.md")
    named = {author for author in authors if str(author).startswith("general-purpose-")}
    yield f"two sub-agents are two authors: {authors}", len(named) == 2

    trial.run(*claude, "/compact", "--continue")
    transcripts = "".join(file.read_text() for file in trial.home.glob(".claude/projects/*/*.jsonl"))
    after_compaction = [line for line in transcripts.splitlines() if "SessionStart:compact" in line]
    yield "the briefing is given again after compaction", any(OPEN_ITEM in line for line in after_compaction)

    earlier = len(trial.turns("sub"))
    trial.run(*claude, "TASK:unpermitted")
    tried = any(turn.results for turn in trial.turns("sub")[earlier:])
    yield "the hook grants no permission", tried and trial.authors("b.md") == authors


def codex(trial):
    trial.model.scripts["lead"] = write_and_read("mcp__scratchpad__")
    trial.configure(
        ".codex/config.toml",
        f"""model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{trial.model.url}/v1"
""",
    )
    print(trial.scratchpad("install", "codex"))
    # No one is there to approve a write, or to wait for the server.
    server = "mcp_servers.scratchpad"
    options = ["-c", f'{server}.default_tools_approval_mode="approve"', "-c", f"{server}.required=true"]
    trial.run("codex", "exec", *options, "TASK:lead")
    yield from trial.wrote_and_read()


def gemini(trial):
    trial.model.scripts["lead"] = write_and_read("mcp_scratchpad_")
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    trial.configure(".gemini/settings.json", json.dumps(settings))
    trial.env.update(
        GOOGLE_GEMINI_BASE_URL=trial.model.url, GEMINI_API_KEY="mock", GEMINI_CLI_TRUST_WORKSPACE="true"
    )
    print(trial.scratchpad("install", "gemini"))
    trial.run("gemini", "--model", "mock", "--approval-mode", "yolo", "-p", "TASK:lead")
    yield from trial.wrote_and_read()


CHECKS = {"claude-code": ("claude", claude_code), "codex": ("codex", codex), "gemini": ("gemini", gemini)}


def passes(client):
    program, check = CHECKS[client]
    print(f"== {client}")
    if not shutil.which(program):
        print(f"FAILED {program} is not on PATH")
        return False
    with tempfile.TemporaryDirectory() as folder, MockModel({}) as model:
        trial = Trial(Path(folder), model)
        try:
            findings = list(check(trial))
            print(trial.run(program, "--version"), end="")
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            findings = [(str(error), False)]
        model.shutdown()
    for finding, holds in findings:
        print("ok    " if holds else "FAILED", finding)
    if not (passed := all(holds for _, holds in findings)):
        print("The model was sent:", *(f"{turn.task}: {turn.results}" for turn in model.turns), sep="\n")
    return passed


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CHECKS):
        sys.exit(f"There is no check for {', '.join(unknown)}. Choose from {', '.join(CHECKS)}.")
    outcomes = [passes(client) for client in sys.argv[1:] or CHECKS]
    sys.exit(not all(outcomes))
