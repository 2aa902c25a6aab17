import asyncio
import errno
import os
import re
import stat
from pathlib import Path

import pytest
from support.clients import in_memory, over_stdio

from scratchpad import toolsets
from scratchpad.core.focus import PAD, Focus, disk
from scratchpad.errors import ForbiddenError, ScratchpadError, StoreBusyError, StoreError
from scratchpad.model import MIB, Limits
from scratchpad.toolsets.kit import Call

pytestmark = pytest.mark.anyio
posix = pytest.mark.skipif(os.name != "posix", reason="needs permission bits and symbolic links")

LOG, REVIEW = "scratchpad_log_interruption", "scratchpad_add_to_review_later"
COMPLETE, ARCHIVE = "scratchpad_mark_completed", "scratchpad_archive_item"


def text_of(file):
    return file.read_bytes().decode()


async def test_a_day_with_all_eight_tools(any_pads, file):
    async with in_memory(any_pads, "focus") as agent:
        assert await agent.call("scratchpad_get_path") == f"📍 {file}\nStatus: ❌ not found"
        assert await agent.refusal(LOG, note="x") == f"❌ Error: {file} was not found. Create it first."
        assert "not found" in await agent.refusal("scratchpad_read")
        assert not file.parent.exists()
        assert await agent.call("scratchpad_create") == f"✅ Created {file}\n{PAD} v1"
        assert "already exists" in await agent.refusal("scratchpad_create")
        assert "✅ exists" in await agent.call("scratchpad_get_path")
        assert "16:30\n**Task:** Tides" in await agent.call("scratchpad_update_focus", task=" Tides ")
        assert await agent.call(LOG, note="Leak", type="bug", priority="high") == (
            f"✅ Logged at 16:30\n**Type:** 🐛 Bug\n**Priority:** 🔴 High\n**Note:** Leak\n{PAD} v3"
        )
        await agent.call(REVIEW, note="Fax")
        assert "Moved from 💡 Interruptions" in await agent.call(COMPLETE, note="Leak")
        assert "Moved from 🔄 To Review Later" in await agent.call(ARCHIVE, note="Fax")
        assert "none was moved" in await agent.call(COMPLETE, note="Lunch")
        text = await agent.call("scratchpad_read")
    assert text == text_of(file) == any_pads.read(PAD).text
    assert re.findall(".*(?:Leak|Fax).*", text) == ["- [x] Leak _(16:30)_", "- ~~Fax~~ _(05/03/2026)_"]
    assert "Logged:** 0\n- **Items Completed:** 2\n- **Items Archived:** 1\n" in text


async def test_a_bom_and_crlf_are_kept(pads, saved, sample):
    saved.write_bytes(sample.replace("\n", "\r\n").encode("utf-8-sig"))
    async with in_memory(pads, "focus") as agent:
        await agent.call(LOG, note="new")
    text = text_of(saved)
    assert text.startswith("\ufeff# 📋") and text.count("\n") == text.count("\r\n")
    assert pads.read(PAD).text == text


async def test_nothing_is_refused_for_looking_like_code(pads, saved):
    note = "wait... $5 `ls ../x` <script>a</script> javascript:b file:///c ~/d"
    async with in_memory(pads, "focus") as agent:
        await agent.call(REVIEW, note=note)
        await agent.call(REVIEW, note="one\r\n## two\u2028a|b\x07")
        assert "('epic' is not a choice)" in await agent.call(LOG, note="odd", type="epic")
    assert f"- [ ] {note}\n- [ ] one ## two a\\|b\n" in text_of(saved)
    assert "| 💡 Idea | odd | 🟡 |" in text_of(saved)


async def test_a_bad_note_is_refused_and_not_cut(pads, saved, sample):
    async with in_memory(pads, "focus") as agent:
        assert "501 characters; the limit is 500" in await agent.refusal(LOG, note="漢" * 501)
        assert "the limit is 200" in await agent.refusal("scratchpad_update_focus", task="x" * 201)
        assert "empty" in await agent.refusal(COMPLETE, note=" \n\x07")
        assert "NUL" in await agent.refusal(ARCHIVE, note="a\0b")
        assert text_of(saved) == sample
        await agent.call(LOG, note="|" * 500)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param("café".encode("cp1252"), "not UTF-8", id="cp1252"),
        pytest.param("notes".encode("utf-16-le"), "not UTF-8", id="utf-16"),
        pytest.param(b"# a\r- b\r", "CR alone", id="cr"),
        pytest.param(b"x" * (MIB + 1), "over the limit of 1,048,576", id="too large"),
        pytest.param(b"x" * MIB, "would pass the limit", id="full"),
    ],
)
async def test_a_file_that_cannot_be_used_is_left_alone(pads, saved, data, cause):
    saved.write_bytes(data)
    async with in_memory(pads, "focus") as agent:
        refusal = await agent.refusal(LOG, note="x")
        await agent.refusal("scratchpad_create")
    assert cause in refusal and str(saved) in refusal
    assert saved.read_bytes() == data


async def test_sixty_calls_a_minute_whatever_they_do(pads, saved, clock):
    async with in_memory(pads, "focus") as agent:
        for number in range(60):
            await agent.call(REVIEW, note=f"item {number}")
        clock.advance(seconds=15)
        assert "Retry in 45 s" in await agent.refusal("scratchpad_read")
        clock.advance(seconds=45)
        assert "item 59" in await agent.call("scratchpad_read")


async def test_four_processes_logging_at_once_lose_nothing(pads, db_path, saved):
    ready = asyncio.Barrier(4)

    async def log(name):
        async with over_stdio(db_path, "--toolsets", "focus") as agent:
            await ready.wait()
            await asyncio.gather(*(agent.call(LOG, note=f"race {name}{number}") for number in range(15)))

    await asyncio.gather(*map(log, "abcd"))
    text = text_of(saved)
    assert sorted(re.findall(r"race (\w+)", text)) == sorted(f"{n}{i}" for n in "abcd" for i in range(15))
    assert "Logged:** 64\n" in text
    assert (pads.read(PAD).text, pads.stat(PAD).version) == (text, 61)


def test_the_file_is_on_the_desktop_unless_it_was_made_without_one(file):
    (Path.home() / "Desktop").mkdir(parents=True)
    assert disk.usual_path() == Path.home() / "Desktop/scratchpad/scratchpad.md"
    file.parent.mkdir()
    file.touch()
    assert disk.usual_path() == file


@posix
def test_a_link_stays_a_link_and_the_file_is_the_owners_alone(pads, saved, tmp_path):
    target = saved.rename(tmp_path / "vault.md")
    target.chmod(0o644)
    saved.symlink_to(target)
    Focus.on_disk(pads).log("through the link")
    assert saved.is_symlink() and "through the link" in text_of(target)
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_full_disk_leaves_the_file_whole(pads, saved, sample, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StoreError, match="No space left"):
        Focus.on_disk(pads).log("lost")
    assert text_of(saved) == pads.read(PAD).text == sample
    assert not list(saved.parent.glob("*.new"))


def test_a_save_from_an_editor_during_a_call_is_kept(pads, saved, sample, monkeypatch):
    def editor_saves(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        saved.write_bytes(f"{sample}\ntyped just now".encode())

    fsync = os.fsync
    monkeypatch.setattr(os, "fsync", editor_saves)
    Focus.on_disk(pads).log("logged meanwhile")
    assert text_of(saved).count("logged meanwhile") == text_of(saved).count("typed just now") == 1


def test_a_held_lock_ends_in_a_clear_error(pads, saved):
    with disk.locked(saved, 1), pytest.raises(StoreBusyError, match="Retry"):
        Focus.on_disk(pads.view(limits=Limits(lock_wait_seconds=0))).log("x")


def test_history_has_the_hand_edit_and_then_the_change(pads, saved, sample):
    Focus.on_disk(pads.as_author("scout")).set_task("Another")
    assert [change.author for change in pads.history(PAD)] == ["scout", "edited by hand"]
    assert pads.read(PAD, version=1).text == sample


async def test_any_project_finds_the_mirror_and_none_can_change_it(pads, saved, sample):
    async with in_memory(pads.in_project("elsewhere"), "focus", "core") as agent:
        await agent.call("scratchpad_read")
        assert PAD in await agent.call("pad_search", query="buoy invoice", all_projects=True)
        assert await agent.text(PAD) == sample
        await agent.call(LOG, note="a second version")
        for tool, arguments in [
            ("pad_write", {"content": "x", "if_version": 2}),
            ("pad_append", {"content": "x"}),
            ("pad_edit", {"old_text": "buoy", "new_text": "x"}),
            ("pad_manage", {"action": "delete"}),
            ("pad_manage", {"action": "move", "to": "x.md"}),
            ("pad_manage", {"action": "restore", "version": 1}),
        ]:
            assert str(saved) in await agent.refusal(tool, path=PAD, **arguments)


async def test_a_pad_in_the_mirrors_place_is_moved_aside(pads, saved):
    pads.write(PAD, "mine")
    pads.write("focus/scratchpad-1.md", "also mine")
    async with in_memory(pads, "focus") as agent:
        assert "is now @default/focus/scratchpad-2.md" in await agent.call(LOG, note="x")
    assert [pads.read(f"focus/scratchpad-{n}.md").text for n in (1, 2)] == ["also mine", "mine"]
    assert pads.read(PAD).text == text_of(saved)


def test_the_mirror_follows_a_file_that_moves(pads, saved, tmp_path):
    Focus.on_disk(pads).log("before")
    Focus.on_disk(pads, saved.rename(tmp_path / "moved.md")).log("after")
    assert len(pads.history(PAD)) == 3
    with pytest.raises(ForbiddenError, match=r"moved\.md"):
        pads.delete(PAD)


async def test_the_write_counts_when_the_mirror_cannot_be_written(pads, saved):
    async with in_memory(pads.view(limits=Limits(pad_bytes=100)), "focus") as agent:
        reply = await agent.call(LOG, note="kept")
        assert "kept" in await agent.call("scratchpad_read")
    assert "The file is saved" in reply and "the limit for a pad" in reply
    assert "Nothing was changed" not in reply
    assert Focus.on_disk(pads).read() == pads.read(PAD).text


async def test_if_version_notices_a_hand_edit(pads, saved, sample):
    async with in_memory(pads, "focus") as agent:
        await agent.call("scratchpad_read")
        saved.write_bytes(sample.replace("Speed up", "Rethink").encode())
        assert "is at v2" in await agent.refusal("scratchpad_update_focus", task="x", if_version=1)
        assert "Rethink" in text_of(saved)
        await agent.call("scratchpad_update_focus", task="x", if_version=2)


def test_a_read_only_caller_leaves_no_trace(pads, saved, sample):
    focus = Focus.on_disk(pads.view(read_only=True))
    assert focus.read() == sample
    with pytest.raises(ForbiddenError):
        focus.log("x")
    assert list(saved.parent.iterdir()) == [saved] and not pads.list(all_projects=True)


def test_over_http_each_user_has_a_pad_and_the_disk_is_not_touched(pads, saved, sample):
    tools = {tool.name: tool for tool in toolsets.select(["focus"]).tools}

    def call(user, name, **arguments):
        return tools[name].invoke(Call(pads.view(tenant=user), headers={}), arguments)

    assert call("ann", "scratchpad_get_path") == f"📍 {PAD}\nStatus: ❌ not found"
    for user in ("ann", "bo"):
        call(user, "scratchpad_create")
        call(user, LOG, note=f"from {user}")
    assert re.findall(r"\| from (\w+)", call("ann", "scratchpad_read")) == ["ann"]
    for _ in range(56):
        call("ann", "scratchpad_get_path")
    with pytest.raises(ScratchpadError, match="60 calls a minute"):
        call("ann", "scratchpad_get_path")
    assert "from bo" in call("bo", "scratchpad_read")
    assert list(saved.parent.iterdir()) == [saved] and text_of(saved) == sample


def test_an_item_pasted_from_a_terminal_is_named_by_its_text(pads, saved, sample):
    pasted = "\x1b[31mtest_tides failed\x1b[0m"
    saved.write_bytes(sample.replace("Drop user_id from cache keys", pasted).encode())
    focus = Focus.on_disk(pads)
    assert focus.complete(pasted).closed.moved_from
    assert f"- [x] {pasted} _(16:30)_" in focus.read()
