"""Agents that each drive a server process, and write down every call and what came of it."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from threading import Thread

from support.clients import raw_stdio

_KINDS = {"append": 8, "edit": 3, "write": 3, "move": 2, "search": 2}
_CALLS_A_PAD = 1500
_PAUSE_SECONDS = 0.05


@dataclass
class Call:
    """`mark` is one word that no other call has. It is in the call's text, and is its author."""

    mark: str
    kind: str
    tool: str
    arguments: dict
    started: float = 0
    ended: float = 0
    outcome: str = "unknown"
    """Or "acknowledged", or "refused" if the reply said that nothing was changed."""
    reply: str = ""

    @property
    def version(self):
        return int(re.search(r" v(\d+)", self.reply)[1])


class Agent(Thread):
    def __init__(self, number, random, location, environment, log, stop):
        super().__init__(daemon=True)
        self.number, self.random, self.stop = number, random, stop
        self.connect = lambda: raw_stdio(location, env=environment, stderr=log)
        self.calls, self.exit_codes, self.process = [], [], None
        self._numbers, self._open_lines, self._own_pad, self._versions = count(), [], None, {}

    def run(self):
        while not self.stop.is_set():
            # A broken pipe or an empty line: the server was killed, or could not open the store.
            with suppress(OSError, ValueError), self.connect() as client:
                self.process = client.process
                try:
                    while not self.stop.is_set():
                        self._make(client, self._next_call())
                finally:
                    self.process = None
                    if not self.stop.is_set():
                        self.exit_codes.append(client.process.wait())

    def _next_call(self):
        number, random = next(self._numbers), self.random
        mark = f"m{self.number:02}{number:08}"
        (kind,) = random.choices(list(_KINDS), list(_KINDS.values()))
        text = f"{mark} open " + "some words, 一些字 " * random.choice([0, 1, 1, 5, 5, 20, 200])

        def change(kind, tool, **arguments):
            return Call(mark, kind, tool, arguments | {"author": mark})

        if kind == "search" and self._open_lines:
            path, wanted = random.choice(self._open_lines[-3:])
            mode = random.choice(["ranked", "ranked", "literal"])
            return Call(mark, kind, "pad_search", {"query": wanted, "path": path, "mode": mode})
        if kind == "edit" and self._open_lines:
            path, old = self._open_lines.pop(random.randrange(len(self._open_lines)))
            return change(kind, "pad_edit", path=path, old_text=f"{old} open", new_text=f"{old} done {mark}")
        if kind == "write":  # The agents race for these, each from the last version that it saw.
            path = f"contested/{random.randrange(4)}.md"
            return change(kind, "pad_write", path=path, content=text, if_version=self._versions.get(path, 0))
        if kind == "move":
            path, self._own_pad = self._own_pad, None
            if path:
                return change(kind, "pad_manage", action="move", path=path, to=f"own/{mark}.md")
            return change("write", "pad_write", path=f"own/{mark}.md", content=text)
        path = f"shared/{number // _CALLS_A_PAD}-{random.randrange(3)}.md"
        return change("append", "pad_append", path=path, content=text + "\n")

    def _make(self, client, call):
        self.calls.append(call)
        call.started = time.monotonic()
        result = client.call(call.tool, **call.arguments)
        call.ended, call.reply = time.monotonic(), result["content"][0]["text"]
        path = call.arguments.get("to", call.arguments["path"])
        if not result.get("isError"):
            call.outcome = "acknowledged"
            if call.kind == "append":
                self._open_lines.append((path, call.mark))
            elif path.startswith("own/"):
                self._own_pad = path
            elif call.kind == "write":
                self._versions[path] = call.version
            return
        if "Nothing was changed" in call.reply:
            call.outcome = "refused"
        if conflict := re.search(r"retry with if_version=(\d+)", call.reply):
            self._versions[path] = int(conflict[1])
        else:
            self.stop.wait(_PAUSE_SECONDS)
