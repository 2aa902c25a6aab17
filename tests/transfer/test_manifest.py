"""A manifest that was damaged, or edited by hand, in every place in turn."""

import json
import random
import shutil
from contextlib import suppress

import pytest
from support.transfer import audit, bring, entries, files_in, texts

from scratchpad import Scratchpad, ScratchpadError
from scratchpad.core.upkeep import purging
from scratchpad.core.workspaces import Workspaces
from scratchpad.transfer import manifest
from scratchpad.transfer.exporting import export

NUMBERS = [-1, 0, 7, 2**53 - 1, 2**70]
STRINGS = [
    "",
    "..",
    "../outside",
    "/",
    "a/b",
    "@x",
    "a b",
    "\0",
    "\ud800",
    "x" * 600,
    "deleted",
    "default/a.md",
]
OTHERS = [None, [], {}, 1.5, [[0]]]
CASES = 40


def places(value):
    """Each container with one of its keys, at any depth."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def damaged(data, chance):
    lines = data.splitlines(keepends=True)
    at, other = chance.randrange(len(lines)), chance.choice(lines)
    if chance.random() < 0.2:
        lines[at] = chance.choice([b"", other, other + lines[at], other[:9], b"[" * 9999 + b"\n", b"\xff\n"])
        return b"".join(lines)
    parsed = list(map(json.loads, lines))
    holder, key = chance.choice(list(places(parsed)))
    holder[key] = chance.choice({int: NUMBERS, str: STRINGS}.get(type(holder[key]), OTHERS + STRINGS))
    return "\n".join(map(json.dumps, parsed)).encode()


def fill(pads):
    pads.write("a.md", "one\n", author="ana")
    pads.append("a.md", "two")
    pads.write("work/b.md", "three")
    pads.write("gone.md", "four")
    pads.delete("gone.md")
    pads.write("secret.md", "five")
    purging.purge_path(pads, "secret.md")
    pads.logs.append("run", "six")
    pads.logs.append("run", "seven")
    Workspaces(pads.handle).start("Fix it", 3)
    pads.view(tenant="bo").write("his.md", "eight")


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_manifest_harms_nothing(store, tmp_path, seed):
    with store("own") as own:
        fill(own)
        export(own.handle, tmp_path / "whole")
        held, logged = texts(own), entries(own)
    chance, exported = random.Random(seed), files_in(tmp_path / "whole")
    for number in range(CASES):
        out, is_own = shutil.copytree(tmp_path / "whole", tmp_path / str(number) / "out"), number % 2
        (outside := out.with_name("outside")).write_bytes(b"one\ntwo")
        (out / manifest.NAME).write_bytes(damaged(exported[manifest.NAME], chance))
        if is_own:
            shutil.copy(tmp_path / "own.db", tmp_path / f"{number}.db")
        with Scratchpad.open(tmp_path / f"{number}.db", project="default") as pads:
            try:
                bring(pads, out)
            except ScratchpadError:
                assert (texts(pads), entries(pads)) == ((held, logged) if is_own else ({}, {}))
                continue
            assert set(texts(pads).values()) <= {*held.values(), "eight"}
            assert not is_own or set(texts(pads).values()) >= set(held.values())
            pads.append("a.md", "It can still be written.")
            pads.logs.append("run", "So can this.")
            with suppress(ScratchpadError):
                export(pads.handle, out)
            export(pads.handle, out.with_name("again"))
            audit(pads)
        assert outside.read_bytes() == b"one\ntwo"
        assert {path.name for path in out.parent.iterdir()} == {"out", "outside", "again"}
