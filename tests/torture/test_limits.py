"""Each limit, from both sides, in a server that is ended if it takes too much memory or processor time."""

import json
import math
import sys

import psutil
import pytest
from support.clients import raw_stdio
from torture.effort import LONG, effort
from torture.world import focus_file

from scratchpad import Scratchpad
from scratchpad.model import KIB, MIB
from scratchpad.text.tokens import estimate_tokens

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process")

MEMORY_BYTES = 768 * MIB
REFUSAL_SECONDS, BOUNDED_SECONDS, WORK_SECONDS = 1, 5, 20


class Capped:
    """Before each call, the kernel is told how much more processor time the server may use."""

    def __init__(self, client):
        self.client, self.process = client, psutil.Process(client.process.pid)
        self.process.rlimit(psutil.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        self.process.rlimit(psutil.RLIMIT_CORE, (0, 0))

    def send(self, seconds, tool, /, **arguments):
        most = math.ceil(sum(self.process.cpu_times()[:2])) + seconds
        self.process.rlimit(psutil.RLIMIT_CPU, (most, psutil.RLIM_INFINITY))
        self.client.start_call(tool, **arguments)
        line = self.client.process.stdout.readline()
        assert line, f"{tool} ended the server, with status {self.client.process.wait()}"
        answer = json.loads(line)
        if "error" in answer:
            return False, answer["error"]["message"]
        text = answer["result"]["content"][0]["text"]
        assert "unexpectedly" not in text
        return not answer["result"].get("isError"), text

    def works(self, tool, /, **arguments):
        ok, text = self.send(WORK_SECONDS, tool, **arguments)
        assert ok, text
        return text

    def refuses(self, limit, tool, /, **arguments):
        before = self.works("pad_changes").rpartition("[")[2]
        ok, text = self.send(REFUSAL_SECONDS, tool, **arguments)
        assert not ok and f"{limit:,}" in text, text[:300]
        assert self.works("pad_changes").rpartition("[")[2] == before

    def ends_soon(self, tool, /, **arguments):
        ok, text = self.send(BOUNDED_SECONDS, tool, **arguments)
        assert len(text) <= 24_000
        return ok


@pytest.fixture
def server(db_path):
    # Each of glibc's arenas reserves 64 MiB of addresses that it does not use.
    with raw_stdio(db_path, "--toolsets", "all", env={"MALLOC_ARENA_MAX": "1"}) as client:
        yield Capped(client)


def filled(unit, size_bytes):
    return unit * (size_bytes // len(unit.encode())) + "." * (size_bytes % len(unit.encode()))


@pytest.mark.parametrize(
    "unit", effort(["x", "some words\n"], ["x", "some words\n", "檢查資料\n", "\r\n", "# h\n"])
)
def test_a_pad_and_its_replies(server, unit):
    text = filled(unit, 10 * MIB)
    middle = text.find("\n", len(text) // 2) + 1
    if middle:  # Escaped, the whole may be too much for one request.
        server.works("pad_write", path="big", content=text[:middle])
        server.works("pad_append", path="big", content=text[middle:])
    else:
        server.refuses(10 * MIB, "pad_write", path="big", content=text + "!")
        server.works("pad_write", path="big", content=text)
    server.refuses(10 * MIB, "pad_append", path="big", content="!")
    for new_text in (unit + "!!", "!" * MIB):
        server.refuses(10 * MIB, "pad_edit", path="big", old_text=unit, new_text=new_text, replace_all=True)
    for part in ({}, {"last_lines": 10**7}, {"last_blocks": 2}):
        reply = server.works("pad_read", path="big", **part)
        assert len(reply) <= 24_000 and 3000 < estimate_tokens(reply) <= 8000
    assert estimate_tokens(server.works("pad_read", path="big", max_tokens=100)) <= 100
    if LONG:
        server.works("pad_edit", path="big", old_text=unit, new_text="y", replace_all=True)


def test_a_request_a_path_and_a_query(server):
    escaped = "\x01" * ((16 * MIB - KIB) // 6)
    server.works("pad_write", path="p" * 512, content=escaped)
    server.refuses(16 * MIB, "pad_write", path="over", content=escaped + "\x01" * KIB)
    for path in ("p" * 513, "p/" * 4 * MIB + "p", "a" + "\u0301\u0316" * MIB):
        server.refuses(512, "pad_write", path=path, content="")
    words = " ".join(f"w{number}" for number in range(500))[:2000]
    for mode in ("ranked", "literal", "regex"):
        server.works("pad_search", query=words, mode=mode)
        for query in (words + "!", "q" * 15 * MIB):
            server.refuses(2000, "pad_search", query=query, mode=mode)


def test_a_regex_a_diff_and_a_markdown_parse_end_soon(server):
    size = effort(MIB, 8 * MIB)
    noise = "".join(f"{number * 2654435761 % 2**32:032b}" for number in range(size // 32))
    server.works("pad_write", path="s/noise", content=noise)
    assert server.ends_soon("pad_search", query="(0+)+2", mode="regex")
    for regex in ("[01]*0[01]{900}2", "(?s)(.{30}){30}2", "(.*){1000}2"):
        server.ends_soon("pad_search", query=regex, mode="regex")
        server.ends_soon("search-scratchpad-content", id="s/noise", queryRegex=regex)

    lines = [noise[start : start + 7] + "\n" for start in range(0, size * 7 // 8, 7)]
    server.works("pad_write", path="lines", content="".join(lines))
    server.works("pad_write", path="lines", content="".join(reversed(lines)), if_version=1)
    assert server.ends_soon("pad_read", path="lines", since_version=1)

    for number, unit in enumerate(["> ", "- ", "[", "*a ", "`a``", "# h\n", "<a "]):
        server.works("pad_write", path=f"m{number}", content="# Top\n" + filled(unit, size))
        server.ends_soon("pad_read", path=f"m{number}", outline=True)


def test_markdown_too_dense_for_the_parser(server):
    server.works("pad_write", path="dense", content="# Top\n" + "[" * 1_999_000)
    assert "1-2 # Top" in server.works("pad_read", path="dense", outline=True)
    server.works("pad_append", path="dense", content="[" * 8_000_000)
    server.refuses(2_000_000, "pad_read", path="dense", outline=True)


def test_a_workflow(server):
    workflow = json.loads(server.works("create-workflow", name="w"))["id"]
    pad = {"workflow_id": workflow, "title": "t"}
    server.refuses(MIB, "create-scratchpad", **pad, content="x" * (MIB + 1))
    full = json.loads(server.works("create-scratchpad", **pad, content="x" * MIB))["id"]
    server.refuses(MIB, "append-scratchpad", id=full, content="x")
    server.refuses(MIB, "update-scratchpad", id=full, mode="insert_at_line", line_number=1, content="x")
    for _ in range(49):
        server.works("create-scratchpad", **pad, content="")
    server.refuses(50, "create-scratchpad", **pad, content="")


def _nearly_fill_areas(pads):
    for number in range(999):
        pads.write(f"@~files/{number}", "")
    for _ in range(100 * MIB // (64 * KIB) - 1):
        pads.logs.append("@~bytes/log", "x" * 64 * KIB)
    if LONG:
        for _ in range(99_999):
            pads.logs.append("@~entries/log", "x")
    else:
        pads.handle.write(lambda session: session.ledgers.account("~entries", log_entries=99_999))


def test_an_agents_area(server, db_path):
    with Scratchpad.open(db_path) as pads:
        pads.transaction(_nearly_fill_areas)
    server.refuses(MIB, "write_file", agent_id="files", path="last", content="x" * (MIB + 1))
    server.works("write_file", agent_id="files", path="last", content="x" * MIB)
    server.refuses(1000, "write_file", agent_id="files", path="over", content="")
    server.refuses(64 * KIB, "append_log", agent_id="bytes", path="log", entry="x" * (64 * KIB + 1))
    server.works("append_log", agent_id="bytes", path="log", entry="x" * 64 * KIB)
    server.refuses(100 * MIB, "append_log", agent_id="bytes", path="log", entry="x")
    server.works("append_log", agent_id="entries", path="log", entry="x")
    server.refuses(100_000, "append_log", agent_id="entries", path="log", entry="x")


def test_the_focus_file(server):
    server.works("scratchpad_create")
    server.works("scratchpad_log_interruption", note="n" * 500)
    server.refuses(500, "scratchpad_log_interruption", note="n" * 501)
    server.works("scratchpad_update_focus", task="t" * 200)
    server.refuses(200, "scratchpad_update_focus", task="t" * 201)
    start = focus_file().read_bytes()
    focus_file().write_bytes(start + filled("- [ ] an item of my own\n", MIB - len(start) - 100).encode())
    server.works("scratchpad_add_to_review_later", note="fits")
    server.refuses(MIB, "scratchpad_add_to_review_later", note="n" * 200)
    with focus_file().open("ab") as file:
        file.truncate(2 * MEMORY_BYTES)  # Sparse, so it takes no room.
    server.refuses(MIB, "scratchpad_read")
    for _ in range(60 - 8):
        server.works("scratchpad_get_path")
    server.refuses(60, "scratchpad_get_path")
