"""All six toolsets on one store, against a model. Whichever makes a pad, the others change and read it."""

import json
import re
from collections import Counter
from functools import partial
from itertools import count

from anyio.from_thread import start_blocking_portal
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from support.clients import in_memory
from support.workflows import SEP
from torture.effort import SEED, effort, no_hang
from torture.model import AREA, Model, appended, lines_of, with_lines
from torture.world import cursors_in, focus_file

from scratchpad.core import health
from scratchpad.model import Limits

THOUGHTS, FOCUS = "think/thoughts.md", "focus/scratchpad.md"
WORDS = ["apple", "birch", "cedar", "檢查"]

_line = st.lists(st.sampled_from([*WORDS, "😀", '"\\', "\u2028", "\x0c", "<b>"]), max_size=3).map(" ".join)
_short = st.lists(_line, min_size=1, max_size=4).map("\n".join)
_several_chunks = st.builds(lambda line, n: "".join(f"{i} {line}\n" for i in range(n)), _line, st.just(1500))
texts = st.one_of(_short, _short.map("{}\n".format), _short.map("x{}".format), _several_chunks)
picks = st.integers(0, 999)
words = st.sampled_from(WORDS)
folders = st.sampled_from(["flow/", "task/", AREA])
paths = st.one_of(st.builds("{}{}".format, folders, st.sampled_from(["a.md", "深/b c"])), st.just(THOUGHTS))


def pick(items, number):
    return list(items)[number % len(items)]


class Toolsets(RuleBasedStateMachine):
    def __init__(self, pads, portal, used):
        super().__init__()
        self.pads, self.portal, self.used = pads, portal, used
        self.model, self.open_notes, self.numbers = Model(), [], count()
        focus_file().unlink(missing_ok=True)
        self.connection = portal.wrap_async_context_manager(in_memory(pads, "all"))
        self.agent = self.connection.__enter__()

    def teardown(self):
        self.connection.__exit__(None, None, None)

    def ask(self, how, tool, /, **arguments):
        self.used[tool] += 1
        with no_hang():
            return self.portal.call(partial(getattr(self.agent, how), tool, **arguments))

    def call(self, tool, /, **arguments):
        return self.ask("call", tool, **arguments)

    def json(self, tool, /, **arguments):
        return json.loads(self.call(tool, **arguments))

    def version(self, tool, /, **arguments):
        """The version in a writing tool's reply."""
        return int(re.search(r'(?: v|"version":)(\d+)', self.call(tool, **arguments))[1])

    def read(self, path, **part):
        return "".join(page.partition("\n")[2] for page in self.ask("pages", "pad_read", path=path, **part))

    def pad(self, number):
        """Any but the focus pad, which follows its file. The first is never deleted."""
        return pick([pad for path, pad in self.model.pads.items() if path != FOCUS], number)

    def own_toolset(self, path):
        """The tools for a file at this path, as a pattern of their names, and how they name it."""
        if path.startswith(AREA):
            return "{}_file", {"agent_id": "ann", "path": path.removeprefix(AREA)}
        if path.startswith("task/"):
            return "scratchpad_{}_file", {"path": path.removeprefix("task/")}
        return None, None

    @initialize(text=texts)
    def start(self, text):
        self.cursor = cursors_in(self.call("pad_changes"))[-1]
        self.workflow = self.json("create-workflow", name="flow")["id"]
        assert self.json("scratchpad_start", task="task")["space"] == "task"
        self.create_in_workflow(text)
        self.call("scratchpad_create")
        self.model.write(FOCUS, self.call("scratchpad_read"))

    # Changing.

    @rule(text=texts)
    def create_in_workflow(self, text):
        if sum(path.startswith("flow/") for path in self.model.pads) < 8:
            made = self.json("create-scratchpad", workflow_id=self.workflow, title="notes", content=text)
            assert made["scratchpad"]["path"] not in {*self.model.pads, *self.model.deleted}
            assert made["scratchpad"]["version"] == self.model.write(made["scratchpad"]["path"], text)

    @rule(path=paths, text=texts, native=st.booleans())
    def write(self, path, text, native):
        pad, (tool, place) = self.model.pads.get(path), self.own_toolset(path)
        if native and tool:
            version = self.version(tool.format("write"), **place, content=text)
        elif native and pad:
            version = self.version("update-scratchpad", id=path, mode="replace", content=text)
        else:
            version = self.version("pad_write", path=path, content=text, if_version=pad and pad.version)
        assert version == self.model.write(path, text)

    @rule(path=paths, text=texts)
    def append(self, path, text):
        old = self.model.pads[path].text if path in self.model.pads else ""
        assert self.version("pad_append", path=path, content=text) == self.model.write(
            path, appended(old, text)
        )
        assert not text or self.read(path, last_blocks=1) == text

    @rule(which=picks, text=texts, then_chop=st.booleans())
    def append_block(self, which, text, then_chop):
        pad = self.pad(which)
        if (old := pad.text).strip():
            version = self.version("append-scratchpad", id=pad.path, content=text)
            assert version == self.model.write(pad.path, old + SEP + text)
            if then_chop:
                assert self.version("chop-scratchpad", id=pad.path, blocks=1) == self.model.write(
                    pad.path, old
                )

    @rule(which=picks, line=picks, more=st.integers(0, 3), text=texts, native=st.booleans())
    def replace_lines(self, which, line, more, text, native):
        pad = self.pad(which)
        if total := len(lines_of(pad.text)):
            first = line * 7 % total + 1
            last = min(first + more, total)
            span = {"start_line": first, "end_line": last, "if_version": pad.version}
            if native and text:
                version = self.version(
                    "update-scratchpad", id=pad.path, mode="replace_lines", content=text, **span
                )
            else:
                version = self.version("pad_edit", path=pad.path, new_text=text, **span)
            assert version == self.model.write(pad.path, with_lines(pad.text, first, last, text))

    @rule(which=picks, old=words, new=st.sampled_from([*WORDS, "", "\n"]), every=st.booleans())
    def replace_word(self, which, old, new, every):
        pad = self.pad(which)
        edit = {"path": pad.path, "old_text": old, "new_text": new, "replace_all": every}
        if pad.text.count(old) == 1 or (every and old in pad.text):
            assert self.version("pad_edit", **edit) == self.model.write(pad.path, pad.text.replace(old, new))
        else:
            self.ask("refusal", "pad_edit", **edit)

    @rule(which=picks)
    def write_over_an_unseen_change(self, which):
        pad = self.pad(which)
        stale = {"content": pad.text + "!", "if_version": pad.version - 1}
        assert "Conflict" in self.ask("refusal", "pad_write", path=pad.path, **stale)
        assert "Conflict" in self.ask("refusal", "update-scratchpad", id=pad.path, mode="replace", **stale)
        tool, place = self.own_toolset(pad.path)
        assert not tool or "Conflict" in self.ask("refusal", tool.format("write"), **place, **stale)

    @rule(which=picks, to=paths)
    def move(self, which, to):
        path = self.pad(which).path
        if to not in self.model.pads:
            assert self.version("pad_manage", action="move", path=path, to=to) == self.model.move(path, to)
        elif to != path:
            self.ask("refusal", "pad_manage", action="move", path=path, to=to)

    @rule(which=picks, native=st.booleans())
    def delete(self, which, native):
        path = self.pad(which).path
        if path == self.pad(0).path:
            return
        tool, place = self.own_toolset(path)
        if native and tool:
            assert self.json(tool.format("delete"), **place)["deleted"]
        elif native and path == THOUGHTS:
            self.call("clear_thoughts")
        else:
            self.call("pad_manage", action="delete", path=path)
        self.model.delete(path)
        self.ask("refusal", "pad_read", path=path)

    @rule(which=picks, version=picks)
    def restore(self, which, version):
        if self.model.deleted and which % 2:
            pad = pick(self.model.deleted.values(), version)
            restored, text = (
                self.version("pad_manage", action="restore", path=pad.path),
                pad.texts[pad.version - 1],
            )
        else:
            pad = self.pad(which // 2)
            version, text = pick(pad.texts.items(), version)
            restored = self.version("pad_manage", action="restore", path=pad.path, version=version)
            if text == pad.text and restored == pad.version + 1:  # Only its blocks were different.
                self.model.add_version(pad, text)
        assert restored == self.model.write(pad.path, text)

    @rule(thought=_short)
    def think(self, thought):
        self.call("think", thought=thought)
        old = self.model.pads[THOUGHTS].text if THOUGHTS in self.model.pads else ""
        self.model.write(THOUGHTS, appended(old, thought + "\n\n"))

    @rule(close=st.booleans(), how=picks)
    def keep_focus(self, close, how):
        if close and self.open_notes:
            tool = pick(["scratchpad_mark_completed", "scratchpad_archive_item"], how)
            note = self.open_notes.pop(how % len(self.open_notes))
            assert "Moved from" in self.call(tool, note=note)
        else:
            self.open_notes.append(note := f"item {next(self.numbers)}!")
            self.call(pick(["scratchpad_add_to_review_later", "scratchpad_log_interruption"], how), note=note)
        text = focus_file().read_bytes().decode()
        assert text.count(note) == 1
        assert sorted(re.findall(r"(?:\[ \]|\|) (item \d+!)", text)) == sorted(self.open_notes)
        self.model.write(FOCUS, text)
        self.ask("refusal", "pad_append", path=FOCUS, content="not through the file")

    @rule(path=st.sampled_from(["a.md", "events"]), entry=_short, seen=picks)
    def log(self, path, entry, seen):
        entries = self.model.logs.setdefault(path, [])
        entries.append((self.json("append_log", agent_id="ann", path=path, entry=entry)["entry_id"], entry))
        seen %= len(entries)
        found = self.json("read_log", agent_id="ann", path=path, since_entry=seen and entries[seen - 1][0])
        assert [(item["id"], item["entry"]) for item in found["entries"]] == entries[seen:]

    @rule()
    def rest(self):
        """What a server does when it is idle. Later searches then go through the index."""
        while self.pads.maintain():
            pass

    # Reading.

    @invariant()
    def the_last_change_reads_the_same_everywhere(self):
        if pad := self.model.pads.get(self.model.feed[-1][0]):
            assert self.read(pad.path) == pad.text
            found = self.json("tail-scratchpad", id=pad.path, full_content=True)["scratchpad"]
            assert (found["version"], found["content"]) == (pad.version, pad.text)
            tool, place = self.own_toolset(pad.path)
            assert not tool or self.json(tool.format("read"), **place)["content"] == pad.text

    @rule(which=picks, version=picks, last=st.integers(1, 9))
    def read_the_past(self, which, version, last):
        pad = self.pad(which)
        version, text = pick(pad.texts.items(), version)
        assert self.read(pad.path, version=version) == text
        assert self.read(pad.path, version=version, last_lines=last) == "".join(lines_of(text)[-last:])
        history = "\n".join(self.ask("pages", "pad_history", path=pad.path))
        assert [int(number) for number in re.findall(r"(?m)^v(\d+)", history)] == sorted(pad.texts)[::-1]

    @rule()
    def list_everything(self):
        listed = re.findall(
            r"(?m)^(.+) v(\d+) ~", self.call("pad_list") + "\n" + self.call("pad_list", path=AREA)
        )
        assert {path: int(n) for path, n in listed} == {p: pad.version for p, pad in self.model.pads.items()}
        for folder, items in {
            "": self.json("list-scratchpads", workflow_id=self.workflow, include_content=False)[
                "scratchpads"
            ],
            AREA: self.json("list_files", agent_id="ann")["files"],
            "task/": self.json("scratchpad_list_files")["files"],
        }.items():
            expected = {path for path in self.model.pads if path.startswith(folder or "flow/")}
            assert {folder + item["path"] for item in items} == expected

    @rule(word=words, mode=st.sampled_from(["ranked", "literal", "regex"]), folder=folders, which=picks)
    def search(self, word, mode, folder, which):
        pages = self.ask("pages", "pad_search", query=word, mode=mode, path=folder, limit=50)
        found = set(re.findall(rf"(?m)^({folder}.+) v\d+$", "\n".join(pages)))
        # A ranked search takes whole words, and an edit may have run two together.
        pattern = rf"(?<![a-z]){word}(?![a-z])" if mode == "ranked" and word.isascii() else word
        pads = self.model.pads.values()
        assert found == {
            pad.path for pad in pads if pad.path.startswith(folder) and re.search(pattern, pad.text)
        }
        pad = self.pad(which)
        assert self.json("search-scratchpad-content", id=pad.path, query=word)[
            "total_matches"
        ] == pad.text.count(word)

    @rule()
    def catch_up(self):
        """Against the whole feed, through the Python API, since `pad_changes` shows one project."""
        changes = self.pads.feed.read(cursor=self.cursor, limit=10_000, all_projects=True).items
        assert [(c.path, c.version) for c in changes if c.version and c.action != "log"] == self.model.feed


def test_the_toolsets_agree_with_a_model(any_pads, backend):
    tenants, used = count(), Counter()
    runs = effort(30, 200) if backend == "sqlite" else effort(5, 25)

    def machine():
        limits = Limits(focus_calls_per_minute=0)
        return Toolsets(any_pads.view(tenant=f"t{next(tenants)}", agent="ann", limits=limits), portal, used)

    with start_blocking_portal() as portal:
        options = settings(max_examples=runs, stateful_step_count=effort(40, 80))
        run_state_machine_as_test(seed(SEED)(machine), settings=options)
    assert health.check(any_pads).problems == []
    assert len(used) > (25 if backend == "sqlite" else 10), used
