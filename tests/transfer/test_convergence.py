"""Machines with wrong clocks that edit, move, delete and sync at random."""

import itertools
import random
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.transfer import audit, entries, past, texts

from scratchpad import ConflictError, ForbiddenError, NotFoundError, Scratchpad
from scratchpad.core.upkeep import retention
from scratchpad.model import DAY_MS, Limits
from scratchpad.transfer.syncing import sync

PATHS = ["a.md", "b.md", "work/a.md", "@shop/work/a.md"]


class World:
    def __init__(self, stack, seed, size):
        self.random = random.Random(seed)
        self.folder = stack.enter_context(TemporaryDirectory())
        self.now_ms = 1_800_000_000_000
        self.machines = [stack.enter_context(self.open(number)) for number in range(size)]
        self.words = (f"w{number}" for number in itertools.count())
        self.unseen = set()
        """Words that were written, and that nobody has knowingly removed."""
        self.versions = {}
        self.newest = {}

    def open(self, number):
        skew_ms = self.random.randrange(-DAY_MS, DAY_MS)
        return Scratchpad.open(
            f"{self.folder}/{number}.db",
            project="default",
            clock=lambda: self.now_ms + skew_ms,
            limits=Limits(history_versions=1),
        )

    def sync(self, pads, lag=0):
        """Each machine has its own copy of the folder, which can lag behind the others."""
        (here := Path(self.folder, f"cloud-{self.machines.index(pads)}")).mkdir(exist_ok=True)
        for sender, name in self.newest.items():
            if not (here / name).exists() and self.random.random() >= lag:
                shutil.copy(sender / name, here)
        if published := sync(pads.handle, here, keep=1).published:
            self.newest[here] = published
        return published

    def act(self):
        self.now_ms += self.random.choice([1, 1, 1, 40 * DAY_MS])
        pads = self.random.choice(self.machines)
        held, word = texts(pads), next(self.words)
        path, other = (self.random.choice([*PATHS, *held]) for _ in range(2))
        kinds = "write write append append delete move restore log log unlog space sync sync sync sync"
        added, removed = [], []
        with suppress(NotFoundError, ConflictError, ForbiddenError):
            match self.random.choice(kinds.split()):
                case "write":
                    pads.write(path, word, overwrite=True)
                    added, removed = [word], held.get(path, "").split()
                case "append":
                    pads.append(path, word)
                    added = [word]
                case "delete":
                    pads.delete(path)
                    removed = held[path].split()
                case "move":
                    pads.move(path, other)
                case "restore" if path not in held:
                    pads.restore(path)
                case "log":
                    pads.logs.append("run", word)
                    added = [word]
                case "unlog":
                    removed = entries(pads).get("run", [])
                    pads.logs.delete("run")
                case "space":
                    self.organise(pads, word)
                case "sync":
                    self.sync(pads, lag=0.4)
        self.unseen = self.unseen.union(added).difference(removed)
        pads.handle.write(retention.sweep)
        self.check_versions(pads)

    def organise(self, pads, word):
        space = self.random.choice([None, *pads.spaces.list()])
        if not space:
            pads.spaces.create("work", word)
        elif self.random.random() < 0.5:
            pads.spaces.move(space.path, self.random.choice(["shop", "default"]))
        else:
            pads.spaces.set_active(space.path, not space.active)

    def check_versions(self, pads):
        """On one machine, a path and a version only ever stand for one text."""
        for path, text in texts(pads).items():
            assert self.versions.setdefault((pads, path, pads.stat(path).version), text) == text


def portrait(pads):
    return (
        {pad.path: (pad.id, pads.read(pad.path).text) for pad in pads.list(all_projects=True)},
        {path: sorted(found) for path, found in entries(pads).items()},
        {space.path: (space.id, space.description, space.active) for space in pads.spaces.list()},
    )


@pytest.mark.parametrize("seed", range(12))
def test_machines_end_equal_with_no_text_lost(seed):
    with ExitStack() as stack:
        world = World(stack, seed, size=2 + seed % 2)
        for _ in range(50):
            world.act()
        for _ in range(8):
            if not list(filter(world.sync, world.machines)):
                break
        else:
            pytest.fail("The machines do not settle.")
        for pads in world.machines:
            audit(pads)
            world.check_versions(pads)
            assert portrait(pads) == portrait(world.machines[0])
            for path, text in texts(pads).items():
                assert next(iter(past(pads, path).values())) == text
        kept = " ".join([*texts(pads).values(), *entries(pads).get("run", [])]).split()
        assert world.unseen <= set(kept)
