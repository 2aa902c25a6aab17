"""What we parse ourselves: paths, cursors, queries and the focus file. `World.attempt` holds the rules."""

from pathlib import Path
from random import Random

import pytest
from torture import values
from torture.effort import SEED, effort
from torture.world import cursors_in, focus_file, new_world

from scratchpad import ScratchpadError
from scratchpad.core import cursors
from scratchpad.core.paths import Caller

pytestmark = pytest.mark.anyio

PAGED = [
    ("pad_read", {"path": "work/long.md"}),
    ("pad_read", {"path": "work/long.md", "outline": True, "max_tokens": 200}),
    ("pad_read", {"path": "many/edited.md", "since_version": 1, "max_tokens": 60}),
    ("pad_search", {"query": "needle", "limit": 1}),
    ("pad_search", {"query": "needle", "mode": "literal", "limit": 1}),
    ("pad_search", {"query": r"ne+dle|\n#", "mode": "regex", "limit": 1, "all_projects": True}),
    ("pad_list", {}),
    ("pad_history", {"path": "many/edited.md"}),
    ("pad_changes", {}),
    ("list-workflows", {"limit": 1}),
    ("list-scratchpads", {"workflow_id": "work", "limit": 1}),
    ("get-scratchpad", {"id": "work/long.md"}),
    ("tail-scratchpad", {"id": "work/long.md", "tail_size": {"lines": 1700}}),
    ("get-scratchpad-outline", {"id": "work/long.md"}),
    ("search-workflows", {"query": "needle", "limit": 1}),
    ("search-scratchpads", {"query": "needle", "limit": 1}),
    ("search-scratchpad-content", {"id": "work/long.md", "query": "needle"}),
    ("list_files", {"agent_id": "ann"}),
    ("scratchpad_list_files", {}),
]
SEARCHES = [
    *[("pad_search", "query", {"mode": mode, "context_lines": 1}) for mode in ("ranked", "literal", "regex")],
    ("search-workflows", "query", {"useJieba": False}),
    ("search-scratchpads", "query", {"useJieba": False, "context_lines": 1}),
    ("search-scratchpad-content", "query", {"id": "work/crlf.md", "context_lines": 1}),
    ("search-scratchpad-content", "queryRegex", {"id": "work/crlf.md", "context_lines": 1}),
    ("search-scratchpad-content", "queryRegex", {"id": "work/wide.md"}),
]
FOCUS_EDITS = {
    "scratchpad_log_interruption": "note",
    "scratchpad_update_focus": "task",
    "scratchpad_add_to_review_later": "note",
    "scratchpad_mark_completed": "note",
    "scratchpad_archive_item": "note",
}


@pytest.fixture(params=range(effort(1, 12)))
def random(request):
    return Random(f"{SEED} {request.param}")


@pytest.fixture
async def world(pads):
    async with new_world(pads) as made:
        yield made


@pytest.mark.parametrize("caller", [Caller(), Caller().in_area("ann")], ids=["shared", "area"])
def test_a_path_is_refused_or_leads_back_to_itself(caller, random):
    accepted = 0
    for _ in range(3000):
        path = values.mangled(random, values.odd_text(random)[:600])
        try:
            address = caller.address(path)
        except ScratchpadError:
            continue
        accepted += 1
        assert caller.sees(address.project), ascii(path)
        assert not {"", ".", ".."} & set(address.path.split("/")), ascii(path)
        assert caller.address(caller.show(*address)) == address, ascii(path)
    assert accepted > 1000


async def test_a_pad_at_any_accepted_path_is_read_by_the_path_shown(world, random):
    accepted = 0
    for number in range(60):
        path = values.mangled(random, values.odd_text(random)[:500])
        ok, reply = await world.attempt("pad_append", {"path": path, "content": f"mark {number}"})
        if ok:
            accepted += 1
            assert (await world.agent.text(reply.rpartition(" v")[0])).endswith(f"mark {number}"), ascii(path)
    assert accepted > 10


def _fill_lists(pads):
    for number in range(60):
        for folder in ("many", "@~ann/many", pads.spaces.get("Tidy").path):
            pads.write(f"{folder}/{number}{'檢' * 200}", "text")
        pads.append("many/edited.md", "a line that stays\n" * (1 if number else 1000))


async def test_no_cursor_breaks_a_tool(world, random, monkeypatch):
    """Each call gets the others' cursors, its own mangled, and its own with other numbers and a good seal."""
    sealed, seal = {}, cursors.seal

    def recording(purpose, *numbers):
        sealed[seal(purpose, *numbers)] = purpose, numbers
        return seal(purpose, *numbers)

    monkeypatch.setattr(cursors, "seal", recording)
    world.pads.view(sees_all_areas=True).transaction(_fill_lists)
    takers = {name for name, tool in world.tools.items() if "cursor" in tool.parameters.declared}
    assert takers == {name for name, _ in PAGED}
    own = [cursors_in(await world.agent.call(name, **arguments))[-1] for name, arguments in PAGED]
    for (name, arguments), cursor in zip(PAGED, own, strict=True):
        assert (await world.attempt(name, arguments | {"cursor": cursor}))[0]
        body = cursor if cursor in sealed else cursor[1:]
        purpose, numbers = sealed[body]
        odd = [*random.sample(own, 3), cursor * 2000]
        for _ in range(8):
            others = [random.choice([n, n, 0, 1, n + 1, abs(values.odd_number(random))]) for n in numbers]
            odd.append(cursor.replace(body, seal(purpose, *others)))
        for _ in range(2):
            text = values.odd_text(random).encode(errors="surrogatepass")[:3000]
            odd += [values.mangled(random, cursor), cursor.replace(body, seal(purpose, int.from_bytes(text)))]
        for other in odd:
            await world.attempt(name, arguments | {"cursor": other})


@pytest.mark.parametrize(("tool", "parameter", "rest"), SEARCHES)
async def test_no_query_breaks_a_search(world, random, tool, parameter, rest):
    accepted = 0
    for _ in range(30):
        query = values.mangled(random, values.odd_text(random))
        accepted += (await world.attempt(tool, {parameter: query, **rest}))[0]
    assert accepted > 5


def _battered(random, lines):
    lines = list(lines)
    for _ in range(random.choice([1, 3, 10, 40])):
        here, there = (random.randrange(len(lines)) for _ in range(2))
        lines[here : here + 1] = random.choice(
            [
                [lines[here], lines[there]],
                [lines[here].rstrip("\n")],
                [lines[here][: random.randint(0, 12)] + "\n"],
                [values.mangled(random, lines[here]).replace("\0", "")],
                [lines[here], values.odd_text(random).replace("\0", "")[:6000], "\n"],
                [""],
            ]
        )
    return "".join(lines[: random.choice([None, None, random.randrange(len(lines))])])


async def test_any_focus_file_takes_a_note_or_is_left_alone(world, random):
    sample = (Path(__file__).parents[1] / "focus" / "sample.md").read_text(encoding="utf-8").splitlines(True)
    accepted = 0
    for number in range(40):
        text = _battered(random, sample).replace("\n", random.choice(["\n", "\n", "\r\n"]))
        focus_file().write_bytes(f"{text}\nMy own last words".encode(errors="surrogatepass"))
        await world.agent.client.call_tool("scratchpad_read", {})  # Its pad follows the file.
        world.changed_behind_its_back()
        for tool in random.sample(list(FOCUS_EDITS), 2):
            note = random.choice([f"note {number}", "檢查南碼頭的水深資料"])
            if (await world.attempt(tool, {FOCUS_EDITS[tool]: note}))[0]:
                accepted += 1
                saved = focus_file().read_bytes().decode()
                assert note in saved and "My own last words" in saved, ascii(text)
                assert await world.agent.text("focus/scratchpad.md") == saved
    assert accepted > 30
