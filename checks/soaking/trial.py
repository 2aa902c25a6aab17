"""The run itself: agents at work, mishaps, a reader that follows the feed, and gauges."""

import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from random import Random
from threading import Event, Thread

import psutil

from scratchpad import Scratchpad, StoreError
from scratchpad.model import MIB
from soaking.agents import Agent

PROJECT = "soak"
MEMORY, FILES, WAL = "memory of a server, MiB", "open files of a server", "size of the WAL, MiB"
BOUNDS = {MEMORY: 256, FILES: 64, WAL: 64}

_KILL, _FULL_DISK, _RESTART = "kill -9", "full disk", "database restart"
_STORE_FAILURES = "calls that the store failed"
_PATIENCE_SECONDS = 120


@dataclass
class Record:
    calls: list = field(default_factory=list)
    followed: list = field(default_factory=list)
    """The feed's numbers, as a reader met them during the run."""
    mishaps: Counter = field(default_factory=Counter)
    peaks: dict = field(default_factory=dict)
    problems: list = field(default_factory=list)


def run(location, folder, seconds, servers, seed, database=None):
    record, stop, log_path = Record(), Event(), folder / "servers.log"
    environment = {"SCRATCHPAD_PROJECT": PROJECT, "SCRATCHPAD_TOOLSETS": "core"}
    if not database:
        environment["SCRATCHPAD_DATABASE_URL"] = ""  # It would win over the path.
    with Scratchpad.open(location, project=PROJECT) as pads, log_path.open("ab") as log:
        agents = [Agent(n, Random(f"{seed} {n}"), location, environment, log, stop) for n in range(servers)]
        wal = None if database else Path(f"{location}-wal")
        threads = [
            *agents,
            Thread(target=_follow, args=(pads, pads.feed.cursor_now(), record, stop), daemon=True),
            Thread(target=_measure, args=(agents, wal, record, stop), daemon=True),
        ]
        try:
            for thread in threads:
                thread.start()
            Mishaps(agents, database, wal, record, Random(seed)).cause(seconds)
        finally:
            stop.set()
            for thread in threads:
                thread.join(_PATIENCE_SECONDS)
            for process in _processes(agents):
                record.problems.append("hang: a server did not answer its last call")
                process.kill()
    _sum_up(record, agents, log_path.read_text(errors="replace"))
    return record


def untried(record):
    """A run that met no trouble proves nothing."""
    return [] if record.mishaps[_STORE_FAILURES] else ["too short: no call met a failing store"]


class Mishaps:
    def __init__(self, agents, database, wal, record, random):
        self.agents, self.database, self.wal, self.record, self.random = agents, database, wal, record, random

    def cause(self, seconds):
        kinds = [_KILL, _FULL_DISK, _KILL, _KILL, *[_RESTART] * bool(self.database), _KILL, _KILL]
        actions = {_KILL: self.kill, _FULL_DISK: self.fill_disk, _RESTART: self.restart_database}
        self.pause = min(seconds / 8, 4)
        self.await_recovery(self.agents, "the start")
        deadline = time.monotonic() + seconds
        for kind in cycle(kinds):
            self.expect_calm(self.random.uniform(0, self.pause))
            if time.monotonic() > deadline:
                break
            actions[kind]()
            self.record.mishaps[kind] += 1
            self.await_recovery(self.agents[:1], kind)

    def expect_calm(self, seconds):
        """The first server has recovered, so for now only a conflict or a held lock may refuse its calls."""
        calls = self.agents[0].calls
        start = len(calls)
        time.sleep(seconds)
        for call in calls[start:]:
            if call.reply.startswith("The store") and "locked" not in call.reply:
                self.record.problems.append(f"bad reply: with nothing broken, {call.tool} got {call.reply!r}")

    def await_recovery(self, agents, event):
        since = time.monotonic()

        def has_written(agent):
            recent = (call for call in agent.calls[-50:] if call.started > since and call.kind != "search")
            return any(call.outcome == "acknowledged" for call in recent)

        while not all(map(has_written, agents)):
            if time.monotonic() > since + _PATIENCE_SECONDS:
                self.record.problems.append(f"hang: no write was acknowledged after {event}")
                return
            time.sleep(0.02)

    def kill(self):
        """The first server is spared, so that a leak has the whole run to show."""
        running = list(_processes(self.agents[1:]))
        for process in self.random.sample(running, min(len(running), self.random.choice([1, 1, 3]))):
            process.kill()

    def fill_disk(self):
        """For a while, no file can be written past some offset. That fails writes part of the way through."""
        if self.database:
            main = psutil.Process(self.database.process.pid)
            for process in [main, *main.children()]:
                limit = ["prlimit", f"--pid={process.pid}", "--fsize=65536:", "--core=0"]
                subprocess.run(limit, capture_output=True, **self.database.run_as)
            time.sleep(self.pause)
            self.restart_database()
            return
        self._limit_files(self.random.randrange(self.wal.stat().st_size // 2 + 1))
        time.sleep(self.pause / 2)
        self._limit_files(0)
        time.sleep(self.pause / 2)
        self._limit_files(psutil.RLIM_INFINITY)

    def _limit_files(self, size_bytes):
        for process in _processes(self.agents):
            with suppress(psutil.Error):
                psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (size_bytes, psutil.RLIM_INFINITY))

    def restart_database(self):
        self.database.crash()
        self.database.start()


def _processes(agents):
    return (process for agent in agents if (process := agent.process) and process.returncode is None)


def _follow(pads, cursor, record, stop):
    while not stop.wait(0.05):
        with suppress(StoreError):
            changes = pads.feed.read(cursor=cursor, limit=5000)
            record.followed += [change.seq for change in changes.items]
            cursor = changes.cursor


def _measure(agents, wal, record, stop):
    def note(name, value):
        record.peaks[name] = max(record.peaks.get(name, 0), value)

    while not stop.wait(0.1):
        for process in _processes(agents):
            with suppress(psutil.Error):
                gauge = psutil.Process(process.pid)
                note(MEMORY, gauge.memory_info().rss / MIB)
                note(FILES, gauge.num_fds())
        if wal:
            note(WAL, wal.stat().st_size / MIB)


def _sum_up(record, agents, log):
    record.calls = [call for agent in agents for call in agent.calls]
    record.mishaps[_STORE_FAILURES] = sum(call.reply.startswith("The store") for call in record.calls)
    codes = [code for agent in agents for code in agent.exit_codes if code != -signal.SIGKILL]
    record.problems += [f"crash: a server ended with status {code}" for code in codes + agents[0].exit_codes]
    record.problems += [f"unbounded: {name}" for name, peak in record.peaks.items() if peak > BOUNDS[name]]
    if "Traceback" in log:
        record.problems.append(f"crash: a server logged\n{log[log.index('Traceback') :][:4000]}")
